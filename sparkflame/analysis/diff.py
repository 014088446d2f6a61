"""What grew and what shrank between two profiles."""

from __future__ import annotations

import math
import re
from collections import defaultdict
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from sparkflame.analysis.top import function_sums
from sparkflame.analysis.uncertainty import has_counts, stack_variances
from sparkflame.errors import SparkflameError
from sparkflame.frames import EXPRESSION, kind_of
from sparkflame.model import METRICS, Profile, ProfileBuilder

# Below this share of the larger profile, a change is not worth a user's time, however sure.
_SMALLEST_SHARE = 0.01

# Between two runs of one job, the JIT and the machine's load alone change a function's time by
# up to this share of the longer time.
_RUN_TO_RUN = 1 / 3

# An allocator alone moves a process's size by this much.
_SMALLEST_GROWTH = 16 << 20

_LINE_NUMBER = re.compile(
    r"(?<=\.py):\d+(?=\)$)|(?<=>):\d+(?=\)$)|(?<=[\w>]):\d+$|(?<=^\[line) \d+"
)
_CODEGEN_NUMBER = re.compile(r"(?<=CodegenStage)\d+|_\d+(?=\$|_|\.|$)")


class FunctionChange(NamedTuple):
    """Shares are of the earlier profile's total."""

    function: str
    self_before: float
    self_after: float
    self_change: float
    self_share: float
    total_before: float
    total_after: float
    total_change: float
    total_share: float
    status: str
    """new, vanished, grew, shrank or same."""
    significant: bool
    """Whether self or total changed by more than noise."""


@cache
def stable_name(frame: str) -> str:
    """Without the numbers that move when a file is edited or a plan changes."""
    if frame.endswith(EXPRESSION):
        return frame
    name = _LINE_NUMBER.sub("", frame)
    is_generated = "GeneratedClass" in name or kind_of(name) == "generated"
    return _CODEGEN_NUMBER.sub("", name) if is_generated else name


def _matched(profile: Profile) -> Profile:
    builder = ProfileBuilder()
    builder.add_profile(
        replace(profile, stacks=[tuple(map(stable_name, s)) for s in profile.stacks])
    )
    return replace(
        builder.build(),
        chosen_metric=profile.metric,
        shows_driver=profile.shows_driver,
        filters=profile.filters,
    )


def comparable(before: Profile, after: Profile) -> tuple[Profile, Profile]:
    """Both on one metric, with frames that match."""
    shared = [name for name in (before.metric, *before.metrics) if name in after.metrics]
    metric = before.chosen_metric or after.chosen_metric or next(iter(shared), None)
    if metric not in shared or after.chosen_metric not in (None, metric):
        raise SparkflameError(
            f"cannot compare {before.metric} with {after.metric}; give both one metric with"
            " --metric, --unit or --interval"
        )
    return _matched(before.filter(metric=metric)), _matched(after.filter(metric=metric))


def is_judged(before: Profile, after: Profile) -> bool:
    """Whether a change can be told from noise. Memory is measured, and needs no counts."""
    return before.metric == "memory" or (has_counts(before) and has_counts(after))


def function_changes(before: Profile, after: Profile) -> list[FunctionChange]:
    """The significant changes first, each group by the size of its change in self."""
    before, after = comparable(before, after)
    scale = METRICS[before.metric].stored_per_unit
    old, new = before.stack_totals(), after.stack_totals()
    variances = defaultdict(float, stack_variances(before))
    for stack, variance in stack_variances(after).items():
        variances[stack] += variance
    (old_self, old_total), (new_self, new_total) = function_sums(old), function_sums(new)
    self_variance, total_variance = function_sums(variances)
    whole = sum(old.values())
    is_memory, can_tell = before.metric == "memory", is_judged(before, after)
    floor = max(_SMALLEST_SHARE * max(whole, sum(new.values())), _SMALLEST_GROWTH * is_memory)
    # Among many functions, some will be far out by chance alone.
    deviations = 0 if is_memory else 1 + math.sqrt(2 * math.log(max(2, len(total_variance))))

    are_timed_runs = before.unit == "ms" and bool(
        before.coverage.samplers | after.coverage.samplers
    )

    def is_real(old_value: float, new_value: float, variance: float) -> bool:
        drift = _RUN_TO_RUN * max(old_value, new_value) if are_timed_runs or is_memory else 0
        return abs(new_value - old_value) > max(floor, drift, deviations * math.sqrt(variance))

    def is_significant(name: str) -> bool:
        variance = total_variance[name]
        # The JIT moves self time between a method and its callees, and leaves the total alone.
        has_moved = abs(new_total[name] - old_total[name]) > deviations * math.sqrt(variance)
        own = is_real(old_self[name], new_self[name], self_variance[name])
        total = is_real(old_total[name], new_total[name], variance)
        return can_tell and (total or (own and (has_moved or not are_timed_runs)))

    rows = []
    for name in total_variance:
        own, total = new_self[name] - old_self[name], new_total[name] - old_total[name]
        rows.append(
            FunctionChange(
                name,
                old_self[name] / scale,
                new_self[name] / scale,
                own / scale,
                own / whole if whole else 0,
                old_total[name] / scale,
                new_total[name] / scale,
                total / scale,
                total / whole if whole else 0,
                _status(old_total[name], new_total[name], total or own),
                is_significant(name),
            )
        )
    return sorted(
        rows,
        key=lambda row: (
            not row.significant,
            -abs(row.self_change),
            -abs(row.total_change),
            row.function,
        ),
    )


def _status(before: float, after: float, change: float) -> str:
    if not (before and after):
        return "new" if after else "vanished"
    return "same" if not change else "grew" if change > 0 else "shrank"


def regression(rows: list[FunctionChange], before: float, after: float, share: float) -> str | None:
    """What grew by more than that share of the earlier total: the whole, or one function."""
    if after - before > share * before:
        return (
            f"the total grew by {(after - before) / before:.1%}"
            if before
            else "the total grew from nothing"
        )
    for row in rows:
        growth = max(row.self_share, row.total_share)
        if row.significant and growth > share:
            return f"{row.function} grew by {growth:.1%} of the earlier total"
    return None


def side_by_side(before: Profile, after: Profile) -> Profile:
    """One profile whose `side` label is before or after, for the viewer."""
    sides = zip(("before", "after"), comparable(before, after))
    return Profile.merge(
        replace(profile, label_sets=[{**labels, "side": side} for labels in profile.label_sets])
        for side, profile in sides
    )
