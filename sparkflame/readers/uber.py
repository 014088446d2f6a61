"""Reads the stacks of Uber's jvm-profiler: its file of JSON lines, or the same lines in a log."""

from __future__ import annotations

import json
from collections.abc import Iterable
from typing import Any

from sparkflame.readers.sink import Sink
from sparkflame.readers.threads import EXPECTED, add_thread

_CUT = "_stack_._trimmed_"


def begins_with(line: str) -> bool:
    return '"stacktrace":[' in line and '"startEpoch":' in line


def read(lines: Iterable[str], sink: Sink, first_line: int = 1) -> str:
    for number, line in enumerate(lines, first_line):
        if "Full thread dump" in line:
            sink.left_out["thread dumps, which have another interval"] += 1
        elif '"stacktrace":' in line and ('"count":' in line or line.startswith('{"stacktrace"')):
            try:
                record, _ = json.JSONDecoder().raw_decode(line, line.index("{"))
            except ValueError:
                sink.skip(number)
            else:
                read_record(record, sink)
    return EXPECTED


def read_record(record: Any, sink: Sink) -> str:
    frames = ["[truncated]" if _CUT in frame else frame for frame in record["stacktrace"]]
    names = {"application": record.get("appId"), "host": record.get("host")}
    add_thread(
        sink,
        str(record.get("threadName") or ""),
        str(record.get("threadState") or ""),
        frames,
        float(record.get("startEpoch", 0)) * 1000,
        float(record["count"]),
        tuple((label, str(value)) for label, value in names.items() if value),
    )
    return EXPECTED
