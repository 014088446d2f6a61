"""Tasks and queries that failed for lack of memory."""

from __future__ import annotations

import re
from collections import defaultdict
from typing import NamedTuple

from sparkflame.analysis.explain.finding import SECOND, Finding
from sparkflame.analysis.explain.memory import remedies
from sparkflame.analysis.explain.memory.remedies import HEAP, NATIVE, PYTHON
from sparkflame.analysis.explain.memory.use import (
    GB,
    LOOK,
    MemoryUse,
    finding,
    holder,
    is_outside_heap_full,
    memory,
    of_limit,
)
from sparkflame.frames import kind_of
from sparkflame.model.workload import Entry

_MOST = 3
_NEARLY_FULL = 0.8
_JUST_BEFORE = 3 * SECOND
# Spark gives an executor up after two minutes of silence.
_BEFORE_A_LOSS = 200 * SECOND

_LOST = "ExecutorLostFailure"
_CRASH = "worker exited unexpectedly"
_OTHER_CAUSE = re.compile(r"CUDA|HIP out|\brmm\b|Segmentation fault|Illegal instruction|Bus error")
_ONLY_UNDER_A_LIMIT = re.compile(r"failed to map segment|start new thread")
_OUTSIDE_HEAP = re.compile(
    r"[Dd]irect|native thread|Metaspace|class space|arrow\.memory|Map failed"
    r"|Cannot allocate memory|bad_alloc"
)
_KILLED_FOR_MEMORY = re.compile(r"memory limit|OOMKilled|(?i:physical.? memory)|resource: memory")
_EXIT_CODE = re.compile(r"(?:code|status):? (\d+)")
_HEAP_EXIT, _SIGKILL, _SIGTERM = "52", "137", "143"
_KEEPS_ALL = re.compile(r"(?:\b|_)(collect_list|collect_set|listagg|percentile|median|mode)\(")
_FRAME = re.compile(r"(\S+) \((.+:\d+)\)")


class _Death(NamedTuple):
    cause: str
    what: str
    advice: str
    source: str | None
    of: str
    share: float = 1
    size: int | None = None
    place: Entry | None = None
    """The task and the stage at fault, if they are not the failure's."""


def find(use: MemoryUse) -> list[Finding]:
    kinds: dict[tuple[str, str | None], list[tuple[Entry, _Death]]] = defaultdict(list)
    last_error: dict[object, float] = defaultdict(float)
    for failure in sorted(use.failures, key=lambda each: (each["end"], _LOST in each["error"])):
        executor = failure["application"], failure.get("executor")
        # An executor that is lost has often said why just before.
        if _LOST in failure["error"] and failure["end"] - last_error[executor] < 30 * SECOND:
            continue
        if death := _Inquiry(use, failure).death():
            kinds[death.cause, death.source].append(({**failure, **(death.place or {})}, death))
            last_error[executor] = failure["end"]
    commonest = sorted(kinds.values(), key=lambda each: -len(each))[:_MOST]
    return [_finding(*alike[0], len(alike)) for alike in commonest]


def _finding(failure: Entry, death: _Death, count: int) -> Finding:
    if "task" in failure:
        place = f"Task {failure['task']} of stage {failure['stage']} failed"
        place += "" if failure["executor"] == "driver" else f" on executor {failure['executor']}"
    else:
        place = f"Query {failure.get('query')} failed in the driver"
    error = failure["error"].partition(" Consider ")[0]
    again = f" This happened at least {count} times." if count > 1 else ""
    return finding(
        "out-of-memory",
        death.share,
        death.of,
        f"{place}. {death.what}{again} The error: {error}",
        death.advice,
        cause=death.cause,
        died=True,
        role="executor" if "task" in failure else "driver",
        source=death.source,
        size_bytes=death.size,
        **{name: failure.get(name) for name in ("stage", "task", "executor", "error")},
    )


class _Inquiry:
    """Into one failure, which may turn out to have another cause."""

    def __init__(self, use: MemoryUse, failure: Entry) -> None:
        self._use = use
        self._failure = failure
        self._error = failure["error"]
        self._is_in_task = "task" in failure
        application, executor = failure["application"], failure.get("executor", "driver")
        self._whose = "driver" if executor == "driver" else "executor"
        process = application, "executor" if self._is_in_task else "driver", executor
        self._points = use.last_points(process, failure["end"] + LOOK, _JUST_BEFORE + LOOK)
        self._point = max(self._points, key=lambda point: point.used, default=None)
        self._workers = use.workers_of(application, executor) if self._is_in_task else []

    def death(self) -> _Death | None:
        if _OTHER_CAUSE.search(self._error):
            return None
        if _LOST in self._error:
            return self._lost()
        if _CRASH in self._error:
            return self._crash()
        if _ONLY_UNDER_A_LIMIT.search(self._error) and not self._failure.get("pyspark_bytes"):
            return None
        is_python = any(".py:" in frame or "<cell>" in frame for frame in self._failure["frames"])
        return self._refused() if is_python else self._in_jvm()

    def _in_jvm(self) -> _Death:
        source = self._line_of_error() or self._line_of_heap()
        death = self._out_of_heap(source)
        if _OUTSIDE_HEAP.search(self._error):
            advice = remedies.for_outside_heap(NATIVE, self._whose, self._is_in_task, self._point)
            what = "The JVM ran out of native memory, outside its heap."
            death = _Death(NATIVE, what, advice, source, "what the JVM could get")
        return death._replace(advice=remedies.for_error(self._error) or death.advice)

    def _out_of_heap(self, source: str | None) -> _Death:
        size = self._point.heap_limit if self._point else None
        what = f"The JVM ran out of heap{f', of which it has {memory(size)}' if size else ''}."
        advice = remedies.for_heap(self._whose, self._is_in_task)
        return _Death(HEAP, what, advice, source, "the heap", size=size)

    def _refused(self) -> _Death:
        worker, asked = self._own_worker(), self._line_of_error()
        limit = worker["address_limit_bytes"] if worker else 0
        is_limited = limit or self._failure.get("pyspark_bytes")
        what = "Its Python worker was refused more memory"
        source, size = asked, None
        if worker:
            # It frees its memory as the error unwinds, so its last size is a small one.
            state = worker["peak" if worker["peak"]["task"] == self._failure["task"] else "last"]
            size = state["size_bytes"]
            what += f" at {memory(size)}"
            # The line that asks last need not be the one that filled the worker.
            if not asked or 0 < _NEARLY_FULL * limit <= worker["address_bytes"]:
                source = holder(worker, state) or asked
        what += f"; its limit is {memory(limit)} of address space." if limit else "."
        what += f" It was asking at {asked}." if asked and asked != source else ""
        return _Death(
            PYTHON,
            what,
            remedies.FOR_WORKER_LIMIT if is_limited else remedies.FOR_HUGE_REQUEST,
            source or self._line_of_work(),
            "what the worker could get",
            size=size,
        )

    def _crash(self) -> _Death | None:
        """A fault in native code looks the same to Spark, so the worker's size must speak."""
        worker, point = self._own_worker(), self._point
        if worker is None:
            return None
        size, limit = worker["last"]["size_bytes"], worker["address_limit_bytes"]
        is_growing = self._failure["end"] - worker["grew"] <= _JUST_BEFORE
        is_at_limit = 0 < _NEARLY_FULL * limit <= worker["address_bytes"]
        is_full = is_far = False
        if point:
            is_full = point.used >= _NEARLY_FULL * point.limit and bool(point.enforced or size > GB)
            is_far = bool(point.enforced) and point.used + 3 * size < point.limit
        if not (is_at_limit or is_full or (is_growing and not is_far)):
            return None
        what = (
            f"Its Python worker ended suddenly at {memory(size)} or more"
            f"{', while it was growing' if is_growing else ''}, as it does when it is killed for"
            " its memory."
        )
        what += "" if is_at_limit or is_full else " A crash in native code would look the same."
        advice = (
            remedies.FOR_WORKER_LIMIT
            if is_at_limit
            else remedies.for_outside_heap(PYTHON, self._whose, True, point)
        )
        share = size / max(1, size, point.total if point else 0)
        source = holder(worker, worker["last"]) or self._line_of_work()
        return _Death(PYTHON, what, advice, source, "its executor's memory", share, size)

    def _lost(self) -> _Death | None:
        point, is_sure = self._point, _KILLED_FOR_MEMORY.search(self._error)
        codes = _EXIT_CODE.findall(self._error)
        if point and self._failure["end"] - point.end > _BEFORE_A_LOSS:
            point = None
        if not is_sure:
            # On YARN, a JVM that runs out of heap sends itself SIGTERM.
            held = max((x.heap if _SIGTERM in codes else x.live for x in self._points), default=0)
            if _HEAP_EXIT in codes or (point and held >= 0.85 * point.heap_limit > 0):
                return self._out_of_heap(self._line_of_heap())
            if not (point and _SIGKILL in codes and is_outside_heap_full(point, _NEARLY_FULL)):
                return None
        if point is None:
            return self._unmeasured()
        cause, parts, advice = remedies.for_container(point)
        what = f"The executor was killed. When last seen, it used {of_limit(point)}: {parts}"
        share = 1 if is_sure else point.used / point.limit
        death = _Death(cause, what, advice, self._line_of_work(), "its limit", share, point.used)
        largest = max(self._recent_workers(), key=lambda x: x["last"]["size_bytes"], default=None)
        if largest is None or cause != PYTHON:
            return death
        # All its tasks fail together, and the others only stood by.
        last = largest["last"]
        place = {} if last["stage"] is None else {"task": last["task"], "stage": last["stage"]}
        return death._replace(source=holder(largest, last) or death.source, place=place)

    def _unmeasured(self) -> _Death:
        what = "The executor was killed before it reported what had taken the memory."
        advice = remedies.for_outside_heap(PYTHON, self._whose, True, None)
        return _Death("unknown", what, advice, self._line_of_work(), "its limit")

    def _own_worker(self) -> Entry | None:
        own = (x for x in self._workers if x["last"]["task"] == self._failure["task"])
        return max(own, key=lambda worker: worker["last"]["size_bytes"], default=None)

    def _recent_workers(self) -> list[Entry]:
        """A worker that ended long before cannot have filled the executor."""
        since = self._failure["end"] - 10 * _JUST_BEFORE
        return [each for each in self._workers if not each["ended"] or each["end"] >= since]

    def _line_of_error(self) -> str | None:
        for found in filter(None, map(_FRAME.fullmatch, self._failure["frames"])):
            is_python = not re.search(r"\.(java|scala|kt):", found[2])
            if kind_of(found[0] if is_python else found[1]) == "user":
                return found[2]
        return None

    def _line_of_heap(self) -> str | None:
        """An aggregate that keeps all its values fills a heap, whichever line makes them."""
        application, stage = self._failure["application"], self._failure.get("stage")
        workload = self._use.profile.workload
        number = workload.stages.get((application, stage or 0), {}).get("query", -1)
        for operator in workload.queries.get((application, number), {}).get("plan", ()):
            if stage in operator["stages"] and _KEEPS_ALL.search(operator.get("detail") or ""):
                own = (x for x in operator.get("expressions", ()) if _KEEPS_ALL.match(x["text"]))
                return next(own, operator).get("source") or self._line_of_work()
        return self._line_of_work()

    def _line_of_work(self) -> str | None:
        failure = self._failure
        if not self._is_in_task:
            return failure.get("source")
        return self._use.source_of_work(failure["application"], failure["stage"])
