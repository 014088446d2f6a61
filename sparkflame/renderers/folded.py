"""Folded stacks: `root;...;leaf <value>`, sorted frame by frame, with no header."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from typing import BinaryIO

from sparkflame.model import METRICS, Profile, Stack
from sparkflame.text import printable


def write(profile: Profile, out: BinaryIO) -> None:
    clean = cache(clean_frame)
    for stack, value in rounded_totals(profile):
        out.write(f"{';'.join(map(clean, stack))} {value}\n".encode())


def clean_frame(frame: str) -> str:
    return printable(frame.replace(";", ","))


def rounded_totals(profile: Profile) -> Iterator[tuple[Stack, int]]:
    """Whole units. The remainder is carried from line to line, so the total stays as it is."""
    unit = METRICS[profile.metric].stored_per_unit
    carried: float = unit // 2
    for stack, value in sorted(profile.stack_totals().items()):
        whole, carried = divmod(carried + value, unit)
        if whole:
            yield stack, int(whole)
