"""What entering and leaving `sparkflame.profile` costs on a warm, idle session."""

from __future__ import annotations

import tempfile
from pathlib import Path

from harness import JOBS, print_table, run_job


def main() -> None:
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for way, plugin in (("attaching", False), ("with the plugin", True)):
            seconds = run_job(
                Path(folder, str(plugin)),
                JOBS / "empty_blocks.py",
                conf={},
                master="local-cluster[2,1,1024]",
                profiled=plugin,
            )
            rows.append([way, *(f"{value:.2f} s" for value in seconds.values())])
    print_table(
        ["", "first block", "a two-task job", "an empty block", "a block with that job"], rows
    )


if __name__ == "__main__":
    main()
