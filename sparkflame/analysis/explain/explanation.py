"""All that `explain` has to say of a profile."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any

from sparkflame.analysis.categories import CategoryTime
from sparkflame.analysis.explain.costliest import Costliest
from sparkflame.analysis.explain.elapsed import ElapsedTime
from sparkflame.analysis.explain.finding import Finding, seconds
from sparkflame.analysis.explain.memory.use import Peaks
from sparkflame.model import Profile
from sparkflame.text import printable

_SMALLEST_SHOWN = 0.005
_MOST_IN_BRIEF = 3


class Explanation(list[Finding]):
    """The findings, the largest first, with where the time went and what could not be judged."""

    def __init__(
        self,
        findings: Iterable[Finding],
        categories: list[CategoryTime],
        notes: list[str],
        elapsed: Sequence[ElapsedTime] = (),
        costliest: Sequence[Costliest] = (),
        memory: Peaks | None = None,
    ) -> None:
        super().__init__(findings)
        self.categories = categories
        self.notes = notes
        self.elapsed = list(elapsed)
        self.costliest = list(costliest)
        self.memory = memory or Peaks()

    def to_json(self) -> dict[str, Any]:
        return {
            "findings": [finding._asdict() for finding in self],
            "elapsed": [row._asdict() for row in self.elapsed],
            "costliest": [row._asdict() for row in self.costliest],
            "categories": [row._asdict() for row in self.categories],
            "memory": self.memory._asdict(),
            "notes": self.notes,
        }

    def document(self, profile: Profile) -> dict[str, Any]:
        """As `explain --json` and findings.json have it."""
        about = {"metric": profile.metric, "unit": profile.unit, "gaps": profile.coverage.gaps()}
        return self.to_json() | about

    def in_brief(self) -> list[str]:
        """For a log: one line for each of the first findings."""
        lines = [" ".join(map(str.strip, each)) for each in self._findings(":")]
        return list(map(printable, lines[:_MOST_IN_BRIEF] or self.notes[:1]))

    def __repr__(self) -> str:
        findings = chain.from_iterable(self._findings())
        memory = [self.memory.in_words()]
        sections = (self._elapsed(), self._costliest(), memory, [*findings, *self.notes])
        return "\n\n".join(filter(None, ("\n".join(map(printable, x)) for x in sections)))

    def _elapsed(self) -> Iterator[str]:
        if self.elapsed:
            yield f"Elapsed: {seconds(1000 * sum(row.time for row in self.elapsed))}"
        for row in (each for each in self.elapsed if each.share >= _SMALLEST_SHOWN):
            yield f"{seconds(1000 * row.time):>10} {row.share:>4.0%}  {row.part}"

    def _costliest(self) -> Iterator[str]:
        if self.costliest:
            yield "The most expensive, as shares of the work:"
        for row in (each for each in self.costliest if each.share >= _SMALLEST_SHOWN):
            at = f", at {row.source}" if row.source else ""
            yield f"{row.what:>12} {row.share:>4.0%}  {row.name}{at}"

    def _findings(self, after_title: str = "") -> Iterator[tuple[str, str, str]]:
        for rank, finding in enumerate(self, 1):
            source, saving = (finding.evidence.get(name) for name in ("source", "saving_ms"))
            at = f", at {source}" if source else ""
            gain = f" That could save about {seconds(1000 * saving)}." if saving else ""
            yield (
                f"{rank}. {finding.kind}: {finding.share:.0%} of {finding.of}{at}{after_title}",
                f"   {finding.evidence['summary']}",
                f"   Try: {finding.advice}{gain}",
            )
