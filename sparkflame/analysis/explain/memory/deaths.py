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
)
from sparkflame.frames import kind_of
from sparkflame.model.workload import Entry

_MOST = 3
_NEARLY_FULL = 0.8
_JUST_BEFORE = 3 * SECOND

_LOST = "ExecutorLostFailure"
_CRASH = "worker exited unexpectedly"
_IN_JVM = re.compile(r"OutOf(Direct)?Memory(Error|Exception)|Not enough memory")
_OUTSIDE_HEAP = re.compile(
    r"[Dd]irect|native thread|Metaspace|class space|arrow\.memory|Map failed"
)
_KILLED_FOR_MEMORY = re.compile(r"memory limit|OOMKilled|beyond (the )?.?physical", re.IGNORECASE)
_HEAP_EXIT = re.compile(r"(code|status):? 52\b|JVM OOM")
_FRAME = re.compile(r"(\S+) \((.+:\d+)\)")


class _Death(NamedTuple):
    cause: str
    what: str
    advice: str
    source: str | None
    of: str
    share: float = 1
    size: int | None = None


def find(use: MemoryUse) -> list[Finding]:
    kinds: dict[tuple[str, str | None], list[tuple[Entry, _Death]]] = defaultdict(list)
    explained = set()
    # An executor that is lost has often said why just before, and its other tasks only stood by.
    for failure in sorted(use.failures, key=lambda x: (_LOST in x["error"], x["end"])):
        executor = failure["application"], failure.get("executor")
        is_known = _LOST in failure["error"] and executor in explained
        if not is_known and (death := _Inquiry(use, failure).death()):
            kinds[death.cause, death.source].append((failure, death))
            explained.add(executor)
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
        self._point = use.fullest(process, failure["end"] - _JUST_BEFORE, failure["end"] + LOOK)
        self._workers = use.workers_of(application, executor) if self._is_in_task else []

    def death(self) -> _Death | None:
        if _LOST in self._error:
            return self._lost()
        if _CRASH in self._error:
            return self._crash()
        is_python = any(".py:" in frame or "<cell>" in frame for frame in self._failure["frames"])
        if is_python:
            # A GPU's errors are named alike.
            return None if "CUDA" in self._error else self._refused()
        return self._in_jvm() if _IN_JVM.search(self._error) else None

    def _in_jvm(self) -> _Death:
        source = self._line_of_error() or self._line_of_work()
        if _OUTSIDE_HEAP.search(self._error):
            advice = remedies.for_outside_heap(NATIVE, self._whose, self._is_in_task, None)
            if "irect" in self._error:
                advice += " Direct buffers are also held to -XX:MaxDirectMemorySize."
            what = "The JVM ran out of native memory, outside its heap."
            return _Death(NATIVE, what, advice, source, "what the JVM could get")
        return self._out_of_heap(source)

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
        is_full = point is not None and point.used >= _NEARLY_FULL * point.limit
        if not (is_growing or is_at_limit or (point and is_full and (point.enforced or size > GB))):
            return None
        what = (
            f"Its Python worker ended suddenly at {memory(size)} or more"
            f"{', while it was growing' if is_growing else ''}, as it does when it is killed for"
            " its memory."
        )
        advice = (
            remedies.FOR_WORKER_LIMIT
            if is_at_limit
            else remedies.for_outside_heap(PYTHON, self._whose, True, point)
        )
        share = size / max(size, point.total if point else 0)
        source = holder(worker, worker["last"]) or self._line_of_work()
        return _Death(PYTHON, what, advice, source, "its executor's memory", share, size)

    def _lost(self) -> _Death | None:
        point, is_sure = self._point, _KILLED_FOR_MEMORY.search(self._error)
        is_heap_full = point is not None and point.live >= 0.9 * point.heap_limit > 0
        if _HEAP_EXIT.search(self._error) or (is_heap_full and not is_sure):
            return self._out_of_heap(self._line_of_work())
        if point is None or not (is_sure or is_outside_heap_full(point, _NEARLY_FULL)):
            return self._unmeasured() if is_sure else None
        cause, parts, advice = remedies.for_container(point)
        largest = max(self._recent_workers(), key=lambda x: x["last"]["size_bytes"], default=None)
        source = holder(largest, largest["last"]) if largest and cause == PYTHON else None
        what = (
            f"The executor was {'killed' if is_sure else 'lost'}. When last seen, it used"
            f" {memory(point.used)} of its {memory(point.limit)}: {parts}"
        )
        share = 1 if is_sure else point.used / point.limit
        source = source or self._line_of_work()
        return _Death(cause, what, advice, source, "its limit", share, point.used)

    def _unmeasured(self) -> _Death:
        what = "The executor was killed before it reported what had taken the memory."
        advice = remedies.for_outside_heap(PYTHON, self._whose, True, None)
        return _Death("unknown", what, advice, self._line_of_work(), "its limit")

    def _own_worker(self) -> Entry | None:
        own = (x for x in self._workers if x["last"]["task"] == self._failure["task"])
        return max(own, key=lambda worker: worker["last"]["size_bytes"], default=None)

    def _recent_workers(self) -> list[Entry]:
        """A worker that has ended cannot have filled the executor."""
        return [x for x in self._workers if not x["ended"] or x is self._own_worker()]

    def _line_of_error(self) -> str | None:
        for found in filter(None, map(_FRAME.fullmatch, self._failure["frames"])):
            is_python = not re.search(r"\.(java|scala|kt):", found[2])
            if kind_of(found[0] if is_python else found[1]) == "user":
                return found[2]
        return None

    def _line_of_work(self) -> str | None:
        failure = self._failure
        if not self._is_in_task:
            return failure.get("source")
        return self._use.source_of_work(failure["application"], failure["stage"])
