"""Findings that are one category of time grown large."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from sparkflame.analysis import categories
from sparkflame.analysis.explain.case import Case, heaviest, is_users, responsible
from sparkflame.analysis.explain.finding import SECOND, Finding, seconds
from sparkflame.model import Profile, Stack
from sparkflame.model.workload import Entry
from sparkflame.shared_rules import SHARED

_LINE_MARKER = re.compile(r"\[line (\d+)\]")
_LOG_METHOD = re.compile(r"\.log(Trace|Debug|Info|Warning|Error)\$?$")
_PYTHON_OPERATOR = re.compile(r"(?:Batch|Arrow)EvalPython: (.*) \(operator\)")
_PICKLED_ROWS = r"\.BatchEvalPython|^wrap_udf \(.*worker\.py"
_LARGE_START = 0.25
_SLOW_START = 15 * SECOND
_STARTS_PER_SLOT = 4
_LABELLED_FROM = int(SHARED["intervals_for_task_label"]) * int(SHARED["python_interval_ms"]) * 1000


def find(case: Case) -> Iterator[Finding]:
    for kind in (_logging, _lock, _spill, find_gc, _worker_start_up, _python_udf):
        yield from kind(case)


def _culprit(case: Case, part: Profile) -> tuple[str | None, float]:
    """The function above the frame that gave the stacks their category."""
    return heaviest(
        (responsible(stack[: case.categoriser.decide(stack)[1] + 1]), value)
        for stack, value in part.stack_totals().items()
    )


def _log_call(case: Case, stack: Stack) -> tuple[str, int | None]:
    line = None
    for frame in reversed(stack[: case.categoriser.decide(stack)[1]]):
        if marker := _LINE_MARKER.fullmatch(frame):
            line = int(marker[1])
        elif not _LOG_METHOD.search(frame):
            return frame, line
    return stack[0], None


def _logging(case: Case) -> Iterator[Finding]:
    part = case.part(categories.LOGGING)
    if case.is_large(part, 0.1):
        call, share = heaviest(
            (_log_call(case, stack), value) for stack, value in part.stack_totals().items()
        )
        function, line = call or (None, None)
        where = f"line {line} of {function}" if line else function
        yield case.finding(
            "logging",
            part,
            f"{share:.0%} of the logging comes from {where}.",
            "Raise that logger's level, or log once a batch and not once a record.",
            function=function,
            line=line,
        )


def _lock(case: Case) -> Iterator[Finding]:
    part = case.part(categories.LOCKS)
    if case.is_large(part, 0.15):
        function, share = _culprit(case, part)
        yield case.finding(
            "lock",
            part,
            f"{share:.0%} of the waiting for locks is in {function}.",
            "Do less while that lock is held, give each thread its own copy of what it guards,"
            " or run more executors with fewer cores each.",
            function=function,
        )


def _spill(case: Case) -> Iterator[Finding]:
    part = case.part(categories.SPILL)
    if case.is_large(part, 0.1):
        function, _ = _culprit(case, part)
        spilled = sum(stage["total"].get("spilled_bytes", 0) for stage in case.stages)
        size = f" Spark counted {spilled / 2**20:,.0f} MiB on disk." if spilled else ""
        yield case.finding(
            "spill",
            part,
            f"Rows that do not fit in memory are written out and read back, by {function}.{size}",
            "Use more partitions (spark.sql.shuffle.partitions, or repartition), drop columns"
            " earlier, or give executors more memory.",
            function=function,
        )


def find_gc(case: Case) -> Iterator[Finding]:
    profile = case.profile
    values = categories.paused_by_gc(profile) + profile.columns[profile.metric] * case.mask(
        categories.GC
    )
    part = replace(profile, columns={**profile.columns, profile.metric: values})
    part = part.where(values > 0)
    if case.is_large(part, 0.2):
        has_sites = "alloc" in profile.metrics and profile.columns["alloc"].any()
        suspects = profile.filter(metric="alloc") if has_sites else part
        function, _ = heaviest(
            (responsible(stack), value)
            for stack, value in suspects.stack_totals().items()
            if case.categoriser.decide(stack)[0] != categories.GC
        )
        role = "Most memory is allocated by" if has_sites else "The busiest code meanwhile is"
        yield case.finding(
            "gc",
            part,
            "The JVM collects garbage." + (f" {role} {function}." if function else ""),
            "Keep fewer objects alive, or give executors more memory. To see what allocates,"
            " profile with sampler=async and metrics=wall,cpu,memory,alloc.",
            function=function,
        )


def _fewest_starts(case: Case, stage: Entry, part: Profile) -> float:
    """Tasks with a label are counted. Of the others, it is known only how long one can be."""
    tasks = case.in_stage(stage, part).group("task")
    unlabelled = tasks.pop(None, None)
    if unlabelled is None or not case.is_timed:
        return len(tasks)
    slowest = [task.get("wall_us", 0) for task in stage.get("slowest", ())]
    longest = min(slowest, default=_LABELLED_FROM)
    if not case.whole.coverage.counters.get("coarsened_us"):
        longest = min(longest, _LABELLED_FROM)
    return len(tasks) + case.amount(unlabelled) / float(max(1, longest))


def _recurs(case: Case, part: Profile) -> bool:
    """Every job starts each worker once; that is a problem only where it takes very long."""
    if not case.stages:
        return True
    slots = max(1, *(int(stage["slots"]) for stage in case.stages))
    most = _STARTS_PER_SLOT * slots
    starting = case.by_stage(part, part.metric)
    return case.amount(part) > _SLOW_START * slots or any(
        _fewest_starts(case, stage, part) > most
        for stage in case.stages
        if starting[stage["application"], stage["id"]] and stage["total"]["tasks"] > most
    )


def passed_over(case: Case) -> Iterator[str]:
    """A large share with no finding needs a note, or the table would seem to contradict it."""
    part = case.part(categories.START_UP)
    if case.is_large(part, _LARGE_START) and not _recurs(case, part):
        yield (
            f"Starting Python workers takes {case.amount(part) / case.total:.0%}. This is"
            " normal, as no stage starts them again and again. Attaching restarts them once."
        )


def _worker_start_up(case: Case) -> Iterator[Finding]:
    part = case.part(categories.START_UP)
    if case.is_large(part, _LARGE_START) and _recurs(case, part):
        stacks = part.stack_totals().items()
        function, _ = _culprit(case, part)
        module, _ = heaviest(
            (frame, value)
            for stack, value in stacks
            for frame in [frame for frame in stack if frame.startswith("<module> (")][:1]
        )
        importing = f", importing {module.partition('(')[2].rpartition(':')[0]}" if module else ""
        yield case.finding(
            "worker-startup",
            part,
            f"Python workers spend {seconds(case.amount(part)) if case.is_timed else 'this'}"
            f" starting, most of it in {function}{importing}.",
            "Leave spark.python.worker.reuse on, use fewer and longer tasks, and import only"
            " what the function needs.",
            function=function,
        )


def _stages_with_row_udfs(case: Case) -> list[Profile]:
    """Their time in Python and in passing rows; without plans, the stacks must tell."""
    both = case.part(categories.SERIALISATION, categories.USER_PYTHON)
    if not both.workload.queries:
        return [
            part for part in both.group("stage").values() if part.filter(focus=_PICKLED_ROWS).total
        ]
    by_row = {
        (query["application"], stage)
        for query in both.workload.queries.values()
        for operator in query["plan"]
        if operator.get("by_row")
        for stage in operator["stages"]
    }
    labels = both.label_sets
    chosen = np.array([(each.get("application"), each.get("stage")) in by_row for each in labels])
    return [both.where(chosen[both.columns["labels"]])]


def _python_udf(case: Case) -> Iterator[Finding]:
    for both in _stages_with_row_udfs(case):
        passing = case.categoriser.of_rows(both)[categories.SERIALISATION]
        part = both.where(passing)
        if case.amount(part) > case.amount(both) / 2 and case.is_large(part, 0.25):
            name, _ = heaviest(
                (udf, value)
                for stack, value in both.stack_totals().items()
                if (udf := _udf_of(stack))
            )
            yield case.finding(
                "python-udf",
                part,
                f"Passing rows one by one to and from {name or 'Python'} takes"
                f" {case.amount(part) / case.amount(both):.0%} of the time spent on that UDF.",
                "Use Spark's built-in functions if they can say the same: then no row leaves the"
                " JVM. Otherwise pass fewer rows and columns, or use a pandas_udf.",
                function=name,
            )


def _udf_of(stack: Stack) -> str | None:
    operators = filter(None, map(_PYTHON_OPERATOR.fullmatch, reversed(stack)))
    users = filter(is_users, stack)
    return next((operator[1] for operator in operators), None) or next(users, None)
