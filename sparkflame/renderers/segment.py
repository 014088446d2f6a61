"""A whole profile as one segment: the records of docs/format.md."""

from __future__ import annotations

import gzip
import json
from collections.abc import Iterator, Sequence
from itertools import compress, count
from operator import ne
from typing import Any

import numpy as np

from sparkflame.model import Coverage, Profile, Stack
from sparkflame.model.terms import FORMAT_VERSION, Column

Record = dict[str, Any]


def encode(profile: Profile, writer: str = "python", extra: Sequence[Record] = ()) -> bytes:
    records = _records(profile, writer, extra)
    lines = (json.dumps(record, separators=(",", ":")) for record in records)
    return gzip.compress("\n".join([*lines, ""]).encode(), compresslevel=4, mtime=0)


def _records(profile: Profile, writer: str, extra: Sequence[Record]) -> Iterator[Record]:
    columns = profile.columns
    header = {"format": FORMAT_VERSION, "writer": writer, "sequence": [1, 1], "final": True}
    if profile.shows_driver and not profile.filter(role=["executor", "jvm"]).total:
        header["opens"] = "driver"
    yield {"kind": "sparkflame", **header}

    order = sorted(np.unique(columns["stack"]).tolist(), key=profile.stacks.__getitem__)
    places = np.zeros(len(profile.stacks), np.int64)
    places[order] = np.arange(len(order))
    yield {"kind": "stacks", **_front_coded([profile.stacks[index] for index in order])}

    used_labels, labels = np.unique(columns["labels"], return_inverse=True)
    label_sets = [profile.label_sets[index] for index in used_labels.tolist()]
    names = sorted(set().union(*label_sets))
    values = {name: [each.get(name) for each in label_sets] for name in names}
    yield {"kind": "labels", "size": len(label_sets), "columns": values}

    starts, start_ids = np.unique(columns["start"], return_inverse=True)
    ends, end_ids = np.unique(columns["end"], return_inverse=True)
    width = max(1, len(ends))
    pairs, windows = np.unique(start_ids * width + end_ids, return_inverse=True)
    yield {
        "kind": "windows",
        "start": starts[pairs // width].tolist(),
        "end": ends[pairs % width].tolist(),
    }
    yield {
        "kind": "samples",
        "window": windows.tolist(),
        "labels": labels.tolist(),
        "stack": places[columns["stack"]].tolist(),
        "line": columns["line"].tolist(),
        "count": _whole(columns["count"]),
        # The viewer opens on the first metric.
        "values": {name: _whole(columns[name]) for name in [profile.metric, *profile.metrics]},
    }
    yield from profile.workload.records()
    yield from extra
    yield {"kind": "coverage", **coverage_record(profile.coverage)}


def _whole(column: Column) -> Any:
    """Other tools' counts may be fractional or huge, and then stay as they are."""
    is_whole = not (column % 1).any() and column.max(initial=0) < 2**53
    return (column.astype(np.int64) if is_whole else column).tolist()


def _front_coded(stacks: Sequence[Stack]) -> dict[str, Any]:
    frames = sorted(set().union(*stacks))
    number_of = {frame: number for number, frame in enumerate(frames)}.__getitem__
    entries = []
    previous: Stack = ()
    for stack in stacks:
        differences = compress(count(), map(ne, stack, previous))
        shared = next(differences, min(len(stack), len(previous)))
        entries.append([shared, *map(number_of, stack[shared:])])
        previous = stack
    return {"frames": frames, "stacks": entries}


def coverage_record(coverage: Coverage) -> dict[str, Any]:
    several = len({writer for writer, _ in coverage.executors}) > 1
    return {
        "executors": {
            f"{name} ({writer})" if several else name: status
            for (writer, name), status in coverage.executors.items()
        },
        "samplers": {sampler: sampler for sampler in sorted(coverage.samplers)},
        "counters": dict(coverage.counters),
        "notes": coverage.notes,
    }
