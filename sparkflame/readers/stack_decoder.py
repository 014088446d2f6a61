"""Decodes segments' stack tables, which mostly repeat one another."""

from __future__ import annotations

import sys
from collections.abc import Mapping
from typing import Any

import numpy as np

from sparkflame.model import ProfileBuilder
from sparkflame.model.terms import Column

SEPARATOR = 9_999_999
"""Above any frame's number."""


class StackDecoder:
    """Spells a stack with one character a frame: such a string is far quicker to look up."""

    def __init__(self, builder: ProfileBuilder) -> None:
        self._builder = builder
        self._characters: dict[str, str] = {}
        self._frames: dict[str, str] = {}
        self._ids: dict[str, int] = {}

    def ids(self, record: Mapping[str, Any]) -> Column:
        """The builder's id for each stack of a `stacks` record."""
        if len(self._frames) + len(record["frames"]) > sys.maxunicode:
            self._characters, self._frames, self._ids = {}, {}, {}
        known = self._characters
        codes = [ord(known.get(name) or self._add(str(name))) for name in record["frames"]]
        flat = _flatten(record["stacks"])
        if not len(flat):
            return np.zeros(0, np.int64)
        ends = np.append(np.flatnonzero(flat == SEPARATOR), len(flat))
        starts = np.append(0, ends[:-1] + 1)
        shared_depths = flat[starts].tolist()
        flat[starts] = flat[ends[:-1]] = 0
        text = np.array(codes, "<u4")[flat].tobytes().decode("utf-32-le", "surrogatepass")
        ids = []
        spelling = ""
        for shared, start, end in zip(shared_depths, starts.tolist(), ends.tolist()):
            spelling = spelling[:shared] + text[start + 1 : end]
            if spelling not in self._ids:
                if not spelling:
                    raise ValueError("a stack is empty")
                stack = tuple(map(self._frames.__getitem__, spelling))
                self._ids[spelling] = self._builder.stack_id(stack)
            ids.append(self._ids[spelling])
        return np.array(ids, np.int64)

    def _add(self, frame: str) -> str:
        character = self._characters[frame] = chr(len(self._frames))
        self._frames[character] = frame
        return character


def _flatten(entries: list[list[int]] | Column) -> Column:
    """A copy of the entries in one array, with separators between them."""
    if isinstance(entries, np.ndarray):
        return entries.astype(np.int64)
    return np.array([number for entry in entries for number in (SEPARATOR, *entry)][1:], np.int64)
