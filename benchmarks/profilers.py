"""Each profiler, as something that is on for the length of a block in a running session."""

from __future__ import annotations

import os
import signal
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager

from harness import async_profiler_library
from sessions import EXECUTOR, Session


@contextmanager
def sparkflame(session: Session) -> Iterator[None]:
    session.run("turn on")
    yield
    session.run("turn off")


@contextmanager
def async_profiler(session: Session) -> Iterator[None]:
    library = async_profiler_library(session.home)
    recording = session.home / "async.jfr"
    session.jcmd(EXECUTOR, "JVMTI.agent_load", library, f'"start,jfr,file={recording}"')
    yield
    session.jcmd(EXECUTOR, "JVMTI.agent_load", library, "stop")
    recording.unlink()


@contextmanager
def flight_recorder(session: Session) -> Iterator[None]:
    session.jcmd(EXECUTOR, "JFR.start", "name=rival", "settings=profile")
    yield
    recording = session.home / "jdk.jfr"
    session.jcmd(EXECUTOR, "JFR.stop", "name=rival", f"filename={recording}")
    recording.unlink()


@contextmanager
def py_spy(session: Session) -> Iterator[None]:
    """Follows the workers of the newest daemon, which is that of SQL's UDFs."""
    daemons = set(session.pids("pyspark.daemon")) - set(session.watcher_threads())
    command = ["py-spy", "record", "-s", "-f", "raw", "-o", os.devnull, "-p", str(max(daemons))]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as spy:
        if "Sampling" not in next(iter(spy.stdout or ()), ""):
            raise SystemExit("py-spy could not attach")
        yield
        spy.send_signal(signal.SIGINT)
        spy.communicate()


@contextmanager
def udf_profiler(session: Session) -> Iterator[None]:
    session.run("udf_profiler perf")
    yield
    session.run("udf_profiler")


FOR_JVMS = {"async-profiler": async_profiler, "JFR": flight_recorder}
FOR_PYTHON = {"py-spy": py_spy, "PySpark's UDF profiler": udf_profiler}
