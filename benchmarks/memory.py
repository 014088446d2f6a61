"""A worker's peak against the kernel's, and the share of the function that took the memory."""

from __future__ import annotations

import tempfile
from pathlib import Path

from harness import JOBS, print_table, run_job

import sparkflame


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        peaks = run_job(Path(folder, "run"), JOBS / "memory_shapes.py", conf={})
        profile = sparkflame.load(Path(folder, "run", "sparkflame-profiles"))
    rows = []
    for name, peak in peaks.items():
        task = profile.filter(description=name)
        ours = task.explain().memory.python_worker_peak or 0
        grown = task.filter(metric="memory")
        shares = (each.filter(focus=f"^{name} ").total / each.total for each in (grown, task))
        words = name.removeprefix("takes_").replace("_", " ")
        rows.append(
            [words, f"{peak >> 20} MB", f"{ours / peak - 1:+.1%}", *map("{:.0%}".format, shares)]
        )
    print_table(["it takes", "`VmHWM`", "our peak", "of the memory", "of the time"], rows)


if __name__ == "__main__":
    main()
