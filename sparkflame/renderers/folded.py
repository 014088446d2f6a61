"""Folded stacks: `root;...;leaf <value>`, sorted frame by frame, with no header."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from typing import BinaryIO

from sparkflame.model import METRICS, Profile, Stack
from sparkflame.model.terms import BARE
from sparkflame.text import clean_frame

__all__ = ["clean_frame", "rounded_totals", "write", "write_pair"]


def write(profile: Profile, out: BinaryIO) -> None:
    clean = cache(clean_frame)
    for stack, value in rounded_totals(profile):
        out.write(f"{';'.join(map(clean, stack))} {value}\n".encode())


def write_pair(before: Profile, after: Profile, out: BinaryIO) -> None:
    """Two numbers a line, as flamegraph.pl and inferno take for a differential graph."""
    old, new = dict(rounded_totals(before)), dict(rounded_totals(after))
    clean = cache(clean_frame)
    for stack in sorted(old.keys() | new.keys()):
        out.write(
            f"{';'.join(map(clean, stack))} {old.get(stack, 0)} {new.get(stack, 0)}\n".encode()
        )


def rounded_totals(profile: Profile) -> Iterator[tuple[Stack, str]]:
    """Whole units. The remainder is carried from line to line, so the total stays as it is."""
    totals = sorted(profile.stack_totals().items())
    if profile.metric == BARE:
        # Counts keep their fractions, less the noise of floating-point sums.
        for stack, value in totals:
            yield stack, f"{value:.{9 if value < 1e6 else 3}f}".rstrip("0").rstrip(".")
        return
    unit = METRICS[profile.metric].stored_per_unit
    carried: float = unit / 2
    for stack, value in totals:
        whole, carried = divmod(carried + value, unit)
        if whole:
            yield stack, f"{whole:.0f}"
