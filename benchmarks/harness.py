"""What the benchmarks share: running a Spark job, and printing a table."""

from __future__ import annotations

import json
import os
import subprocess
import sys
import zipfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from sparkflame.spark import async_profiler
from sparkflame.spark.installation import private_cluster_environment

JOBS = Path(__file__).resolve().parent / "jobs"


def run_job(
    home: Path,
    *arguments: object,
    conf: Mapping[str, object],
    master: str = "local-cluster[1,1,1024]",
    profiled: bool = True,
) -> dict[str, Any]:
    """Runs a job in a new folder, and returns the JSON objects that it printed, merged."""
    home.mkdir(parents=True)
    environment = private_cluster_environment(home)
    plain = [f"{environment['SPARK_HOME']}/bin/spark-submit"]
    command = [sys.executable, "-m", "sparkflame", "submit"] if profiled else plain
    command += ["--master", master, "--conf=spark.ui.enabled=false"]
    command += [f"--conf={key}={value}" for key, value in conf.items()]
    command += map(str, arguments)
    result = subprocess.run(command, cwd=home, env=environment, capture_output=True, text=True)
    if result.returncode:
        raise SystemExit(result.stdout[-3000:] + result.stderr[-3000:])
    lines = [line for line in result.stdout.splitlines() if line.startswith("{")]
    return {key: value for line in lines for key, value in json.loads(line).items()}


def async_profiler_converter() -> list[str]:
    """Fetched as the tests fetch their libraries."""
    sys.path.append(str(JOBS.parents[1] / "tests"))
    from support.java import JAVA, resolve

    (jar,) = resolve("tools.profiler:jfr-converter:4.5").glob("jfr-converter*.jar")
    return [JAVA, "-Xmx12g", "-jar", str(jar)]


def async_profiler_library(home: Path) -> str:
    platform = "linux-arm64" if os.uname().machine == "aarch64" else "linux-x64"
    with zipfile.ZipFile(async_profiler.fetch() or "") as jar:
        return jar.extract(f"{platform}/libasyncProfiler.so", home)


def print_table(headings: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    """As Markdown, ready for docs/benchmarks.md."""
    for row in [headings, ["---"] * len(headings), *rows]:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
    print()
