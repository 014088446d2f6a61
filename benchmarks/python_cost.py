"""The sampler's share of a worker's CPU time in a call-heavy UDF, inside a real task."""

from __future__ import annotations

import tempfile
from pathlib import Path

from harness import JOBS, print_table, run_job


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        result = run_job(Path(folder, "run"), JOBS / "call_heavy.py", conf={})
    print_table(
        ["part", "share of the worker's CPU time"],
        [
            [part, f"{share:.3%}"]
            for part, share in [*result.items(), ("all", sum(result.values()))]
        ],
    )


if __name__ == "__main__":
    main()
