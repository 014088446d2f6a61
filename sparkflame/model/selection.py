"""Which rows of a profile a filter keeps. Each function gives a mask over the rows."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime, timezone
from typing import Callable

import numpy as np

from sparkflame.errors import SparkflameError
from sparkflame.model.frame_index import FrameIndex, used_stacks
from sparkflame.model.terms import LABELS, NO_VALUE, WINDOW, Column, Labels, Stack
from sparkflame.shared_rules import SHARED

_WINDOWS_IN_FLIGHT = int(SHARED["windows_in_flight"])


def check_label(name: str) -> str:
    if name not in LABELS:
        raise SparkflameError(f"there is no label {name!r}; the labels are {', '.join(LABELS)}")
    return name


def in_words(conditions: Mapping[str, object]) -> tuple[str, ...]:
    given = ((name, wanted) for name, wanted in conditions.items() if wanted is not None)
    return tuple(f"{name}={','.join(_choices(wanted))}" for name, wanted in given)


def _choices(wanted: object) -> list[str]:
    several = isinstance(wanted, Iterable) and not isinstance(wanted, str)
    return [str(value) for value in wanted] if several else [str(wanted)]  # type: ignore[attr-defined]


def by_label(label_sets: Sequence[Labels], ids: Column, name: str, wanted: object) -> Column:
    choices = set(_choices(wanted))
    matches = _matcher(check_label(name), choices)
    kept = [matches(str(x[name])) if name in x else NO_VALUE in choices for x in label_sets]
    mask: Column = np.array(kept, bool)[ids]
    return mask


def _matcher(name: str, choices: set[str]) -> Callable[[str], bool]:
    if name in ("thread", "description"):
        return lambda text: f"={text}" in choices or any(choice in text for choice in choices)
    if name == "tags":
        return lambda text: not choices.isdisjoint(text.split(","))
    return choices.__contains__


def by_frame(stacks: Sequence[Stack], ids: Column, pattern: str) -> Column:
    try:
        search = re.compile(pattern).search
    except re.error as error:
        raise SparkflameError(f"{pattern!r} is not a regular expression: {error}") from None
    return by_test(stacks, ids, search)


def by_test(stacks: Sequence[Stack], ids: Column, test: Callable[[str], object]) -> Column:
    """The rows with a frame that passes."""
    used = used_stacks(ids)
    passes = np.zeros(len(stacks), bool)
    passes[used] = FrameIndex.of(stacks).only(used).find(test) >= 0
    mask: Column = passes[ids]
    return mask


def windows(columns: Mapping[str, Column]) -> tuple[list[str | None], Column]:
    """The windows' starts as text, in order, and the index of each row's among them."""
    starts, of_rows = np.unique(columns["start"], return_inverse=True)
    names = [
        f"{datetime.fromtimestamp(start / 1e6, timezone.utc):%Y-%m-%dT%H:%M:%S.%f}".rstrip("0")
        for start in starts.tolist()
    ]
    return [f"{x.rstrip('.')}Z" if start else None for x, start in zip(names, starts)], of_rows


def with_windows(
    label_sets: Sequence[Labels], columns: Mapping[str, Column]
) -> tuple[list[Labels], Column]:
    """Label sets that also name the window, and the index of each row's among them."""
    names, of_windows = windows(columns)
    width = max(1, len(names))
    pairs, of_rows = np.unique(columns["labels"] * width + of_windows, return_inverse=True)
    named = [{WINDOW: name} if name else {} for name in names]
    return [{**label_sets[x // width], **named[x % width]} for x in pairs.tolist()], of_rows


def last_windows(starts: Column, count: int, is_shown: Column | None = None) -> Column:
    """The driver's own samples run ahead of the tasks', so its newest windows do not count."""
    if count < 1:
        raise SparkflameError(f"the number of last windows must be at least 1, not {count}")
    windows = np.unique(starts)
    ahead = 0 if is_shown is None else int((windows > starts[is_shown].max(initial=0)).sum())
    return np.isin(starts, windows[-count - min(ahead, _WINDOWS_IN_FLIGHT) :])
