"""Reads lists of whole numbers. They are most of a stored profile, and json is slow at them."""

from __future__ import annotations

import numpy as np

from sparkflame.model.terms import Column

_WORD = 8

# Each step joins neighbouring groups of digits within a word: into pairs, then fours, then eights.
_STEPS = [
    (np.uint64(mask), np.uint64(1 + (10**digits << 8 * digits)), np.uint64(8 * digits))
    for digits, mask in [(1, 0x0F0F0F0F0F0F0F0F), (2, 0x00FF00FF00FF00FF), (4, 0x0000FFFF0000FFFF)]
]


def integers_in(text: bytes | memoryview) -> Column:
    """Takes them with commas between them. The type is a narrow one where they fit into it."""
    padded = b"".join([b"," * _WORD, text, b","])
    characters = np.frombuffer(padded, np.uint8)
    is_end = characters[_WORD:] - np.uint8(ord("0")) > 9
    if not len(text):
        return np.zeros(0, np.int64)
    # Windows, lines and counts are mostly single digits.
    if len(text) % 2 and (characters[_WORD + 1 :: 2] == ord(",")).all() and not is_end[::2].any():
        return characters[_WORD::2] - np.uint8(ord("0"))
    ends = np.flatnonzero(is_end)
    lengths = np.diff(ends, prepend=-1) - 1
    if lengths.min() < 1 or np.count_nonzero(characters == ord(",")) != _WORD + len(ends):
        raise ValueError("a column holds more than numbers")
    if lengths.max() > _WORD:
        return np.fromstring(bytes(text), np.int64, sep=",")
    words = np.ndarray(len(padded) - _WORD, "<u8", padded, strides=1)[ends]
    others = ((_WORD - lengths) * 8).view(np.uint64)
    words >>= others
    words <<= others
    for mask, factor, shift in _STEPS:
        words &= mask
        words *= factor
        words >>= shift
    return words.astype(np.int32)
