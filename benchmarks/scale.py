"""The real collector and writer under simulated executors, and their memory over a long run.

The stacks are those of a profile folder that is named, or else of a fresh run of many kinds of
query, sampled often so that it has many rare stacks.
"""

from __future__ import annotations

import json
import subprocess
import sys
import tempfile
import warnings
from pathlib import Path
from typing import Any

from harness import JOBS, class_path, compile_java, print_table, run_job

import sparkflame
from sparkflame.jar import find_java

QUERIES = "filter aggregate condition key sort generator window json wide shared union imperative"
CLUSTERS = {1000: 360, 10_000: 18}
"""The number of windows for each number of executors."""
FIRST_STRAGGLER = 2_000_000_000
MEDIAN_MILLIS = 30_000
LONG_RUNS = {"a million tasks": (2100, 480), "a week of streaming": (60_480, 32)}


def run(home: Path, main: str, *arguments: object) -> dict[str, Any]:
    """With the default driver's heap."""
    command = [find_java(), "-Xmx1g", "-cp", class_path(home), main, *map(str, arguments)]
    done = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True)
    return dict(json.loads(done.stdout.splitlines()[-1]))


def many_stacks(home: Path) -> Path:
    job = JOBS.parents[1] / "tests" / "jobs" / "expressions.py"
    conf = {"spark.sparkflame.interval": "1ms", "spark.sparkflame.budget": "50%"}
    run_job(home, job, *QUERIES.split(), conf=conf)
    return home / "sparkflame-profiles"


def cluster(home: Path, executors: int, windows: int) -> list[str]:
    output = home / f"profile-{executors}"
    result = run(home, "scale.Driver", output, home / "stacks.folded", executors, windows)
    seconds = 10 * windows
    profile = sparkflame.load(output)
    kept = profile.total / (1000 * 8 * executors * seconds)
    return [
        f"{executors:,}",
        f"{seconds // 60} min",
        f"{result['cpu'] / seconds:.1%}",
        f"{result['heap'] / 2**20:.0f} MB",
        f"{result['bytes'] / executors / seconds / 1000:.2f} KB/s",
        f"{result['messages'] / executors / windows:.2f}",
        f"{kept:.2%}",
        f"{profile.coverage.counters['truncated_us'] / 1000 / profile.total:.1%}",
        telling_stages(profile),
    ]


def telling_stages(profile: sparkflame.Profile) -> str:
    """Those that keep their straggler, and all of a task of the median length."""
    stages = {stage: part.group("task") for stage, part in profile.group("stage").items()}
    kept = sum(
        FIRST_STRAGGLER + stage in tasks and MEDIAN_MILLIS in (x.total for x in tasks.values())
        for stage, tasks in stages.items()
        if isinstance(stage, int)
    )
    return f"{kept} of {len(stages)}"


def long_run(home: Path, name: str) -> list[str]:
    main = "io.sparkflame.workload.LongRun"
    result = run(home, main, home / "stacks.folded", *LONG_RUNS[name])
    heaps = ", ".join(f"{heap / 2**20:.0f}" for heap in result["heaps"])
    return [name, heaps, str(result["segments"]), f"{result['kept']:.2%}"]


def main() -> None:
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        real = sparkflame.load(sys.argv[1:] or many_stacks(home / "queries"))
        real = real.filter(metric="cpu", role=["executor", "driver"])
        real.save(home / "stacks.folded")
        print(f"{len((home / 'stacks.folded').read_text().splitlines()):,} distinct stacks\n")
        compile_java(home, "scale", "io")
        headings = ["executors", "simulated", "of a driver core", "live heap", "network, each"]
        rows = [cluster(home, *size) for size in CLUSTERS.items()]
        headings += ["reports a window", "time kept", "truncated", "stages with telling tasks"]
        print_table(headings, rows)
        headings = ["run", "live heap in MB, after each seventh", "segments", "time kept"]
        print_table(headings, [long_run(home, name) for name in LONG_RUNS])


if __name__ == "__main__":
    main()
