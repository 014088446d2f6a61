"""Folded lines are long and alike. Copying, hashing and splitting them is most of a large read."""

from __future__ import annotations

from functools import lru_cache
from typing import Callable

from sparkflame.model import Stack

LONG = 600

_ENDING = 200
_PIECE = 400
_KEPT_PIECES = 20_000


class LongLines:
    def __init__(self, names_of: Callable[[list[str]], Stack]) -> None:
        self._texts: dict[tuple[int, str], str] = {}
        self._names_of = names_of
        self._names_in = lru_cache(_KEPT_PIECES)(lambda piece: names_of(piece.split(";")))

    def parts(self, line: str) -> list[str]:
        """As `line.rsplit(None, 1)`. A text that is known by its end needs only a comparison."""
        parts = line[-_ENDING:].rsplit(None, 1)
        if len(parts) < 2:
            return line.rsplit(None, 1)
        length = len(line) - _ENDING + len(parts[0])
        key = length, line[length - _ENDING : length]
        text = self._texts.get(key)
        if text is None or not line.startswith(text):
            text = line[:length]
            self._texts.setdefault(key, text)
        return [text, parts[1]]

    def forget_texts(self) -> None:
        self._texts.clear()

    def stack(self, text: str) -> Stack:
        """Texts that begin alike are cut alike, so most pieces are split and named only once."""
        names: list[str] = []
        start = 0
        while (end := text.find(";", start + _PIECE)) >= 0:
            names += self._names_in(text[start:end])
            start = end + 1
        return (*names, *self._names_of(text[start:].split(";")))
