"""Profiles and analyses as pandas tables."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from sparkflame.model import LABELS, METRICS, Profile
from sparkflame.model.terms import NUMERIC_LABELS
from sparkflame.renderers.folded import clean_frame

if TYPE_CHECKING:
    from pyspark.sql import DataFrame, SparkSession


def records_frame(records: Sequence[NamedTuple], kind: Any) -> pd.DataFrame:
    table = pd.DataFrame(list(records), columns=list(kind._fields))
    # An id that is missing in one row would turn the others into fractions.
    return table.astype({name: "Int64" for name in (*NUMERIC_LABELS, "tasks") if name in table})


def spark_frame(profile: Profile, spark: SparkSession) -> DataFrame:
    """From plain values and a schema, which every pairing of Spark and pandas takes."""
    table = samples_frame(profile)
    types = {"i": "long", "f": "double", "M": "timestamp"}
    schema = ", ".join(f"`{name}` {types.get(table[name].dtype.kind, 'string')}" for name in table)
    columns = pa.Table.from_pandas(table, preserve_index=False).to_pydict().values()
    rows = [
        [value.to_pydatetime() if isinstance(value, pd.Timestamp) else value for value in row]
        for row in zip(*columns)
    ]
    return spark.createDataFrame(rows, schema)


def samples_frame(profile: Profile) -> pd.DataFrame:
    columns = profile.visible().columns
    table: dict[str, Any] = {}
    for label in LABELS:
        values = [labels.get(label) for labels in profile.label_sets]
        dtype = "Int64" if label in NUMERIC_LABELS else "string"
        table[label] = pd.Series(values, dtype=dtype).array.take(columns["labels"])
    for edge in ("start", "end"):
        times = pd.to_datetime(columns[edge], unit="us", utc=True)
        table[edge] = times.where(columns["end"] > 0)
    used, of_rows = np.unique(columns["stack"], return_inverse=True)
    stacks = [profile.stacks[index] for index in used.tolist()]
    names = {frame: clean_frame(frame) for frame in set().union(*stacks)}
    joined = [";".join(map(names.__getitem__, stack)) for stack in stacks]
    table["stack"] = np.array(joined, object)[of_rows]
    table["function"] = np.array([stack[-1] for stack in stacks], object)[of_rows]
    table["line"] = pd.arrays.IntegerArray(columns["line"], columns["line"] == 0)
    table["count"] = columns["count"]
    for metric in profile.metrics:
        table[metric] = columns[metric] / METRICS[metric].stored_per_unit
    return pd.DataFrame(table)
