"""Profiles a JVM that is already running on this machine, by loading the agent into it."""

from __future__ import annotations

import json
import os
import re
import signal
import subprocess
import tempfile
import time
import zipfile
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import javaproperties

from sparkflame.errors import SparkflameError, warn
from sparkflame.jar import find_java, jar_path

_LOADER = "io.sparkflame.agent.AgentLoader"
_LAST_WRITE_SECONDS = 30


def record(pid: int, micros: float, settings: Mapping[str, str]) -> str:
    """Returns the profile's URL. Ctrl-C ends the recording early, and keeps it."""
    _check_is_own_jvm(pid)
    with tempfile.TemporaryDirectory(prefix="sparkflame-") as scratch:
        request, answer = Path(scratch, "request"), Path(scratch, "answer.json")
        given = {**settings, "jar": str(jar_path()), "internal.micros": str(int(micros))}
        request.write_text(javaproperties.dumps(given), "ascii")
        _load_agent(pid, request)
        with suppress(KeyboardInterrupt):
            _wait(answer, pid, micros / 1e6)
        request.unlink()
        _wait(answer, pid, _LAST_WRITE_SECONDS)
        if not answer.exists():
            raise SparkflameError(
                f"process {pid} ended or hangs; what it had stored is in {settings['output']}"
            )
        result = json.loads(answer.read_bytes())
    warnings = [line.removeprefix("sparkflame: ") for line in result["warnings"]]
    if "location" not in result:
        raise SparkflameError(f"process {pid} " + "; ".join(warnings))
    for warning in warnings:
        warn(warning)
    return str(result["location"])


def _check_is_own_jvm(pid: int) -> None:
    """Attaching starts with a SIGQUIT, which would kill any other process."""
    process = Path("/proc", str(pid))
    if not Path("/proc/self").exists():
        raise SparkflameError("record needs Linux; start the JVM with -javaagent instead")
    try:
        status = (process / "status").read_text(errors="replace")
        fields = dict(re.findall(r"^(\w+):\s+(.*)$", status, re.MULTILINE))
        if int(fields["Uid"].split()[1]) != os.geteuid():
            raise SparkflameError(f"process {pid} is another user's; run this as that user")
        is_jvm = b"/libjvm.so" in (process / "maps").read_bytes()
    except OSError as error:
        missing = isinstance(error, FileNotFoundError)
        cause = "there is no such process" if missing else error.strerror
        raise SparkflameError(f"cannot record process {pid}: {cause}") from None
    if not is_jvm or int(fields["Tgid"]) != pid:
        raise SparkflameError(f"process {pid} is not a JVM")
    listens = (process / f"root/tmp/.java_pid{pid}").exists()
    if not listens and not int(fields["SigCgt"], 16) >> (signal.SIGQUIT - 1) & 1:
        raise SparkflameError(f"the JVM {pid} is still starting, or takes no attach requests")


def _load_agent(pid: int, request: Path) -> None:
    loader = request.with_name("loader.jar")
    entry = _LOADER.replace(".", "/") + ".class"
    with zipfile.ZipFile(jar_path()) as whole, zipfile.ZipFile(loader, "w") as small:
        small.writestr("META-INF/MANIFEST.MF", f"Manifest-Version: 1.0\nAgent-Class: {_LOADER}\n")
        small.writestr(entry, whole.read(entry))
    command = [find_java(), "-cp", str(loader), _LOADER, str(pid), str(loader), str(request)]
    done = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    # A new JDK misreads an old one's answer, so only the agent's own sign is believed.
    started = request.with_name("started")
    _wait(started, pid, 2 if done.returncode else 10)
    if not started.exists():
        causes = re.findall(r"(?:Exception|Error): (.*)", done.stderr)
        raise SparkflameError(
            f"cannot load the agent into {pid} ({causes[-1] if causes else 'it gave no answer'});"
            " it must allow agents, and share this machine's temporary folder"
        )


def _wait(file: Path, pid: int, seconds: float) -> None:
    deadline = time.monotonic() + seconds
    while not file.exists() and Path(f"/proc/{pid}/exe").exists() and time.monotonic() < deadline:
        time.sleep(0.05)
