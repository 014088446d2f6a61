"""Ranked findings: what makes a job slow, and what to try."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from sparkflame.analysis.categories import CategoryTime, OwnRules
from sparkflame.analysis.explain import (
    driver,
    event_loops,
    expressions,
    hot_spots,
    overheads,
    stragglers,
)
from sparkflame.analysis.explain.case import WORTH_FIXING, Case, Finding, seconds
from sparkflame.analysis.roughness import too_few_samples
from sparkflame.model import Profile
from sparkflame.text import printable

__all__ = ["Explanation", "Finding", "explain"]

_MOST_FINDINGS = 5
_SHORT_PROFILE = 5 * WORTH_FIXING


class Explanation(list[Finding]):
    """The findings, the largest first, with where the time went and what could not be judged."""

    def __init__(
        self, findings: Iterable[Finding], categories: list[CategoryTime], notes: list[str]
    ) -> None:
        super().__init__(findings)
        self.categories = categories
        self.notes = notes

    def to_json(self) -> dict[str, Any]:
        return {
            "findings": [finding._asdict() for finding in self],
            "categories": [row._asdict() for row in self.categories],
            "notes": self.notes,
        }

    def __repr__(self) -> str:
        lines = []
        for rank, finding in enumerate(self, 1):
            lines.append(f"{rank}. {finding.kind}: {finding.share:.0%} of {finding.of}")
            lines.append(f"   {finding.evidence['summary']}")
            lines.append(f"   Try: {finding.advice}")
        return "\n".join(map(printable, lines + self.notes))


def explain(profile: Profile, own_rules: OwnRules = ()) -> Explanation:
    case = Case(profile, own_rules)
    if profile.metric in ("alloc", "lock"):
        note = (
            f"Findings are about all of a job's time, and {profile.metric} is not; use wall or cpu."
        )
        return Explanation([], case.categories, [note])
    findings = [*event_loops.find(case), *driver.find(case)]
    notes = []
    if not case.total:
        notes.append("No task time is selected, so there is no work to judge.")
    elif why := too_few_samples(profile, case.samples):
        # Spark's own count of collections needs no samples, which long pauses make scarce.
        findings += overheads.find_gc(case) if case.stages else []
        notes.append(f"Too few samples to judge the work: {why}.")
    else:
        of_work = [*stragglers.find(case), *overheads.find(case)]
        of_work += [*hot_spots.find(case, of_work), *expressions.find(case, of_work)]
        findings += [driver.within_run(case, each) for each in of_work] if findings else of_work
        if not findings:
            notes.append("Nothing stands out: no known problem takes a large share of the time.")
            if case.is_timed and case.total < _SHORT_PROFILE:
                notes.append(
                    f"The profile is short, and a finding needs at least {seconds(WORTH_FIXING)}."
                )
        notes += [*overheads.passed_over(case), *_what_was_not_judged(case)]
    findings.sort(key=lambda finding: -finding.share)
    return Explanation(findings[:_MOST_FINDINGS], case.categories, notes)


def _what_was_not_judged(case: Case) -> list[str]:
    if not case.stages and case.has_tasks:
        return ["It has no metrics of Spark's, so stragglers, GC and the driver were not judged."]
    running = ", ".join(str(stage["id"]) for stage in case.stages if stage.get("running"))
    return (
        [f"Only ended tasks were compared in stage {running}, which still ran."] if running else []
    )
