"""Reads one segment: the records of docs/format.md."""

from __future__ import annotations

import json
import struct
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any, BinaryIO, NamedTuple

import numpy as np

from sparkflame.errors import SparkflameError
from sparkflame.model import METRICS, Coverage, Labels, ProfileBuilder, Stack
from sparkflame.model.coverage import STATUSES
from sparkflame.model.terms import FORMAT_VERSION, NUMERIC_LABELS, Column
from sparkflame.readers.limits import PastLimit, Unreadable
from sparkflame.readers.streams import Content

DAMAGE = (
    ValueError,
    LookupError,
    TypeError,
    AttributeError,
    ArithmeticError,
    struct.error,
    RecursionError,
)


class DamagedSegment(SparkflameError):
    pass


class Header(NamedTuple):
    writer: str
    first: int
    last: int
    final: bool


def read_segment(stream: BinaryIO, name: str, builder: ProfileBuilder) -> Header:
    """Adds all of the segment's samples to the builder, or none."""
    try:
        text = Content(stream, lambda _: None).whole()
    except (Unreadable, PastLimit) as error:
        raise DamagedSegment(f"{name} is cut or damaged (it {error})") from None
    return read_lines(text.splitlines(), name, builder)


def read_lines(lines: Iterable[bytes], name: str, builder: ProfileBuilder) -> Header:
    return read_records(map(_parse, lines), name, builder)


def _parse(line: bytes) -> Any:
    """Columns of numbers are most of a profile; numpy reads them in a fraction of json's time."""
    if not line.startswith(b'{"kind":"samples"') or b"." in line or b"e+" in line:
        return json.loads(line)
    skeleton, *rest = line.split(b"[")
    columns = []
    for part in rest:
        numbers, _, after = part.partition(b"]")
        skeleton += b"%d%s" % (len(columns), after)
        columns.append(_integers(numbers))
    return json.loads(skeleton, parse_int=lambda index: columns[int(index)])


def _integers(text: bytes) -> Column:
    if text.translate(None, b"0123456789,") or b",," in b"," + text + b"," != b",,":
        raise ValueError("a column holds more than numbers")
    return np.fromstring(text, np.int64, sep=",")


def read_records(records: Iterable[Any], name: str, builder: ProfileBuilder) -> Header:
    try:
        by_kind: dict[str, Any] = {}
        for record in records:
            if record["kind"] == "sparkflame" and record["format"] > FORMAT_VERSION:
                raise SparkflameError(
                    f"{name} has format version {record['format']}, and this sparkflame reads"
                    f" up to {FORMAT_VERSION}; upgrade sparkflame to open it"
                )
            by_kind[record["kind"]] = record
        return _add(by_kind, builder)
    except DAMAGE as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise DamagedSegment(f"{name} is cut or damaged ({cause})") from None


def _add(records: Mapping[str, Any], builder: ProfileBuilder) -> Header:
    head = records["sparkflame"]
    first, last = map(int, head["sequence"])
    header = Header(str(head["writer"]), first, last, bool(head.get("final")))
    samples = records["samples"]
    label_sets = _label_sets(records["labels"], head.get("application"))
    window = _column(samples["window"])
    columns = {
        "stack": builder.stack_ids(_stacks(records["stacks"]))[_column(samples["stack"])],
        "labels": builder.label_ids(label_sets)[_column(samples["labels"])],
        "start": _column(records["windows"]["start"])[window],
        "end": _column(records["windows"]["end"])[window],
        "line": _column(samples["line"]),
        "count": _column(samples["count"], np.float64),
    }
    for metric in METRICS.keys() & samples["values"].keys():
        columns[metric] = _column(samples["values"][metric], np.float64)
    if len({len(column) for column in columns.values()}) > 1:
        raise ValueError("its columns differ in length")
    coverage = _coverage(records.get("coverage", {}), header.writer)
    builder.add_rows(columns)
    builder.coverage.add(coverage)
    return header


def _column(numbers: list[float] | Column, dtype: type = np.int64) -> Column:
    is_parsed = isinstance(numbers, np.ndarray)
    column: Column = np.asarray(numbers) if is_parsed else np.fromiter(numbers, dtype, len(numbers))
    if len(column) and column.min() < 0:
        raise ValueError("a number is negative")
    return column


def _stacks(record: Mapping[str, Any]) -> list[Stack]:
    name_of = list(map(str, record["frames"])).__getitem__
    stacks = []
    stack: Stack = ()
    for entry in record["stacks"]:
        stack = stack[: entry[0]] + tuple(map(name_of, entry[1:]))
        if not stack:
            raise ValueError("a stack is empty")
        stacks.append(stack)
    return stacks


def _label_sets(record: Mapping[str, Any], application: str | None) -> list[Labels]:
    columns = record["columns"]
    size = min(map(len, columns.values()), default=min(record["size"], 1))
    common = {"application": str(application)} if application else {}
    label_sets: list[dict[str, str | int]] = [dict(common) for _ in range(size)]
    for name, values in columns.items():
        convert = int if name in NUMERIC_LABELS else str
        for labels, value in zip(label_sets, values):
            if value is not None:
                labels[name] = convert(value)
    return list(label_sets)


def _coverage(record: Mapping[str, Any], writer: str) -> Coverage:
    statuses = record.get("executors", {})
    return Coverage(
        {(writer, name): status for name, status in statuses.items() if status in STATUSES},
        set(map(str, record.get("samplers", {}).values())),
        Counter({name: int(amount) for name, amount in record.get("counters", {}).items()}),
        list(map(str, record.get("notes", []))),
        set(map(str, record.get("marks", []))),
    )
