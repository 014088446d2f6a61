"""Ranked findings: what makes a job slow, and what to try."""

from __future__ import annotations

from sparkflame.analysis.categories import OwnRules
from sparkflame.analysis.explain import (
    costliest,
    driver,
    event_loops,
    expressions,
    hot_spots,
    idle_cores,
    joins,
    memory,
    overheads,
    recomputation,
    retries,
    small_files,
    stragglers,
    streams,
    tiny_tasks,
)
from sparkflame.analysis.explain.case import WORTH_FIXING, Case
from sparkflame.analysis.explain.explanation import Explanation
from sparkflame.analysis.explain.finding import Finding, seconds
from sparkflame.analysis.explain.memory import deaths
from sparkflame.analysis.explain.memory.use import MemoryUse
from sparkflame.analysis.roughness import too_few_samples
from sparkflame.analysis.uncertainty import about_metric
from sparkflame.model import Profile
from sparkflame.shared_rules import SHARED

__all__ = ["Explanation", "Finding", "explain"]

_MOST_FINDINGS = 5
_SHORT_PROFILE = 5 * WORTH_FIXING


def explain(profile: Profile, own_rules: OwnRules = ()) -> Explanation:
    case = Case(profile, own_rules)
    use = MemoryUse(case)
    if profile.metric in ("alloc", "lock"):
        note = (
            f"Findings are about all of a job's time, and {profile.metric} is not; use wall or cpu."
        )
        notes = [note, *about_metric(profile)]
        return Explanation([], case.categories, notes, memory=use.peaks())
    died = deaths.find(use)
    lesser = memory.lesser_findings(use, bool(died))
    findings: list[Finding] = []
    if profile.metric == "memory":
        is_healthy = use.points and not (died or lesser)
        where = "No process" if use.is_whole else "In this selection, no process"
        notes = [f"{where} ran out of memory, came close, or leaked."] if is_healthy else []
        notes += about_metric(profile)
    else:
        findings, notes = _of_time(case, died, bool(died or lesser))
    if profile.coverage.samplers and not profile.workload.memory.parts:
        notes.append(SHARED["no_memory"])
    return Explanation(
        [*died, *findings, *lesser],
        case.categories,
        notes,
        case.elapsed.parts(),
        costliest.find(case),
        use.peaks(),
    )


def _of_time(case: Case, died: list[Finding], has_others: bool) -> tuple[list[Finding], list[str]]:
    """The findings and the notes."""
    explained = {("retries", each.evidence["stage"]) for each in died}
    of_run = (x for x in _from_metrics(case) if (x.kind, x.evidence.get("stage")) not in explained)
    findings = [*event_loops.find(case), *driver.find(case), *of_run]
    notes = []
    if not case.total:
        notes.append("No task time is selected, so there is no work to judge.")
    elif why := too_few_samples(case.whole, case.samples):
        # Spark's own count of collections needs no samples, which long pauses make scarce.
        findings += overheads.find_gc(case) if case.stages else []
        notes.append(f"Too few samples to judge the code: {why}.")
    else:
        findings += [*stragglers.find(case), *overheads.find(case)]
        findings += [*hot_spots.find(case, findings), *expressions.find(case, findings)]
        if not (findings or has_others):
            notes.append("Nothing stands out: no known problem takes a large share of the time.")
            if case.is_timed and (case.elapsed.total or case.total) < _SHORT_PROFILE:
                notes.append(
                    f"The profile is short, and a finding needs at least {seconds(WORTH_FIXING)}."
                )
        notes += [*overheads.passed_over(case), *_what_was_not_judged(case)]
    findings.sort(key=lambda each: -each.evidence.get("cost_ms", each.share * _length_ms(case)))
    return findings[:_MOST_FINDINGS], notes


def _length_ms(case: Case) -> float:
    return case.elapsed.total / 1000 or 1


def _from_metrics(case: Case) -> list[Finding]:
    """These need Spark's figures, and no samples."""
    if not case.elapsed.total:
        return []
    kinds = (small_files, recomputation, joins, idle_cores, retries, streams)
    findings = [finding for kind in kinds for finding in kind.find(case)]
    return [*findings, *tiny_tasks.find(case, findings)]


def _what_was_not_judged(case: Case) -> list[str]:
    if case.stages and case.whole.metric != "wall":
        return ["Files, joins, cores, retries and the driver are judged only with --metric wall."]
    if not case.stages and case.has_tasks:
        return ["It has no metrics of Spark's, so stragglers, GC and the driver were not judged."]
    if case.elapsed.total and not any("cores" in stage for stage in case.stages) and case.stages:
        return ["It has no counts of files, rows or cores, so those were not judged."]
    running = ", ".join(str(stage["id"]) for stage in case.stages if stage.get("running"))
    return (
        [f"Only ended tasks were compared in stage {running}, which still ran."] if running else []
    )
