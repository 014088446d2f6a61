"""How often a true share lies within two stated errors, and whether a task keeps all its time."""

from __future__ import annotations

import shutil
import sys
import tempfile
from pathlib import Path

from harness import JOBS, compile_java, print_table, run_job

import sparkflame

TASKS = int(sys.argv[1]) if sys.argv[1:] else 40
HALVES = r"^(shares\.Halves\.)?(first|second)\b"


def row(profile: sparkflame.Profile, truths: list[list[float]]) -> list[str]:
    covered, kept = 0, []
    for task, first, second in truths:
        halves = profile.filter(task=task, focus=HALVES)
        table = halves.top(None, errors=True)
        found = table[table.function.str.contains(r"\bfirst\b")].iloc[0]
        true = halves.total * first / (first + second)
        covered += abs(found.total - true) <= 2 * found.total_error
        kept.append(halves.total / 1000 / (first + second))
    return [f"{covered} of {len(truths)}", f"{min(kept):.0%} to {max(kept):.0%}"]


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        compile_java(home / "classes", "shares")
        jar = shutil.make_archive(str(home / "shares"), "zip", home / "classes")
        arguments = ["--jars", jar, JOBS / "known_shares.py", TASKS]
        truths = run_job(home / "run", *arguments, conf={}, master="local[2]")
        profile = sparkflame.load(home / "run" / "sparkflame-profiles")
    rows = [[name, *row(profile, tasks)] for name, tasks in truths.items()]
    print_table(["code", "within two errors", "a task's time in the profile"], rows)


if __name__ == "__main__":
    main()
