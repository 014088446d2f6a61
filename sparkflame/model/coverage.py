"""What a profile missed, cut and cost."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field

from sparkflame.errors import warn
from sparkflame.shared_rules import SHARED

STATUSES = ("seen", "reported", "lost", "complete")
"""How far an executor got; a later status replaces an earlier one."""

_EXECUTORS_NAMED = int(SHARED["executors_named"])
_MOST_WARNINGS = 20
_GAPS = {name[4:]: sentence for name, sentence in SHARED.items() if name.startswith("gap_")}


@dataclass
class Coverage:
    """Describes all that was recorded; filters do not change it."""

    executors: dict[tuple[str, str], str] = field(default_factory=dict)
    """The status of each executor, by writer and id."""
    samplers: set[str] = field(default_factory=set)
    counters: Counter[str] = field(default_factory=Counter)
    notes: list[str] = field(default_factory=list)
    marks: set[str] = field(default_factory=set)
    """The Connect recordings whose data is complete."""

    def add(self, other: Coverage) -> None:
        for key, status in other.executors.items():
            self.executors[key] = max(status, self.executors.get(key, status), key=STATUSES.index)
        self.marks |= other.marks
        self.samplers |= other.samplers
        self.counters.update(other.counters)
        if other.notes:
            self.notes = list(dict.fromkeys([*self.notes, *other.notes]))

    def executors_with(self, status: str) -> list[str]:
        return [name for (_, name), reached in self.executors.items() if reached == status]

    @property
    def executors_reported(self) -> int:
        return len(self.executors) - len(self.executors_with("seen"))

    def summary(self) -> str:
        """Who reported, and at what cost; empty where that is unknown."""
        parts = []
        if self.executors:
            parts.append(f"{self.executors_reported} of {len(self.executors)} executors reported")
        if self.samplers:
            parts.append(f"sampler {', '.join(sorted(self.samplers))}")
        if self.counters["task_us"]:
            share = self.counters["cost_us"] / self.counters["task_us"]
            parts.append(f"cost {share:.1%} of task time")
        elif self.counters["cost_us"]:
            parts.append(f"cost {self.counters['cost_us'] / 1e6:.2f} s")
        return ", ".join(parts)

    def warn_of_gaps(self) -> None:
        gaps = self.gaps()
        for gap in gaps[:_MOST_WARNINGS]:
            warn(gap)
        if len(gaps) > _MOST_WARNINGS:
            more = len(gaps) - _MOST_WARNINGS
            warn(f"and {more} more; `top --json` and `Profile.coverage.gaps()` list them all")

    def gaps(self) -> list[str]:
        """One sentence for each thing that the profile lacks."""
        amounts = ((sentence, self._amount_of(name)) for name, sentence in _GAPS.items())
        return [sentence.format(amount) for sentence, amount in amounts if amount] + self.notes

    def _amount_of(self, gap: str) -> str:
        if gap in STATUSES:
            names = self.executors_with(gap)
            more = len(names) - _EXECUTORS_NAMED
            return ", ".join(names[:_EXECUTORS_NAMED]) + (f" and {more} more" if more > 0 else "")
        amount = self.counters[gap]
        if gap.endswith("_us"):
            return f"{amount / 1e6:.1f} s" if amount >= int(SHARED["smallest_gap_us"]) else ""
        return str(amount or "")
