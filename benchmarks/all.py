"""Runs the benchmarks that are named, or else all, one after the other."""

from __future__ import annotations

import subprocess
import sys
import time
from pathlib import Path

NAMES = (
    "overhead",
    "whole_job",
    "scale",
    "jvm_accuracy",
    "sample_rates",
    "error_bars",
    "expressions",
    "advice",
    "samplers",
    "python_accuracy",
    "python_cost",
    "python_slowdown",
    "memory",
    "block_cost",
    "viewer_speed",
    "merge_speed",
)

if __name__ == "__main__":
    failed = []
    for name in sys.argv[1:] or NAMES:
        print(f"## {name}\n", flush=True)
        started = time.monotonic()
        if subprocess.run([sys.executable, Path(__file__).with_name(f"{name}.py")]).returncode:
            failed.append(name)
        print(f"{name} took {time.monotonic() - started:.0f} s\n", flush=True)
    if failed:
        sys.exit(f"failed: {', '.join(failed)}")
