"""Decodes segments' stack tables, which mostly repeat one another."""

from __future__ import annotations

import sys
from collections.abc import Mapping
from typing import Any

import numpy as np

from sparkflame.model import ProfileBuilder
from sparkflame.model.terms import Column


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
        character_of = [
            known.get(name) or self._add(str(name)) for name in record["frames"]
        ].__getitem__
        ids = []
        spelling = ""
        for shared, *own in record["stacks"]:
            spelling = spelling[:shared] + "".join(map(character_of, own))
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
