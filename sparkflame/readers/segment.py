"""Reads one segment: the records of docs/format.md."""

from __future__ import annotations

import json
import struct
import zlib
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, BinaryIO, NamedTuple

import numpy as np

from sparkflame.errors import SparkflameError
from sparkflame.model import METRICS, Coverage, Labels, ProfileBuilder
from sparkflame.model.coverage import STATUSES
from sparkflame.model.terms import FORMAT_VERSION, LAST_MOMENT, NUMERIC_LABELS, Column
from sparkflame.model.workload import Workload
from sparkflame.readers import limits
from sparkflame.readers.integers import integers_in
from sparkflame.readers.stack_decoder import SEPARATOR, StackDecoder

DAMAGE = (
    ValueError,
    LookupError,
    TypeError,
    AttributeError,
    ArithmeticError,
    struct.error,
    zlib.error,
    RecursionError,
)


class DamagedSegment(SparkflameError):
    pass


class Header(NamedTuple):
    writer: str
    first: int
    last: int
    final: bool
    application: str = ""


def read_segment(stream: BinaryIO, name: str, builder: ProfileBuilder) -> Header:
    """Adds all of the segment's samples to the builder, or none."""
    return read_records(parse_segment(stream, name), name, builder)


def parse_segment(stream: BinaryIO, name: str) -> list[Any]:
    """Its records. It touches no builder, so any thread may run it."""
    compressed = stream.read(limits.MAX_WHOLE_FILE)
    allowed = limits.max_decompressed(len(compressed))
    with _naming_damage(name):
        # In one call: the gzip module takes the GIL back for every few kilobytes.
        inflater = zlib.decompressobj(wbits=31)
        text = inflater.decompress(compressed, min(allowed, limits.MAX_WHOLE_FILE))
        if not inflater.eof:
            raise ValueError(
                "it is past the size limit" if inflater.unconsumed_tail else "it ends early"
            )
    return parse_lines(text, name)


def parse_lines(text: bytes, name: str) -> list[Any]:
    with _naming_damage(name):
        records = []
        for line in filter(None, _lines(text)):
            records.append(_parse(line))
            # A newer format's other lines might not even parse.
            _check_version(records[0], name)
        return records


@contextmanager
def _naming_damage(name: str) -> Iterator[None]:
    try:
        yield
    except DAMAGE as error:
        raise DamagedSegment(damage_message(name, error)) from None


def damage_message(name: str, error: Exception) -> str:
    cause = f"it lacks {error}" if isinstance(error, KeyError) else error
    return f"{name} is cut or damaged ({cause})"


def _check_version(header: Any, name: str) -> None:
    if header["format"] > FORMAT_VERSION:
        raise SparkflameError(
            f"{name} has format version {header['format']}, and this sparkflame reads"
            f" up to {FORMAT_VERSION}; upgrade sparkflame to open it"
        )


def _lines(text: bytes) -> Iterator[bytes]:
    """`split` looks at each byte in turn, and `find` does not."""
    start = 0
    while start < len(text):
        end = text.find(b"\n", start) % (len(text) + 1)
        yield text[start:end]
        start = end + 1


def _parse(line: bytes) -> Any:
    if line.startswith(b'{"kind":"stacks"') and line.endswith(b"]]}"):
        head, found, entries = line[:-3].rpartition(b',"stacks":[[')
        if found:
            flat = integers_in(entries.replace(b"],[", b",%d," % SEPARATOR))
            return {**json.loads(head + b"}"), "stacks": flat}
    if not line.startswith(b'{"kind":"samples"') or b"." in line or b"+" in line:
        return json.loads(line)
    skeleton, end = b"", 0
    columns: list[Column] = []
    while (start := line.find(b"[", end)) >= 0:
        skeleton += b"%s%d" % (line[end:start], len(columns))
        end = line.index(b"]", start) + 1
        columns.append(integers_in(memoryview(line)[start + 1 : end - 1]))
    return json.loads(skeleton + line[end:], parse_int=lambda index: columns[int(index)])


def read_records(
    records: list[Any], name: str, builder: ProfileBuilder, stacks: StackDecoder | None = None
) -> Header:
    """Segments that go into one builder are read faster if they share a decoder."""
    with _naming_damage(name):
        _check_version(records[0], name)
        by_kind = {record["kind"]: record for record in records}
        return _add(by_kind, builder, stacks or StackDecoder(builder))


def _add(records: Mapping[str, Any], builder: ProfileBuilder, stacks: StackDecoder) -> Header:
    head = records["sparkflame"]
    first, last = map(int, head["sequence"])
    is_final, application = bool(head.get("final")), str(head.get("application"))
    header = Header(str(head["writer"]), first, last, is_final, application)
    samples = records["samples"]
    label_sets = _label_sets(records["labels"], head.get("application"))
    window, stack = _column(samples["window"]), _column(samples["stack"])
    columns = {
        "stack": _narrow(stacks.ids(records["stacks"], stack))[stack],
        "labels": _narrow(builder.label_ids(label_sets))[_column(samples["labels"])],
        "start": _of_windows(records["windows"]["start"], window),
        "end": _of_windows(records["windows"]["end"], window),
        "line": _column(samples["line"]),
        "count": _column(samples["count"], np.float64),
    }
    for metric in METRICS.keys() & samples["values"].keys():
        columns[metric] = _column(samples["values"][metric], np.float64)
    if len({len(column) for column in columns.values()}) > 1:
        raise ValueError("its columns differ in length")
    coverage = read_coverage(records.get("coverage", {}), header.writer)
    workload = Workload.of_records(records, head.get("application"))
    builder.add_rows(columns)
    builder.workload.add(workload)
    builder.coverage.add(coverage)
    return header


def _of_windows(moments: list[float], window: Column) -> Column:
    """Most segments have one window, which then needs no memory for each row."""
    column = _column(moments)
    if column.max(initial=0) >= LAST_MOMENT:
        raise ValueError("a window has an impossible time")
    is_one = len(column) == 1 and not window.any()
    return np.broadcast_to(column, window.shape) if is_one else column[window]


def _narrow(column: Column) -> Column:
    """Fresh memory costs more than any arithmetic here. The builder widens it again."""
    return column.astype(np.int32) if column.max(initial=0) < 2**31 else column


def _column(numbers: list[float] | Column, dtype: type = np.int64) -> Column:
    is_parsed = isinstance(numbers, np.ndarray)
    column: Column = np.asarray(numbers) if is_parsed else np.fromiter(numbers, dtype, len(numbers))
    if len(column) and not 0 <= column.min() <= column.max() < limits.MAX_VALUE:
        raise ValueError("a number is negative, too large, or no number")
    return column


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


def read_coverage(record: Mapping[str, Any], writer: str) -> Coverage:
    statuses = record.get("executors", {})
    return Coverage(
        {(writer, name): status for name, status in statuses.items() if status in STATUSES},
        set(map(str, record.get("samplers", {}).values())),
        Counter({name: int(amount) for name, amount in record.get("counters", {}).items()}),
        list(map(str, record.get("notes", []))),
        set(map(str, record.get("marks", []))),
    )
