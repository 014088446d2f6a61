"""Where the time went. Every sample has exactly one category, so the parts add up."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from sparkflame.frames import EXPRESSION, kind_of, read_rules
from sparkflame.model import METRICS, Profile, Stack
from sparkflame.model.frame_index import FrameIndex, used_stacks
from sparkflame.model.terms import Column

OwnRules = Sequence[tuple[str, "re.Pattern[str]"]]

LOGGING = "logging"
START_UP = "worker start-up and imports"
CLASS_LOADING = "class loading and compiling"
TASK_SET_UP = "task set-up"
SPILL = "spill"
GC = "GC"
SHUFFLE = "shuffle"
REGEX = "regex"
JSON = "JSON"
LOCKS = "lock waits"
SERIALISATION = "Python serialisation"
USER_PYTHON = "user Python"
USER_JVM = "user JVM code"
OPERATORS = "SQL operators"
WAITING_FOR_PYTHON = "waiting for Python"
OTHER = "other"

WARM_UP = (START_UP, CLASS_LOADING, TASK_SET_UP)

_PYTHON_FRAME = re.compile(r"\.py[:)]|\(<(cell|stdin)>")


class CategoryTime(NamedTuple):
    category: str
    time: float
    share: float


def is_python(frame: str) -> bool:
    return bool(_PYTHON_FRAME.search(frame)) and not frame.endswith(EXPRESSION)


@cache
def _built_in() -> list[tuple[str, bool, re.Pattern[str]]]:
    rules = read_rules("categories.tsv")
    return [(category, scope == "all", re.compile(pattern)) for category, scope, pattern in rules]


class _Meaning(NamedTuple):
    own: str | None
    all_below: str | None
    nearest: str | None


class Categoriser:
    def __init__(self, own_rules: OwnRules = ()) -> None:
        self._own_rules = own_rules
        self._meaning = cache(self._meaning_of)

    def _meaning_of(self, frame: str) -> _Meaning:
        own = next((name for name, pattern in self._own_rules if pattern.search(frame)), None)
        if frame.endswith(EXPRESSION):
            return _Meaning(own, None, None)
        for category, takes_all, pattern in _built_in():
            if pattern.search(frame):
                return _Meaning(own, category if takes_all else None, category)
        user = USER_PYTHON if is_python(frame) else USER_JVM
        return _Meaning(own, None, {"user": user, "generated": OPERATORS}.get(kind_of(frame)))

    def decide(self, stack: Stack) -> tuple[str, int]:
        """The category, and the depth of the frame that decided it."""
        meanings = list(enumerate(map(self._meaning, stack)))
        for part, order in ((0, meanings[::-1]), (1, meanings), (2, meanings[::-1])):
            for depth, meaning in order:
                if category := meaning[part]:
                    return category, depth
        return OTHER, len(stack) - 1

    def _of_stacks(self, index: FrameIndex) -> list[str]:
        """As `decide` does for one."""
        meaning, frames = self._meaning, index.frames
        deciding = zip(
            index.find(lambda frame: meaning(frame).own).tolist(),
            index.find(lambda frame: meaning(frame).all_below, innermost=False).tolist(),
            index.find(lambda frame: meaning(frame).nearest).tolist(),
        )
        return [
            next((meaning(frames[x])[part] or "" for part, x in enumerate(found) if x >= 0), OTHER)
            for found in deciding
        ]

    def of_rows(self, profile: Profile) -> dict[str, Column]:
        """A mask over the rows for each category."""
        numbers = {LOCKS: 0, WAITING_FOR_PYTHON: 1, SERIALISATION: 2}
        used = used_stacks(profile.columns["stack"])
        names = self._of_stacks(FrameIndex.of(profile.stacks).only(used))
        of_stacks = np.zeros(len(profile.stacks), int)
        of_stacks[used] = [numbers.setdefault(name, len(numbers)) for name in names]
        ids = of_stacks[profile.columns["stack"]]

        states = [labels.get("state") for labels in profile.label_sets]
        blocked, waiting = (
            np.array([state == wanted for state in states], bool)[profile.columns["labels"]]
            for wanted in ("blocked", "waiting")
        )
        kept = [LOGGING, *WARM_UP, *(name for name, _ in self._own_rules)]
        ids[blocked & ~np.isin(ids, [numbers.get(name, -1) for name in kept])] = numbers[LOCKS]
        ids[waiting & (ids == numbers[SERIALISATION])] = numbers[WAITING_FOR_PYTHON]
        return {name: ids == number for name, number in numbers.items()}


def paused_by_gc(profile: Profile) -> Column:
    """Each row's wall time in collections, which no stack shows: Spark counts it by stage."""
    if profile.metric != "wall":
        return np.zeros(len(profile.columns["stack"]))
    shares = []
    for labels in profile.label_sets:
        key = labels.get("application"), labels.get("stage")
        total = profile.workload.stages.get(key, {}).get("total", {})  # type: ignore[arg-type]
        # A Python worker runs on while its JVM is paused.
        is_paused = "python" not in str(labels.get("thread", "")).lower()
        shares.append(is_paused * min(1, total.get("gc_us", 0) / max(1, total.get("wall_us", 0))))
    paused: Column = np.array(shares, float)[profile.columns["labels"]] * profile.columns["wall"]
    return paused


def category_times(profile: Profile, own_rules: OwnRules = ()) -> list[CategoryTime]:
    visible = profile.visible()
    return times_of(visible, Categoriser(own_rules).of_rows(visible))


def times_of(profile: Profile, masks: dict[str, Column]) -> list[CategoryTime]:
    paused = paused_by_gc(profile)
    values = profile.columns[profile.metric] - paused
    sums = defaultdict(float, {name: float(values[mask].sum()) for name, mask in masks.items()})
    sums[GC] += float(paused.sum())
    whole, scale = sum(sums.values()), METRICS[profile.metric].stored_per_unit
    rows = [CategoryTime(name, part / scale, part / whole) for name, part in sums.items() if part]
    return sorted(rows, key=lambda row: (-row.time, row.category))
