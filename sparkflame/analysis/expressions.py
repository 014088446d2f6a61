"""The time of SQL expressions, read from their frames."""

from __future__ import annotations

import re
from collections import defaultdict
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from sparkflame.frames import EXPRESSION, kind_of
from sparkflame.model import METRICS, Profile, Stack
from sparkflame.model.selection import by_test

SHARED = "shared: "

_Key = tuple[object, object, str, str]
_OPERATOR = re.compile(r"(.+) \(\S+\)")


class Running(NamedTuple):
    operator: str
    expression: str
    """The whole of it, such as one column of a projection."""
    part: str
    """Its innermost part that has a frame."""


class ExpressionTime(NamedTuple):
    application: str | None
    query: int | None
    operator: str
    expression: str
    source: str | None
    time: float
    share: float
    samples: int


@lru_cache(maxsize=100_000)
def _operator_in(frame: str) -> str | None:
    found = _OPERATOR.fullmatch(frame) if kind_of(frame) == "generated" else None
    return found[1] if found else None


def running_in(stack: Stack) -> Running | None:
    """The expression that the stack's innermost operator is computing, if it is computing one."""
    operator = ""
    texts: list[str] = []
    for frame in stack:
        if frame.endswith(EXPRESSION):
            text = frame[: -len(EXPRESSION)]
            texts = [text] if text.startswith(SHARED) else [*texts, text]
        elif (name := _operator_in(frame)) and name != operator:
            operator, texts = name, []
    return Running(operator, texts[0], texts[-1]) if texts else None


def in_expressions(profile: Profile) -> Profile:
    ids = profile.columns["stack"]
    return profile.where(by_test(profile.stacks, ids, lambda frame: frame.endswith(EXPRESSION)))


def split_by_expression(profile: Profile) -> dict[tuple[str, str], Profile]:
    """The visible rows of each operator's name and expression."""
    visible = in_expressions(profile.visible())
    numbers: dict[tuple[str, str] | None, int] = {None: 0}
    used, of_rows = np.unique(visible.columns["stack"], return_inverse=True)
    found = (running_in(visible.stacks[index]) for index in used.tolist())
    of_stacks = [numbers.setdefault(each and each[:2], len(numbers)) for each in found]
    parts = visible.split(np.array(of_stacks, np.int64)[of_rows], len(numbers))
    return {key: part for key, part in zip(numbers, parts) if key and part.total}


def expression_times(profile: Profile) -> list[ExpressionTime]:
    visible = profile.visible()
    whole = float(visible.columns[visible.metric].sum())
    scale = METRICS[profile.metric].stored_per_unit
    sums: dict[_Key, dict[object, float]] = defaultdict(lambda: defaultdict(float))
    counts: dict[_Key, int] = defaultdict(int)
    for (operator, text), part in split_by_expression(visible).items():
        columns = (part.columns[name].tolist() for name in ("labels", part.metric, "count"))
        for index, value, count in zip(*columns):
            labels = part.label_sets[index]
            key = labels.get("application"), labels.get("query"), operator, text
            sums[key][labels.get("source")] += value
            counts[key] += count
    rows = []
    for key, by_source in sums.items():
        value = sum(by_source.values())
        source = max(filter(None, by_source), key=by_source.__getitem__, default=None)
        rows.append(ExpressionTime._make((*key, source, value / scale, value / whole, counts[key])))
    return sorted((row for row in rows if row.time), key=lambda row: (-row.time, row.expression))
