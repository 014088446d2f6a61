"""A Spark session that runs workloads on command, and its costs as seen from outside."""

from __future__ import annotations

import json
import os
import signal
import subprocess
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from harness import JOBS

from sparkflame.jar import find_java
from sparkflame.spark.installation import private_cluster_environment

EXECUTOR, DRIVER = "ExecutorBackend", "deploy.SparkSubmit"


@contextmanager
def running(home: Path, conf: Mapping[str, object], threads: int = 2) -> Iterator[Session]:
    """One executor. Sessions whose homes share a parent share the table that they scan."""
    home.mkdir()
    os.mkfifo(home / "commands")
    environment = private_cluster_environment(home)
    settings = {
        "spark.ui.enabled": "false",
        "spark.sql.shuffle.partitions": 2 * threads,
        "spark.sql.files.minPartitionNum": threads,
        "spark.executor.memory": "2g",
        **conf,
    }
    command = [f"{environment['SPARK_HOME']}/bin/spark-submit"]
    command += ["--master", f"local-cluster[1,{threads},2048]"]
    command += [f"--conf={key}={value}" for key, value in settings.items()]
    command += map(str, [JOBS / "on_command.py", home / "commands", home.parent / "table"])
    with (home / "log").open("w") as log:
        process = subprocess.Popen(
            command,
            cwd=home,
            env=environment,
            text=True,
            start_new_session=True,
            stdout=subprocess.PIPE,
            stderr=log,
        )
    try:
        yield Session(home, process)
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)


class Session:
    def __init__(self, home: Path, process: subprocess.Popen[str]) -> None:
        self.home = home
        self._process = process
        self.start_up = self.finish()
        self._commands = (home / "commands").open("w")

    def finish(self) -> float:
        for line in self._process.stdout or ():
            if line.startswith("{"):
                return float(json.loads(line)["seconds"])
        raise SystemExit((self.home / "log").read_text()[-3000:])

    def begin(self, command: str) -> None:
        print(command, file=self._commands, flush=True)

    def run(self, command: str) -> float:
        self.begin(command)
        return self.finish()

    def pids(self, part: str) -> list[int]:
        command = ["pgrep", "-s", str(self._process.pid), "-f", part]
        return list(map(int, subprocess.run(command, capture_output=True).stdout.split()))

    def pin_to(self, core: int) -> None:
        for pid in self.pids("."):
            subprocess.run(["taskset", "-ap", hex(1 << core), str(pid)], capture_output=True)

    def jcmd(self, main_class: str, *command: str) -> str:
        jcmd = Path(find_java()).with_name("jcmd")
        return subprocess.check_output([jcmd, str(self.pids(main_class)[0]), *command], text=True)

    def watcher_threads(self) -> dict[int, Path]:
        """By living worker. The watcher is the first thread that a worker starts."""
        found = {}
        for pid in self.pids("pyspark.daemon"):
            with suppress(OSError, IndexError):
                threads = sorted(Path(f"/proc/{pid}/task").iterdir(), key=lambda it: int(it.name))
                found[pid] = threads[1]
        return found

    def signal_seconds(self) -> float:
        return sum(float(path.read_text()) for path in (self.home / "signals").iterdir())

    def counters(self) -> dict[str, int]:
        (path,) = self.home.glob("sparkflame-profiles/*/manifest.json")
        return dict(json.loads(path.read_text())["coverage"]["counters"])

    def live_heap(self, main_class: str) -> int:
        return int(self.jcmd(main_class, "GC.class_histogram").split()[-1])

    def stop(self) -> float:
        self._commands.close()
        seconds = self.finish()
        self._process.wait()
        return seconds
