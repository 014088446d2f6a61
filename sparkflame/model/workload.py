"""What Spark said of a profile's queries and stages: the records of docs/format.md."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Optional

Key = tuple[Optional[str], int]
"""An application, and an id within it."""

Entry = Mapping[str, Any]

_KINDS = ("queries", "stages")


@dataclass
class Workload:
    """Describes all that was recorded; filters do not change it."""

    queries: dict[Key, Entry] = field(default_factory=dict)
    stages: dict[Key, Entry] = field(default_factory=dict)

    @staticmethod
    def of_records(records: Mapping[str, Any], application: str | None) -> Workload:
        workload = Workload()
        for kind in _KINDS:
            for entry in records.get(kind, {}).get("entries", []):
                times = {name: int(entry[name]) for name in ("id", "start", "end")}
                own = {"application": application, **entry, **times}
                getattr(workload, kind)[own["application"], own["id"]] = own
        return workload

    def add(self, other: Workload) -> None:
        """What still runs is stored again and again; the entry that reaches furthest counts."""
        for kind in _KINDS:
            known = getattr(self, kind)
            for key, entry in getattr(other, kind).items():
                if key not in known or entry["end"] >= known[key]["end"]:
                    known[key] = entry

    def records(self) -> Iterator[dict[str, Any]]:
        for kind in _KINDS:
            if entries := getattr(self, kind):
                yield {"kind": kind, "entries": list(entries.values())}
