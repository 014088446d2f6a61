"""How true the Python shares are, beside py-spy and PySpark's UDF profiler (Spark 4)."""

from __future__ import annotations

import argparse
import pstats
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from harness import JOBS, print_table, run_job

import sparkflame

PURE = "pure_python"


def by_sparkflame(home: Path, case: str, other: str) -> tuple[float, float]:
    profile = sparkflame.load(home / "sparkflame-profiles").filter(description=case)
    return profile.filter(focus=f"^{PURE} ").total, profile.filter(focus=f"^{other} ").total


def by_py_spy(home: Path, case: str, other: str) -> tuple[float, float]:
    lines = [line.rsplit(" ", 1) for line in (home / f"{case}.txt").read_text().splitlines()]
    pure, rest = (
        sum(int(n) for stack, n in lines if f";{name} (" in stack) for name in (PURE, other)
    )
    return pure, rest


def by_pyspark(home: Path, case: str, other: str) -> tuple[float, float]:
    (path,) = (home / case).glob("*.pstats")
    functions = pstats.Stats(str(path)).get_stats_profile().func_profiles
    return functions[PURE].cumtime, functions[other].cumtime


READERS = {"sparkflame": by_sparkflame, "py-spy": by_py_spy, "pyspark": by_pyspark}


def cell(home: Path, profiler: str, case: str, runs: Mapping[str, Any]) -> str:
    """The error against the same run's truth, and the throughput against no profiler."""
    own = runs[profiler][case]
    pure, rest = READERS[profiler](home / profiler, case, own["other"])
    error = 100 * (pure / (pure + rest) - own["share"])
    speed = f", {own['rate'] / runs['none'][case]['rate']:.2f}x" if "none" in runs else ""
    return f"{pure / (pure + rest):.1%} ({error:+.1f}){speed}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=20)
    parser.add_argument("--only", choices=READERS, nargs="+", default=list(READERS))
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        runs = {
            name: run_job(
                home / name,
                *(JOBS / "self_timed.py", name, options.seconds, home / name),
                conf={},
                profiled=name == "sparkflame",
            )
            # The throughput matters only beside other profilers.
            for name in ["none"] * (len(options.only) > 1) + options.only
        }
        print("The pure-Python half's share (its error in points), and the throughput:\n")
        print_table(
            ["the other half", "true share", *options.only],
            [
                [
                    case,
                    f"{truth['share']:.1%}",
                    *(cell(home, name, case, runs) for name in options.only),
                ]
                for case, truth in next(iter(runs.values())).items()
            ],
        )


if __name__ == "__main__":
    main()
