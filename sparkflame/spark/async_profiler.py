"""Fetches async-profiler's jar, which the build packs, with the Ivy that Spark ships."""

from __future__ import annotations

import os
import subprocess
import tempfile
from pathlib import Path
from typing import Callable

from sparkflame.errors import SparkflameError, first_line, warn
from sparkflame.jar import find_java
from sparkflame.spark.installation import pyspark_home

COORDINATES = ("tools.profiler", "async-profiler", "4.6")

_PATIENCE_SECONDS = 60


def with_async_profiler(jars: str, setting: Callable[[str], str]) -> str:
    """The list of jars that a job needs for async-profiler, which sparkflame's own jar holds."""
    return jars


def fetch(ivy_settings: str = "") -> Path | None:
    """From the user's cache if it is there. Warns, and gives None, if it cannot be had."""
    name = "{1}-{2}.jar".format(*COORDINATES)
    try:
        cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "sparkflame")
        jar = cache / name
        if not jar.exists():
            cache.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=cache) as scratch:
                _resolve(Path(scratch, jar.name), ivy_settings.removeprefix("file://"))
                Path(scratch, jar.name).replace(jar)
    except (OSError, RuntimeError, subprocess.SubprocessError, SparkflameError) as error:
        cause = (
            first_line(error) if not isinstance(error, subprocess.SubprocessError) else "Ivy failed"
        )
        warn(
            f"could not fetch {':'.join(COORDINATES)} ({cause}); put {name} in ~/.cache/sparkflame"
        )
        return None
    return jar


def _resolve(target: Path, ivy_settings: str) -> None:
    command = [find_java(), "-cp", str(pyspark_home() / "jars" / "*"), "org.apache.ivy.Main"]
    command += ["-settings", ivy_settings] if ivy_settings else []
    command += ["-cache", "ivy", "-dependency", *COORDINATES, "-confs", "master"]
    command += ["-retrieve", "[artifact]-[revision].[ext]"]
    subprocess.run(
        command, cwd=target.parent, capture_output=True, check=True, timeout=_PATIENCE_SECONDS
    )
