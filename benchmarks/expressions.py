"""How true expressions' frames are, and what they cost. Takes the names of the parts to run."""

from __future__ import annotations

import statistics
import sys
import tempfile
import warnings
from pathlib import Path
from typing import Any

from harness import JOBS, change, margin, print_table, run_job
from jvm_accuracy import DATA, generate_data

import sparkflame
from sparkflame import Profile
from sparkflame.frames import EXPRESSION, kind_of

TURNS = 6
MEMORY = {"spark.driver.memory": "4g"}


def profiled(home: Path, job: str, *arguments: object) -> tuple[Profile, dict[str, Any]]:
    results = run_job(home, JOBS / job, *arguments, conf=MEMORY, master="local[2]")
    return sparkflame.load(home / "sparkflame-profiles"), results


def removal(home: Path) -> None:
    runs = profiled(home, "with_and_without.py", TURNS)[0].group("description")
    rows = []
    for name in ("regex", "json", "aggregate", "condition", "arithmetic"):
        shares, savings = [], []
        # The first turn warms the JVM up.
        for turn in range(1, TURNS + 1):
            whole, rest = (runs[f"{name} {side} {turn}"] for side in ("with", "without"))
            shares.append(whole.filter(focus=r"target.*\(expression\)$").total / whole.total)
            savings.append(1 - rest.total / whole.total)
        figures = (f"{statistics.mean(x):.1%} ± {100 * margin(x):.1f}" for x in (shares, savings))
        rows.append([name, *figures])
    print_table(["query", "the expression's share", "saved by removing it"], rows)


def tpch(home: Path) -> None:
    generate_data()
    profile, _ = profiled(home, "tpch.py", DATA, *range(1, 23))
    generated = single = 0.0
    for stack, value in profile.stack_totals().items():
        frames = (f for f in reversed(stack) if kind_of(f) == "generated")
        innermost = next((f for f in frames if not f.endswith(EXPRESSION)), " (operator)")
        if not innermost.endswith(" (operator)"):
            generated += value
            single += value * (" + " not in innermost and "GeneratedClass" not in innermost)
    cost = profile.coverage.counters["driver_cost_us"] / 1000
    queries = (profile.filter(query=number) for number in profile.group("query"))
    found = [each for part in (profile, *queries) for each in part.explain()]
    rows = [
        ["task time", f"{profile.total / 1000:.0f} s"],
        ["of it, under generated code", f"{generated / 1000 / profile.total:.0%}"],
        ["of that, with a single operator", f"{single / generated:.1%}"],
        ["all the profiler's work on the driver", f"{cost / 1000:.1f} s"],
        ["findings, of all and of each", "; ".join(x.evidence["summary"] for x in found) or "none"],
        ["notes", "; ".join(profile.coverage.notes) or "none"],
    ]
    print_table(["TPC-H's 22 queries", "result"], rows)


def large(home: Path) -> None:
    rows = []
    for name in ("wide", "many"):
        profile, results = profiled(home / name, "large_plans.py", name)
        cost = profile.coverage.counters["driver_cost_us"] / 1e6
        jvm, python = (" to ".join(map(str, each)) for each in zip(*results["memory"]))
        named = profile.filter(focus=r"\(expression\)$").total / profile.total
        times = f"{results['seconds']:.0f} s", f"{cost:.1f} s"
        rows.append([name, *times, jvm, python, f"{named:.0%}", "; ".join(profile.coverage.notes)])
    headings = ["job", "length", "driver cost", "heap, MiB", "Python, MiB", "named", "notes"]
    print_table(headings, rows)


def calls(home: Path) -> None:
    results = run_job(home, JOBS / "column_calls.py", conf={}, master="local[1]", profiled=False)
    row = [change(results["ratios"]), f"{results['added'] * 1e6:.0f} µs"]
    print_table(["Python's CPU time in a loop of Column calls", "for each line"], [row])


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as folder:
        for part in (removal, tpch, large, calls):
            if part.__name__ in (sys.argv[1:] or [part.__name__]):
                part(Path(folder, part.__name__))
