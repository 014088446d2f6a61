"""How many samples a second of task time gets at default settings, whatever the task does.

Takes the name of another sampler, if one is wanted.
"""

from __future__ import annotations

import sys
import tempfile
from pathlib import Path

from harness import JOBS, print_table, run_job, sample_rate

import sparkflame

KINDS = ("JVM, running", "JVM, waiting", "Python, running", "Python, waiting")


def row(home: Path, threads: int) -> list[object]:
    master = f"local-cluster[1,{threads},1024]"
    conf = {"spark.sparkflame.sampler": sys.argv[1]} if sys.argv[1:] else {}
    run_job(home, JOBS / "waits_and_work.py", threads, conf=conf, master=master)
    profile = sparkflame.load(home / "sparkflame-profiles")
    return [threads, *(sample_rate(profile.filter(description=kind)) for kind in KINDS)]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        rows = [row(Path(folder, str(threads)), threads) for threads in (2, 16)]
    print_table(["task threads", *KINDS], rows)
