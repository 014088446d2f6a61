"""pprof's gzipped protobuf, with every metric and the labels."""

from __future__ import annotations

import gzip
from functools import cache
from typing import BinaryIO

import numpy as np

from sparkflame.errors import SparkflameError
from sparkflame.model import METRICS, Profile, ProfileBuilder
from sparkflame.model.terms import BARE, LABELS, Column
from sparkflame.pprof_schema import profile_class

_UNITS = {"ms": ("nanoseconds", 1000), "bytes": ("bytes", 1)}


def _whole(column: Column) -> list[int]:
    """pprof has only integers; rounding the running sum keeps the total."""
    if column.sum() >= 2**63:
        raise SparkflameError("the values are too large for pprof's 64-bit integers")
    fractions = np.diff(np.rint(np.cumsum(column % 1)), prepend=0)
    return list(map(int, (column // 1 + fractions).tolist()))


def write(profile: Profile, out: BinaryIO) -> None:
    visible = profile.visible()
    builder = ProfileBuilder()
    builder.add_profile(visible)
    builder.keep_only(frozenset(LABELS))
    builder.add_up()
    summed = builder.build()

    message = profile_class()()
    strings = {"": 0}

    def string(text: str) -> int:
        return strings.setdefault(text, len(strings))

    @cache
    def function(name: str) -> int:
        return int(message.function.add(id=len(message.function) + 1, name=string(name)).id)

    @cache
    def location(name: str, line: int = 0) -> int:
        added = message.location.add(id=len(message.location) + 1)
        added.line.add(function_id=function(name), line=line)
        return int(added.id)

    message.sample_type.add(type=string("samples"), unit=string("count"))
    values = [_whole(summed.columns[BARE if BARE in summed.metrics else "count"])]
    for metric in (name for name in summed.metrics if name != BARE):
        unit, scale = _UNITS[METRICS[metric].unit]
        message.sample_type.add(type=string(metric), unit=string(unit))
        values.append(_whole(summed.columns[metric] * scale))
    message.default_sample_type = string(profile.metric)
    message.comment.extend(map(string, profile.coverage.gaps()))
    timed = visible.columns["end"] > 0
    if timed.any():
        message.time_nanos = int(visible.columns["start"][timed].min()) * 1000
        message.duration_nanos = int(visible.columns["end"].max()) * 1000 - message.time_nanos

    keys = (summed.columns[name].tolist() for name in ("stack", "labels", "line"))
    for stack_id, labels_id, line, *own in zip(*keys, *values):
        *callers, leaf = summed.stacks[stack_id]
        locations = [location(leaf, line), *map(location, reversed(callers))]
        sample = message.sample.add(location_id=locations, value=own)
        # As strings, since pprof drops a numeric label that is zero.
        for key, value in summed.label_sets[labels_id].items():
            sample.label.add(key=string(key), str=string(str(value)))
    message.string_table.extend(text.encode(errors="replace") for text in strings)
    out.write(gzip.compress(message.SerializeToString(), mtime=0))
