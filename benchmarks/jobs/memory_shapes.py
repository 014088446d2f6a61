"""In each task, one function takes memory in some way while another takes the time."""

from __future__ import annotations

import json
import time
from collections.abc import Iterator
from typing import Any, Callable

import numpy as np
import pandas as pd
import pyarrow as pa
from pyspark.sql import SparkSession

MB = 1 << 20


def takes_time(seconds: float) -> None:
    end = time.thread_time() + seconds
    while time.thread_time() < end:
        sum(number * number for number in range(2000))


def takes_an_outer_product(_: list[Any]) -> None:
    (np.arange(10_000.0)[:, None] - np.arange(10_000.0)[None, :]).min(axis=1)


def takes_a_spike_in_one_call(_: list[Any]) -> None:
    np.median(np.broadcast_to(1.0, 600 * MB // 8))


def takes_python_objects(kept: list[Any]) -> None:
    kept.append([{"id": number, "name": str(number)} for number in range(20_000)])


def takes_small_arrays(kept: list[Any]) -> None:
    kept.append(np.ones(6 * MB // 8))


def takes_arrow_arrays(kept: list[Any]) -> None:
    kept.append(pa.repeat(1.5, 6 * MB // 8))


def takes_data_frames(kept: list[Any]) -> None:
    kept.append(pd.DataFrame({"id": range(300_000)}).assign(twice=lambda x: x.id * 2))


def task_of(function: Callable[[list[Any]], None], rounds: int) -> Callable[..., Any]:
    def task(_: Iterator[pd.DataFrame]) -> Iterator[pd.DataFrame]:
        kept: list[Any] = []
        for _round in range(rounds):
            takes_time(2 / rounds)
            function(kept)
        takes_time(2)
        with open("/proc/self/status") as status:
            yield pd.DataFrame({"peak": [int(status.read().split("VmHWM:")[1].split()[0]) << 10]})

    return task


spark = SparkSession.builder.config("spark.python.worker.reuse", "false").getOrCreate()
ONCE = (takes_an_outer_product, takes_a_spike_in_one_call)
OFTEN = (takes_python_objects, takes_small_arrays, takes_arrow_arrays, takes_data_frames)
for each in (*ONCE, *OFTEN):
    spark.sparkContext.setJobDescription(each.__name__)
    mapped = spark.range(1, numPartitions=1).mapInPandas(
        task_of(each, 1 if each in ONCE else 100), "peak long"
    )
    print(json.dumps({each.__name__: mapped.collect()[0].peak}))
    time.sleep(2)
spark.stop()
