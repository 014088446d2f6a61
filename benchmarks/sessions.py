"""Spark sessions that take turns on this machine, and their costs as seen from outside."""

from __future__ import annotations

import json
import os
import re
import signal
import subprocess
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from harness import JOBS

from sparkflame.jar import find_java
from sparkflame.spark.installation import private_cluster_environment

_OWN_THREAD = re.compile(
    r'^"(?:.*sparkflame|dispatcher-.*PluginEndpoint).*" .*? cpu=([\d.]+)ms', re.M
)
_PAUSE = re.compile(r'Safepoint "ThreadDump".*Total: (\d+) ns')


class Session:
    """Between its turns, all its processes are stopped, so that it takes nothing from another's."""

    def __init__(
        self, home: Path, data: Path, conf: Mapping[str, object], threads: int = 2
    ) -> None:
        self.home = home
        home.mkdir(parents=True)
        os.mkfifo(home / "commands")
        environment = private_cluster_environment(home)
        settings = {
            "spark.ui.enabled": "false",
            "spark.sql.shuffle.partitions": 2 * threads,
            "spark.sql.files.minPartitionNum": threads,
            "spark.executor.memory": "2g",
            "spark.network.timeout": "1h",
            "spark.worker.timeout": 3600,
            "spark.executor.defaultJavaOptions": f"-Xlog:safepoint:file={home}/safepoints",
            **conf,
        }
        command = [f"{environment['SPARK_HOME']}/bin/spark-submit"]
        command += ["--master", f"local-cluster[1,{threads},2048]"]
        command += [f"--conf={key}={value}" for key, value in settings.items()]
        command += [str(JOBS / "on_command.py"), str(home / "commands"), str(data)]
        with (home / "log").open("w") as log:
            self._process = subprocess.Popen(
                command,
                cwd=home,
                env=environment,
                text=True,
                start_new_session=True,
                stdout=subprocess.PIPE,
                stderr=log,
            )
        self.start_up = self._answer()
        self._commands = (home / "commands").open("w")
        self._signal(signal.SIGSTOP)

    def _processes(self) -> dict[int, str]:
        listing = subprocess.check_output(
            ["ps", "-ww", "-s", str(self._process.pid), "-o", "pid=,args="]
        )
        pairs = (line.split(None, 1) for line in listing.decode().splitlines())
        return {int(pid): command for pid, command in pairs}

    def pids(self, part: str) -> list[int]:
        return [pid for pid, command in self._processes().items() if part in command]

    def _signal(self, number: int) -> None:
        for pid in self._processes():
            with suppress(ProcessLookupError):
                os.kill(pid, number)

    def _answer(self) -> float:
        for line in self._process.stdout or ():
            if line.startswith("{"):
                return float(json.loads(line)["seconds"])
        raise SystemExit((self.home / "log").read_text()[-3000:])

    @contextmanager
    def awake(self) -> Iterator[None]:
        self._signal(signal.SIGCONT)
        # Timers that fell due meanwhile fire now.
        time.sleep(0.5)
        yield
        self._signal(signal.SIGSTOP)

    def run(self, workload: str) -> float:
        print(workload, file=self._commands, flush=True)
        return self._answer()

    def _jcmd(self, main_class: str, command: str) -> str:
        jcmd = Path(find_java()).with_name("jcmd")
        return subprocess.check_output([jcmd, str(self.pids(main_class)[0]), command], text=True)

    def costs(self) -> dict[str, float]:
        """Seconds so far, from thread dumps, the safepoint log and the kernel's clocks."""
        found = {
            side: sum(map(float, _OWN_THREAD.findall(self._jcmd(main, "Thread.print")))) / 1000
            for side, main in (("executor", "ExecutorBackend"), ("driver", "deploy.SparkSubmit"))
        }
        pauses = _PAUSE.findall((self.home / "safepoints").read_text())
        found["pauses"] = sum(map(int, pauses)) / 1e9
        # The watcher is the first thread that a worker starts.
        found["python"] = 0
        for pid in self.pids("pyspark.daemon"):
            with suppress(OSError, IndexError):
                threads = sorted(
                    Path(f"/proc/{pid}/task").iterdir(), key=lambda path: int(path.name)
                )
                found["python"] += int((threads[1] / "schedstat").read_text().split()[0]) / 1e9
        return found

    def live_heap(self) -> int:
        return int(self._jcmd("ExecutorBackend", "GC.class_histogram").split()[-1])

    def stop(self) -> float:
        self._signal(signal.SIGCONT)
        time.sleep(0.5)
        self._commands.close()
        seconds = self._answer()
        self._process.wait()
        return seconds

    def kill(self) -> None:
        if self._process.poll() is None:
            self._signal(signal.SIGKILL)
