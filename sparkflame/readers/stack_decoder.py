"""Decodes segments' stack tables, which mostly repeat one another."""

from __future__ import annotations

import sys
from collections.abc import Mapping
from itertools import filterfalse
from typing import Any

import numpy as np

from sparkflame.model import ProfileBuilder
from sparkflame.model.terms import Column
from sparkflame.readers.limits import MAX_FRAMES

SEPARATOR = 9_999_999
"""Above any frame's number."""

# A stack that no row uses costs only a quick copy.
_UNUSED_PER_USED = 20


class StackDecoder:
    """Spells a stack with one character a frame: such a string is far quicker to look up."""

    def __init__(self, builder: ProfileBuilder) -> None:
        self._builder = builder
        self._characters: dict[str, str] = {}
        self._frames: dict[str, str] = {}
        self._ids: dict[str, int] = {}

    def ids(self, record: Mapping[str, Any], used: Column | None = None) -> Column:
        """The builder's id for each stack of a `stacks` record; any id for one that is not used."""
        if len(self._frames) + len(record["frames"]) > sys.maxunicode:
            self._characters, self._frames, self._ids = {}, {}, {}
        flat = _flatten(record["stacks"])
        if not len(flat):
            return np.zeros(0, np.int64)
        ends = np.append(np.flatnonzero(flat == SEPARATOR), len(flat))
        starts = np.append(0, ends[:-1] + 1)
        shared = flat[starts].astype(np.int64)
        is_used = np.full(len(starts), used is None)
        is_used[() if used is None else used] = True
        _check_sizes(shared, shared + ends - starts - 1, is_used)
        flat[starts] = flat[ends[:-1]] = 0
        characters = self._spell(record["frames"])
        text = str(characters.take(flat).data, "utf-32-le", "surrogatepass")
        ids = []
        spelling = ""
        known = self._ids
        for depth, start, end, is_wanted in zip(
            shared.tolist(), starts.tolist(), ends.tolist(), is_used.tolist()
        ):
            spelling = spelling[:depth] + text[start + 1 : end]
            found = known.get(spelling) if is_wanted else 0
            if found is None:
                stack = tuple(map(self._frames.__getitem__, spelling))
                found = known[spelling] = self._builder.stack_id(stack)
            ids.append(found)
        return np.array(ids, np.int64)

    def _spell(self, frames: list[str]) -> Column:
        for frame in filterfalse(self._characters.__contains__, frames):
            self._add(frame)
        text = "".join(map(self._characters.__getitem__, frames))
        return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4")

    def _add(self, frame: str) -> None:
        character = self._characters[frame] = chr(len(self._frames))
        self._frames[character] = str(frame)


def _check_sizes(shared: Column, depths: Column, is_used: Column) -> None:
    if shared[0] or shared.min() < 0 or (shared[1:] > depths[:-1]).any():
        raise ValueError("a stack shares frames that the one before it lacks")
    if depths.min() < 1:
        raise ValueError("a stack is empty")
    if depths[is_used].sum() > MAX_FRAMES or depths.sum() > _UNUSED_PER_USED * MAX_FRAMES:
        raise ValueError(f"its stacks have more than {MAX_FRAMES:,} frames, which is the limit")


def _flatten(entries: list[list[int]] | Column) -> Column:
    """A copy of the entries in one array, with separators between them."""
    if isinstance(entries, np.ndarray):
        return entries.astype(np.promote_types(entries.dtype, np.int32))
    flat = np.array([number for entry in entries for number in (SEPARATOR, *entry)][1:], np.int64)
    if flat.min(initial=0) < 0:
        raise ValueError("a number is negative")
    return flat
