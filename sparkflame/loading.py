"""`sparkflame.load`: any inputs as one profile, read here or on a cluster."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import Any, Callable, Union

from sparkflame.errors import SparkflameError
from sparkflame.model import Profile, ProfileBuilder
from sparkflame.readers import SKIPPED, read_inputs
from sparkflame.readers.inputs import Inputs, find_inputs
from sparkflame.readers.sink import ReadOptions
from sparkflame.times import MICROS, parse_duration

Location = Union[str, "os.PathLike[str]"]


def load(
    paths: Location | Iterable[Location],
    spark: Any = None,
    *,
    metric: str | None = None,
    interval: str | None = None,
    unit: str | None = None,
    raw: bool = False,
) -> Profile:
    """Reads files, folders, globs, Hadoop or object store URLs, Spark UIs, and links to the page.

    With `spark`, the files are parsed and reduced on its cluster. `interval`, such as "10ms",
    turns bare counts into time; `unit`, such as "ms", declares the numbers in folded files; and
    `raw` keeps other tools' frame names as they are.
    """
    given = [paths] if isinstance(paths, (str, os.PathLike)) else paths
    inputs = find_inputs([os.fspath(path) for path in given])
    metric = metric or inputs.filters.get("metric")
    profile = load_inputs(inputs, read_options(raw, interval, unit), metric, spark=spark)
    profile.coverage.warn_of_gaps()
    return profile.filter(**{**inputs.filters, "metric": metric}) if inputs.filters else profile


def read_options(raw: bool, interval: str | None, unit: str | None) -> ReadOptions:
    if unit is not None and unit not in MICROS:
        raise SparkflameError(f"{unit!r} is not a unit; the units are ns, us, ms and s")
    return ReadOptions(raw, parse_duration(interval) if interval else None, MICROS.get(unit or ""))


def load_inputs(
    inputs: Inputs,
    options: ReadOptions,
    metric: str | None,
    *,
    spark: Any = None,
    kept_labels: frozenset[str] | None = None,
    last: int | None = None,
    on_read: Callable[[int], None] = lambda _: None,
) -> Profile:
    """A cluster may drop all but `kept_labels`, and a live UI all but its `last` windows."""
    builder = ProfileBuilder()
    names = {file.path.rpartition("/")[2] for file in inputs.files}
    if spark is not None:
        from sparkflame.spark.reduce import read_on_cluster

        inputs = read_on_cluster(spark, inputs, options, builder, kept_labels)
    read_inputs(inputs, options, builder, last, on_read)
    builder.coverage.notes.sort()
    skipped = [note for note in builder.coverage.notes if note.startswith(SKIPPED)]
    if skipped and not builder.metrics_of_inputs:
        if names == {"manifest.json"}:
            raise SparkflameError("found no profile: its job has not stored its first window yet")
        raise SparkflameError(f"found no profile: {skipped[0][len(SKIPPED) :]}")
    return builder.finish(metric)
