"""What the plugin costs a whole job at its default settings, beside other profilers.

Takes the parts to run, of: direct, alternating, start. The default is all.
"""

from __future__ import annotations

import json
import math
import os
import signal
import statistics
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Mapping
from contextlib import ExitStack
from itertools import count
from pathlib import Path

from harness import async_profiler_library, print_table
from sessions import Session

from sparkflame.jar import PLUGIN_CLASS, jar_path

CORES = len(os.sched_getaffinity(0))
WORKLOADS = ("scan", "join", "udf", "pandas_udf", "tiny_tasks")
PLUGIN = {"spark.jars": jar_path(), "spark.plugins": PLUGIN_CLASS}
PAIRS, ROUNDS = 3, 4
START_PAIRS = 3
DIRECT_SECONDS = 20
# Student's t for a 95% interval, by the number of values.
T_95 = {2: 12.71, 3: 4.30, 4: 3.18, 6: 2.57, 12: 2.20}


class Bench:
    def __init__(self, home: Path, stack: ExitStack) -> None:
        self.home, self.stack, self._numbers = home, stack, count()

    def session(self, conf: Mapping[str, object], threads: int = 2, warm: bool = True) -> Session:
        session = Session(self.home / str(next(self._numbers)), self.home / "data", conf, threads)
        self.stack.callback(session.kill)
        if warm:
            with session.awake():
                session.run("warm_up")
        return session


def direct_row(session: Session, workload: str, title: str) -> list[str]:
    """CPU time is a share of all cores; a pause stops them all."""
    before, seconds = session.costs(), 0.0
    while seconds < DIRECT_SECONDS:
        seconds += session.run(workload)
    spent = {part: max(0, value - before[part]) for part, value in session.costs().items()}
    shares = [spent[part] / seconds / (1 if part == "pauses" else CORES) for part in spent]
    return [title, *(f"{share:.2%}" for share in (*shares, sum(shares)))]


def direct(bench: Bench) -> None:
    session = bench.session(PLUGIN)
    with session.awake():
        rows = [direct_row(session, workload, workload) for workload in WORKLOADS]
        spent = Counter(session.costs())
    session.stop()
    wide = bench.session(PLUGIN, threads=16, warm=False)
    with wide.awake():
        wide.run("scan")
        rows.append(direct_row(wide, "scan", "scan, 16 task threads"))
    wide.stop()
    headings = ["executor's threads", "driver's threads", "pauses", "Python's watcher", "all"]
    print_table(["workload", *headings], rows)

    (path,) = session.home.glob("sparkflame-profiles/*/manifest.json")
    counters = json.loads(path.read_text())["coverage"]["counters"]
    on_executors = spent["executor"] + spent["python"] + CORES * spent["pauses"]
    print_table(
        ["whole session", "measured", "manifest"],
        [
            ["executors", f"{on_executors:.2f} s", f"{counters['cost_us'] / 1e6:.2f} s"],
            ["driver", f"{spent['driver']:.2f} s", f"{counters['driver_cost_us'] / 1e6:.2f} s"],
        ],
    )


def rivals(home: Path) -> dict[str, dict[str, str]]:
    options = "spark.executor.extraJavaOptions"
    agent = f"-agentpath:{async_profiler_library(home)}=start,jfr,file={home}/async.jfr"
    return {
        "async-profiler": {options: agent},
        "JFR": {options: f"-XX:StartFlightRecording=settings=profile,filename={home}/jdk.jfr"},
        "py-spy": {},
        "UDF profiler": {"spark.sql.pyspark.udf.profiler": "perf"},
    }


def timed(name: str, session: Session, workload: str) -> float:
    with session.awake():
        if name != "py-spy":
            return session.run(workload)
        command = ["py-spy", "record", "-s", "-f", "raw", "-o", os.devnull, "-p"]
        spies = [
            subprocess.Popen(
                [*command, str(pid)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
            )
            for pid in session.pids("pyspark.daemon")[:1]
        ]
        seconds = session.run(workload)
        for spy in spies:
            spy.send_signal(signal.SIGINT)
            spy.wait()
        return seconds


def _margin(values: list[float]) -> float:
    t = T_95[max(size for size in T_95 if size <= len(values))]
    return t * statistics.stdev(values) / math.sqrt(len(values))


def interval(ratios: list[float]) -> str:
    logs = list(map(math.log, ratios))
    return f"{math.expm1(statistics.mean(logs)):+.1%} ± {100 * _margin(logs):.1f}"


def alternating(bench: Bench) -> None:
    """Each pair is new JVMs, since the JIT makes each a little different. Rivals share them out."""
    others = rivals(bench.home)
    ratios: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    heaps = []
    for pair in range(PAIRS):
        confs = {"off": {}, "sparkflame": PLUGIN, **dict(list(others.items())[pair::PAIRS])}
        sessions = {name: bench.session(conf) for name, conf in confs.items()}
        for turn in range(ROUNDS):
            for workload in WORKLOADS[: None if turn < ROUNDS / 2 else -1]:
                names = [
                    name
                    for name in sessions
                    if "udf" in workload or name not in ("py-spy", "UDF profiler")
                ]
                seconds = {
                    name: timed(name, sessions[name], workload)
                    for name in names[:: 1 if turn % 2 else -1]
                }
                for name in names[1:]:
                    ratios[name][workload].append(seconds[name] / seconds["off"])
        live = {}
        for name in ("off", "sparkflame"):
            with sessions[name].awake():
                live[name] = sessions[name].live_heap()
        heaps.append(f"{(live['sparkflame'] - live['off']) / 2**20:+.1f} MB")
        for session in sessions.values():
            session.stop()
    rows = [
        [name, *(interval(found[each]) if each in found else "" for each in WORKLOADS)]
        for name, found in ratios.items()
    ]
    print_table(["profiler", *WORKLOADS], rows)
    print(f"An executor's live heap, in each pair: {', '.join(heaps)}\n")


def start(bench: Bench) -> None:
    added: dict[str, list[float]] = {"start-up, to the first job's end": [], "shutdown": []}
    for pair in range(START_PAIRS):
        times = {}
        for name, conf in [("off", {}), ("on", PLUGIN)][:: 1 if pair % 2 else -1]:
            session = bench.session(conf, warm=False)
            times[name] = session.start_up, session.stop()
        for differences, on, off in zip(added.values(), times["on"], times["off"]):
            differences.append(on - off)
    rows = [
        [part, f"{statistics.mean(each):+.2f} s ± {_margin(each):.2f}"]
        for part, each in added.items()
    ]
    print_table(["", "added"], rows)


def main() -> None:
    parts = {"direct": direct, "alternating": alternating, "start": start}
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        bench = Bench(Path(folder), stack)
        for name in sys.argv[1:] or parts:
            parts[name](bench)


if __name__ == "__main__":
    main()
