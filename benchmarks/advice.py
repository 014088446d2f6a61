"""Runs each common mistake and its cure, and compares the time saved with `explain`'s estimate.

Takes the names of the jobs to run, if not all are wanted.
"""

from __future__ import annotations

import sys
import tempfile
import warnings
from pathlib import Path

from harness import JOBS, print_table, run_job

import sparkflame

JOB = JOBS.parents[1] / "tests" / "jobs" / "mistakes.py"
MISTAKES = [
    "small_files",
    "small_output",
    "recomputed",
    "many_to_many",
    "cross_join",
    "coalesced",
    "unpartitioned_window",
    "one_gzip",
    "tiny_tasks",
    "retried",
    "falling_behind",
    "per_row_set_up",
    "library_call",
    "collected",
    "column_loop",
]
HEALTHY = ["cached", "one_to_many", "small_last_stage", "many_busy_tasks", "keeping_up"]


def main(home: Path, chosen: list[str]) -> None:
    cures = {name: [f"cured:{name}"] for name in MISTAKES}
    names = [each for name in chosen for each in (name, *cures.get(name, ()))]
    conf = {"spark.sql.shuffle.partitions": 8}
    seconds = run_job(home, JOB, *names, conf=conf, master="local-cluster[2,1,1024]")
    rows = []
    for name in chosen:
        first = next(iter(sparkflame.load(home / "blocks" / name).explain()), None)
        estimate = f"{first.evidence['saving_ms'] / 1000:.1f} s" if first else ""
        saved = f"{seconds[name] - seconds[f'cured:{name}']:.1f} s" if name in MISTAKES else ""
        rows.append(
            [name, first.kind if first else "none", f"{seconds[name]:.1f} s", estimate, saved]
        )
    print_table(["job", "first finding", "took", "estimate", "saved"], rows)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder, "run"), sys.argv[1:] or [*MISTAKES, *HEALTHY])
