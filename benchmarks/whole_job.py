"""A short job in fresh JVMs, with the plugin and without: start-up, work, shutdown and heap."""

from __future__ import annotations

import math
import statistics
import tempfile
from pathlib import Path

from harness import change, margin, print_table
from sessions import DRIVER, EXECUTOR, running

from sparkflame.jar import PLUGIN_CLASS, jar_path

PAIRS = 8
WORK = ("scan", "join", "udf", "pandas_udf", "tiny_tasks 500")
PLUGIN = {"spark.jars": jar_path(), "spark.plugins": PLUGIN_CLASS}


def measure(home: Path, is_on: bool) -> dict[str, float]:
    with running(home, PLUGIN if is_on else {}) as session:
        figures = {
            "start-up, to the first Python job's end, in s": session.start_up,
            "each workload once, in s": sum(map(session.run, WORK)),
            "the executor's live heap, in MB": session.live_heap(EXECUTOR) / 2**20,
            "the driver's live heap, in MB": session.live_heap(DRIVER) / 2**20,
            "shutdown, in s": session.stop(),
        }
    if is_on and not session.counters()["task_us"]:
        raise SystemExit("the plugin recorded nothing")
    return figures


def main() -> None:
    runs: dict[bool, list[dict[str, float]]] = {False: [], True: []}
    with tempfile.TemporaryDirectory() as folder:
        with running(Path(folder, "table-writer"), {}) as session:
            session.run("write_table")
        for pair in range(PAIRS):
            for is_on in (False, True)[:: 1 if pair % 2 else -1]:
                runs[is_on].append(measure(Path(folder, f"{pair}-{is_on}"), is_on))
    rows = []
    for part in runs[False][0]:
        pairs = [(off[part], on[part]) for off, on in zip(runs[False], runs[True])]
        without = statistics.mean(off for off, _ in pairs)
        added = [on - off for off, on in pairs]
        amount = f"{statistics.mean(added):+.2f} ± {margin(added):.2f}"
        share = change([math.log(on / off) for off, on in pairs])
        rows.append([part, f"{without:.1f}", amount, share])
    print_table(["", "without", "added", "change"], rows)


if __name__ == "__main__":
    main()
