"""Which rows of a profile a filter keeps. Each function gives a mask over the rows."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from typing import Callable

import numpy as np

from sparkflame.errors import SparkflameError
from sparkflame.model.terms import LABELS, Column, Labels, Stack
from sparkflame.shared_rules import SHARED

_WINDOWS_IN_FLIGHT = int(SHARED["windows_in_flight"])


def check_label(name: str) -> str:
    if name not in LABELS:
        raise SparkflameError(f"there is no label {name!r}; the labels are {', '.join(LABELS)}")
    return name


def by_label(label_sets: Sequence[Labels], ids: Column, name: str, wanted: object) -> Column:
    several = isinstance(wanted, Iterable) and not isinstance(wanted, str)
    choices = {str(value) for value in wanted} if several else {str(wanted)}  # type: ignore[attr-defined]
    matches = _matcher(check_label(name), choices)
    kept = [name in labels and matches(str(labels[name])) for labels in label_sets]
    mask: Column = np.array(kept, bool)[ids]
    return mask


def _matcher(name: str, choices: set[str]) -> Callable[[str], bool]:
    if name in ("thread", "description"):
        return lambda text: any(choice in text for choice in choices)
    if name == "tags":
        return lambda text: not choices.isdisjoint(text.split(","))
    return choices.__contains__


def by_frame(stacks: Sequence[Stack], ids: Column, pattern: str) -> Column:
    try:
        search = re.compile(pattern).search
    except re.error as error:
        raise SparkflameError(f"{pattern!r} is not a regular expression: {error}") from None
    matching = set(filter(search, set().union(*stacks)))
    mask: Column = np.array([not matching.isdisjoint(stack) for stack in stacks], bool)[ids]
    return mask


def last_windows(starts: Column, count: int, is_shown: Column | None = None) -> Column:
    """The driver's own samples run ahead of the tasks', so its newest windows do not count."""
    if count < 1:
        raise SparkflameError(f"the number of last windows must be at least 1, not {count}")
    windows = np.unique(starts)
    ahead = 0 if is_shown is None else int((windows > starts[is_shown].max(initial=0)).sum())
    return np.isin(starts, windows[-count - min(ahead, _WINDOWS_IN_FLIGHT) :])
