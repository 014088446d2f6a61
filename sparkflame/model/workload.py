"""What is known of a profile's queries, stages and processes: the records of docs/format.md."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Optional

from sparkflame.model.memory_series import MemorySeries
from sparkflame.model.terms import LAST_MOMENT

Key = tuple[Optional[str], int]
"""An application, and an id within it."""

Entry = Mapping[str, Any]

_KINDS = ("queries", "stages", "batches", "runs", "workers", "failures")

# What the analysis relies on. Metrics that are zero are left out.
_TIMES = {"id": int, "start": int, "end": int}
_TASK = {"task": int, "executor": str}
_COUNTS = ["rows", "cores", "partitions", "submitted", "first_task", "attempts", "among", "depth"]
_COUNTS += ["failed", "addBatch", "query", "codegen", "stage", "task"]
_TEXTS = ("source", "description", "path", "error", "detail", "name", "executor")
_LINES = [{"source": str, "taken_bytes": int, "tasks": int}]
_STATE = {"size_bytes": int, "task": int, "stage": object, "held": _LINES}
_SHAPES = {
    "queries": {**_TIMES, "plan": [{"name": str, "stages": [int]}]},
    "stages": {**_TIMES, "slots": int, "total": {"tasks": int}},
    "batches": {**_TIMES, "stream": str, "batch": int, "rows": int, "state_rows": int, "steps": {}},
    "runs": {**_TIMES, "ready": int},
    "workers": {
        **_TIMES,
        "executor": str,
        "grew": int,
        "ended": bool,
        "peak": _STATE,
        "last": _STATE,
        "sizes": [[int]],
        "growth": _LINES,
        "address_bytes": int,
        "address_limit_bytes": int,
    },
    "failures": {**_TIMES, "error": str, "frames": [str]},
}


def _check(value: Any, shape: Any) -> None:
    expected: Any = shape if isinstance(shape, type) else type(shape)
    if expected not in (object, type(value)):
        raise TypeError("a query or a stage has a field of the wrong type")
    if isinstance(shape, list):
        for item in value:
            _check(item, shape[0])
    elif isinstance(shape, dict):
        for name, inner in shape.items():
            _check(value[name], inner)
        for name in value:
            is_known = value[name] is not None or name not in ("query", "stage", *_TEXTS)
            if is_known and (
                name in _COUNTS or name.endswith(("_us", "_read", "_written", "_bytes"))
            ):
                _check(value[name], int)
            elif is_known and name in _TEXTS:
                _check(value[name], str)
        if not all(0 <= value.get(edge, 0) < LAST_MOMENT for edge in ("start", "end")):
            raise TypeError("a query or a stage has an impossible time")


@dataclass
class Workload:
    """Describes all that was recorded; filters do not change it."""

    queries: dict[Key, Entry] = field(default_factory=dict)
    stages: dict[Key, Entry] = field(default_factory=dict)
    batches: dict[Key, Entry] = field(default_factory=dict)
    runs: dict[Key, Entry] = field(default_factory=dict)
    workers: dict[Key, Entry] = field(default_factory=dict)
    failures: dict[Key, Entry] = field(default_factory=dict)
    memory: MemorySeries = field(default_factory=MemorySeries)

    @staticmethod
    def of_records(records: Mapping[str, Any], application: str | None) -> Workload:
        workload = Workload()
        for kind in _KINDS:
            for entry in records.get(kind, {}).get("entries", []):
                _check(entry, _SHAPES[kind])
                if entry.get("slowest"):
                    _check(entry, {"slowest": [_TASK], "median": _TASK})
                if kind == "failures" and "task" in entry:
                    _check(entry, {**_TASK, "stage": int})
                if any(len(pair) != 2 for pair in entry.get("sizes", ())):
                    raise TypeError("a worker's sizes are not pairs")
                for operator in entry.get("plan", []):
                    _check(operator.get("expressions", []), [{"text": str}])
                    _check(operator.get("metrics", {}), {})
                own = {"application": application, **entry}
                getattr(workload, kind)[own["application"], own["id"]] = own
        if "memory" in records:
            workload.memory = MemorySeries.of_record(records["memory"], application)
        return workload

    def add(self, other: Workload) -> None:
        """What still runs is stored again and again; the entry that reaches furthest counts."""
        for kind in _KINDS:
            known = getattr(self, kind)
            for key, entry in getattr(other, kind).items():
                if key not in known or entry["end"] >= known[key]["end"]:
                    known[key] = entry
        self.memory.parts.update(other.memory.parts)

    def records(self) -> Iterator[dict[str, Any]]:
        for kind in _KINDS:
            if entries := getattr(self, kind):
                yield {"kind": kind, "entries": list(entries.values())}
        yield from self.memory.records()
