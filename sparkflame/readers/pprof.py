"""Reads pprof's protobuf."""

from __future__ import annotations

from typing import Any

from google.protobuf.message import DecodeError

from sparkflame.model import LABELS
from sparkflame.model.terms import BARE, NUMERIC_LABELS
from sparkflame.pprof_schema import profile_class
from sparkflame.readers.sink import LabelPairs, Sink

_MICROS = {"nanoseconds": 1e-3, "microseconds": 1, "milliseconds": 1e3, "seconds": 1e6}


def parse(data: bytes) -> Any:
    """None if it is not pprof, which has no magic number to tell it by."""
    try:
        message = profile_class().FromString(data)
    except DecodeError:
        return None
    return message if message.sample_type and message.string_table[:1] == [b""] else None


def _metric(kind: str, unit: str) -> tuple[str, float] | None:
    if unit in _MICROS:
        metric = "cpu" if "cpu" in kind else "lock" if kind in ("lock", "delay") else "wall"
        return metric, _MICROS[unit]
    if unit == "bytes" and "inuse" not in kind:
        return ("memory" if kind == "memory" else "alloc"), 1
    return None


def read(message: Any, sink: Sink) -> str:
    strings = [text.decode(errors="replace") for text in message.string_table]
    kinds = [(strings[each.type], strings[each.unit]) for each in message.sample_type]
    counts = next((index for index, (_, unit) in enumerate(kinds) if unit == "count"), None)
    columns: dict[str, tuple[int, float]] = {}
    for index, (kind, unit) in enumerate(kinds):
        metric = _metric(kind, unit)
        if metric and metric[0] not in columns:
            columns[metric[0]] = (index, metric[1])
        elif index != counts:
            sink.note(f"left out its {kind} ({unit})")
    if not columns and counts is not None:
        columns[BARE] = (counts, 1)

    names = {function.id: strings[function.name] for function in message.function}
    # A location lists inlined functions, the innermost first.
    locations = {
        each.id: [names[line.function_id] for line in each.line] or [f"0x{each.address:x}"]
        for each in message.location
    }
    lines = {each.id: each.line[0].line for each in message.location if each.line}
    for sample in message.sample:
        if min(sample.value) < 0:
            sink.left_out["negative samples, as a pprof diff has"] += 1
            continue
        frames = [name for key in sample.location_id for name in locations[key]]
        stack = sink.stack(reversed(frames))
        labels = _labels(sample, strings)
        line = max(0, lines.get(sample.location_id[0], 0)) if frames else 0
        count = 1 if counts is None else sample.value[counts]
        for name, (index, scale) in columns.items():
            sink.add(stack, name, sample.value[index] * scale, count, labels, line=line)
            count = 0
    return "samples"


def _labels(sample: Any, strings: list[str]) -> LabelPairs:
    labels: dict[str, str | int] = {}
    for label in sample.label:
        key = strings[label.key].replace("thread name", "thread")
        value = strings[label.str] or str(label.num)
        if key in LABELS and (key not in NUMERIC_LABELS or value.isdecimal()):
            labels[key] = int(value) if key in NUMERIC_LABELS else value
    return tuple(labels.items())
