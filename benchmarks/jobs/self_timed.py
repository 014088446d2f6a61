"""UDFs in which pure Python alternates with something else. Each half times itself.

Arguments: the profiler to run beside them (none, py-spy or pyspark), seconds a case, and a folder.
"""

from __future__ import annotations

import json
import os
import random
import signal
import subprocess
import sys
import time
from typing import Any, Callable

import numpy as np
from pyspark.sql import SparkSession
from pyspark.sql.functions import udf

PROFILER, SECONDS, FOLDER = sys.argv[1], float(sys.argv[2]), sys.argv[3]


def pure_python(steps: int) -> None:
    total = 0
    for step in range(steps):
        total += step * step % 7


def tiny(value: int) -> int:
    return value + 1


def tiny_calls(_: Any) -> None:
    for step in range(60_000):
        tiny(step)


def short_sleep(_: Any) -> None:
    time.sleep(0.002)


def tiny_writes(file: int) -> None:
    for _ in range(20):
        os.write(file, b"x")


def holds_the_gil(numbers: list[float]) -> None:
    sorted(numbers)


def numpy_releases_it(numbers: Any) -> None:
    np.exp(np.sin(numbers) ** 2)


CASES: dict[str, tuple[Callable[[Any], None], Callable[[], Any], int]] = {
    "many tiny calls": (tiny_calls, lambda: None, 60_000),
    "short sleeps": (short_sleep, lambda: None, 30_000),
    "tiny writes": (tiny_writes, lambda: os.open(os.devnull, os.O_WRONLY), 5_000),
    "long C calls that hold the GIL": (
        holds_the_gil,
        lambda: [random.random() for _ in range(200_000)],
        500_000,
    ),
    "numpy that releases it": (numpy_releases_it, lambda: np.random.rand(2_000_000), 500_000),
}


def run_case(name: str) -> str:
    other, prepare, steps = CASES[name]
    argument = prepare()
    spy = None
    if PROFILER == "py-spy":
        command = [os.path.join(os.path.dirname(sys.executable), "py-spy"), "record", "--idle"]
        command += ["-f", "raw", "-o", f"{FOLDER}/{name}.txt", "-p", str(os.getpid())]
        spy = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        time.sleep(1)
    pure, rest, rounds = 0.0, 0.0, 0
    cpu_before = time.process_time()
    while pure + rest < SECONDS:
        start = time.perf_counter()
        pure_python(steps)
        middle = time.perf_counter()
        other(argument)
        pure, rest = pure + middle - start, rest + time.perf_counter() - middle
        rounds += 1
    cpu = time.process_time() - cpu_before
    if spy:
        spy.send_signal(signal.SIGINT)
        spy.wait()
    truth = {"share": pure / (pure + rest), "rate": rounds / (pure + rest), "cpu": cpu}
    return json.dumps({**truth, "other": other.__name__})


def main() -> None:
    spark = SparkSession.builder.getOrCreate()
    for name in CASES:
        spark.sparkContext.setJobDescription(name)
        if PROFILER == "pyspark":
            spark.conf.set("spark.sql.pyspark.udf.profiler", "perf")
            spark.profile.clear()
        run = udf(lambda _, name=name: run_case(name), "string", useArrow=False)
        print(
            json.dumps(
                {
                    name: json.loads(
                        spark.range(1, numPartitions=1).select(run("id")).collect()[0][0]
                    )
                }
            )
        )
        if PROFILER == "pyspark":
            spark.profile.dump(f"{FOLDER}/{name}")
    spark.stop()


if __name__ == "__main__":
    main()
