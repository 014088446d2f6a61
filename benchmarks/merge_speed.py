"""`report` on 500 MB of folded stacks beside other tools, its memory, and the commands' latency.

flamegraph.pl and inferno-flamegraph are measured if they are on the PATH. Takes the folder of
another checkout, if its `top` is to be timed too.
"""

from __future__ import annotations

import compileall
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from harness import async_profiler_converter, print_table
from stacks import spark_like, write_folded

import sparkflame
from sparkflame.model import ProfileBuilder
from sparkflame.renderers import segment

SPARKFLAME = [sys.executable, "-m", "sparkflame"]
DISTINCT = 20_000

# A forked child starts with its parent's peak memory, so a small process does the measuring.
MEASURE = (
    "import resource, subprocess, sys;"
    "subprocess.run(sys.argv[1:], check=True, stdout=-3, stderr=-3);"
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)


def measure(command: Sequence[object], repeats: int = 1) -> tuple[float, float]:
    """The best time in seconds, and the peak memory in MB."""
    times = []
    for _ in range(repeats):
        before = time.perf_counter()
        peak = subprocess.check_output([sys.executable, "-S", "-c", MEASURE, *map(str, command)])
        times.append(time.perf_counter() - before)
    return min(times), int(peak) / (1e6 if sys.platform == "darwin" else 1e3)


def write_stored(folder: Path, stacks: list[str]) -> None:
    """100 windows of 50,000 rows, each with 2,000 of the stacks and 400 tasks."""
    chance = np.random.default_rng(1)
    (folder / "segments").mkdir(parents=True)
    for window in range(100):
        builder = ProfileBuilder()
        chosen = chance.choice(len(stacks), 2000, replace=False)
        ids = builder.stack_ids(tuple(stacks[index].split(";")) for index in chosen)
        tasks = (
            {"role": "executor", "stage": window // 10, "task": window * 400 + n}
            for n in range(400)
        )
        start = np.full(50_000, (180_000_000 + window) * 10**7)
        values = {name: chance.integers(1, 400_000, 50_000) for name in ("wall", "cpu")}
        keys = {
            "stack": chance.choice(ids, 50_000),
            "labels": chance.choice(builder.label_ids(tasks), 50_000),
        }
        builder.add_rows(
            {**keys, "start": start, "end": start + 10**7, "count": start * 0 + 1, **values}
        )
        name = f"w{window}"
        (folder / "segments" / f"{name}-1-1.jsonl.gz").write_bytes(
            segment.encode(builder.build(), name)
        )


def main() -> None:
    # As pip does; an editable install may otherwise be compiled again for every command.
    others = [Path(checkout, "sparkflame") for checkout in sys.argv[1:]]
    for package in (Path(sparkflame.__file__).parent, *others):
        compileall.compile_dir(package, quiet=1)
    stacks = spark_like(DISTINCT)
    with tempfile.TemporaryDirectory() as name:
        folded, page = Path(name, "in.collapsed"), Path(name, "out.html")
        write_folded(folded, stacks, 500)
        os.sync()
        report = [*SPARKFLAME, "report", folded, "-o", page]
        results = {
            "sparkflame report": measure(report, 2),
            "async-profiler's converter": measure([*async_profiler_converter(), folded, page]),
        }
        for tool, repeats in (("inferno-flamegraph", 2), ("flamegraph.pl", 1)):
            if shutil.which(tool):
                results[tool] = measure([tool, folded], repeats)
        ours = results["sparkflame report"][0]
        results["sparkflame report, ten times the input"] = measure(
            [
                "sh",
                "-c",
                f'cat {f"{folded} " * 10} | "$@"',
                "-",
                *SPARKFLAME,
                "report",
                "-",
                "-o",
                page,
            ]
        )
        print_table(
            [f"500 MB, {DISTINCT:,} distinct stacks", "time", "ratio", "peak memory"],
            [
                [tool, f"{s:.1f} s", f"{s / ours:.2f}", f"{mb:,.0f} MB"]
                for tool, (s, mb) in results.items()
            ],
        )
        write_stored(Path(name, "stored"), stacks)
        commands: dict[str, Sequence[object]] = {
            "python, doing nothing": [sys.executable, "-c", ""],
            "sparkflame --help": [*SPARKFLAME, "--help"],
            "sparkflame top, 5 million rows": [*SPARKFLAME, "top", Path(name, "stored")],
        }
        for package in others:
            there = ["env", "-C", package.parent, *SPARKFLAME]
            commands[f"the same in {package.parent.name}"] = [*there, "top", Path(name, "stored")]
        rows = [[what, f"{measure(command, 3)[0]:.2f} s"] for what, command in commands.items()]
        print_table(["command", "time"], rows)


if __name__ == "__main__":
    main()
