"""The lines of the user's code that time was spent on, or on behalf of."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from sparkflame.frames import kind_of
from sparkflame.model import Profile, Stack

_FILE = re.compile(r".* \((.+):\d+\)")


def file_of(frame: str) -> str | None:
    """Of a Python frame."""
    found = _FILE.fullmatch(frame)
    return found[1] if found else None


def line_of(source: str) -> int | None:
    number = source.rpartition(":")[2]
    return int(number) if number.isdecimal() else None


def by_source(profile: Profile) -> Iterator[tuple[Stack, str, float]]:
    """The time of each stack under each source; time that has no source is left out."""
    columns = profile.visible().columns
    numbers: dict[object, int] = {None: 0}
    of_sets = [numbers.setdefault(each.get("source"), len(numbers)) for each in profile.label_sets]
    if len(numbers) == 1 and not columns["line"].any():
        return
    sources = np.array(of_sets, np.int64)[columns["labels"]]
    # Without the label, as in other tools' files, the leaf's line is still known.
    places = np.where(sources > 0, -sources, columns["line"])
    known = places != 0
    lowest = int(places.min(initial=0))
    width = int(places.max(initial=0)) - lowest + 1
    pairs, of_rows = np.unique(
        columns["stack"][known] * width + places[known] - lowest, return_inverse=True
    )
    sums = np.bincount(of_rows, columns[profile.metric][known], len(pairs))
    names = list(numbers)
    for pair, value in zip(pairs.tolist(), sums.tolist()):
        stack, place = profile.stacks[pair // width], pair % width + lowest
        if value and place < 0:
            yield stack, str(names[-place]), value
        elif value and kind_of(stack[-1]) == "user" and (file := file_of(stack[-1])):
            yield stack, f"{file}:{place}", value


def hottest_source(profile: Profile) -> str | None:
    sums: dict[str, float] = defaultdict(float)
    for _, source, value in by_source(profile):
        sums[source] += value
    return max(sums, key=sums.__getitem__, default=None)


def hottest_sources(profile: Profile) -> dict[str, str]:
    """For each function, the source that has most of its total time."""
    sums: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for stack, source, value in by_source(profile):
        of_source = sums[source]
        for frame in set(stack):
            of_source[frame] += value
    best: dict[str, tuple[float, str]] = {}
    for source, of_source in sums.items():
        for frame, value in of_source.items():
            best[frame] = max(best.get(frame, (0, "")), (value, source))
    return {frame: source for frame, (_, source) in best.items()}
