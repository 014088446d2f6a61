"""Runs the benchmarks that are named, or else all, one after the other."""

from __future__ import annotations

import subprocess
import sys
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
    for name in sys.argv[1:] or NAMES:
        print(f"## {name}\n", flush=True)
        subprocess.run([sys.executable, Path(__file__).with_name(f"{name}.py")], check=True)
