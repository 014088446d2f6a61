"""Recognises a folded file that sparkflame wrote, whose numbers are not counts."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from sparkflame.errors import SparkflameError
from sparkflame.model import ProfileBuilder
from sparkflame.model.terms import METRICS, TIME
from sparkflame.readers.store import read_folder
from sparkflame.text import clean_frame
from sparkflame.times import MICROS

_OWN_NAME = re.compile(r"(.*)/(?:sparkflame-)?profile\.folded(?:\.gz)?")
_NAMES_ITS_UNIT = re.compile(r".*\.ms\.folded(?:\.gz)?")
# A browser numbers a name that it has used before.
_DOWNLOAD = re.compile(
    r"\bsparkflame-((?:wall|cpu|lock)\.[mu]s|(?:alloc|memory)\.bytes)[ (\d)]*\.folded$"
)

# Other tools' files can have the same name, but do not spell frames this way.
_OWN_MARKS = (" (operator);", " (GeneratedIterator", "[unsampled]", ".hasNext;manager (pyspark/")
_STACKS_TO_CHECK = 2000
_TASK_FRAME = ";org.apache.spark.executor.Executor$TaskRunner.run;"


class Origin(NamedTuple):
    metric: str
    stored_per_number: float
    samples_per_number: dict[str, float]
    """By the stack's text. Empty if the counts are lost."""
    samplers: frozenset[str] = frozenset()


def has_own_frames(stacks: Collection[str]) -> bool:
    return any(mark in stack for mark in _OWN_MARKS for stack in islice(stacks, _STACKS_TO_CHECK))


def origin_of(name: str, stacks: Collection[str]) -> Origin | None:
    """From the profile folder that the file lies in, or else from its name."""
    own_name = _OWN_NAME.fullmatch(name)
    beside = _in_folder(own_name[1]) if own_name else None
    if beside and not beside.samples_per_number.keys().isdisjoint(stacks):
        return beside
    is_own = own_name and (has_own_frames(stacks) or any(_TASK_FRAME in each for each in stacks))
    if download := _DOWNLOAD.search(name):
        metric, unit = download[1].split(".")
        return Origin(metric, MICROS.get(unit, 1), {})
    return Origin(TIME, 1000, {}) if is_own or _NAMES_ITS_UNIT.fullmatch(name) else None


def _in_folder(folder: str) -> Origin | None:
    with suppress(SparkflameError):
        builder = ProfileBuilder()
        read_folder(folder, builder)
        profile = builder.build()
        unit = METRICS[profile.metric].stored_per_unit
        counts = profile.stack_totals("count")
        sums: dict[str, list[float]] = defaultdict(lambda: [0, 0])
        for stack, value in profile.stack_totals().items():
            own = sums[";".join(map(clean_frame, stack))]
            own[0] += counts.get(stack, 0)
            own[1] += value / unit
        rates = {text: count / value for text, (count, value) in sums.items()}
        return Origin(profile.metric, unit, rates, frozenset(profile.coverage.samplers))
    return None
