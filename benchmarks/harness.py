"""What the benchmarks share: running a Spark job, building Java, and stating results."""

from __future__ import annotations

import json
import math
import os
import statistics
import subprocess
import sys
import zipfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from sparkflame import Profile
from sparkflame.jar import find_java, jar_path
from sparkflame.spark import async_profiler
from sparkflame.spark.installation import private_cluster_environment, pyspark_home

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
    library = f"{platform}/libasyncProfiler.so"
    # Writing it again would crash a JVM that has it loaded.
    if not (home / library).exists():
        with zipfile.ZipFile(async_profiler.fetch() or "") as jar:
            jar.extract(library, home)
    return str(home / library)


def class_path(classes: Path) -> str:
    return os.pathsep.join(map(str, [classes, jar_path(), pyspark_home() / "jars" / "*"]))


def compile_java(classes: Path, *packages: str) -> None:
    root = JOBS.with_name("java")
    sources = [path for package in packages for path in (root / package).rglob("*.java")]
    javac = [Path(find_java()).with_name("javac"), "-proc:none", "-cp", class_path(classes)]
    subprocess.run([*javac, "-d", classes, *sources], check=True)


def sample_rate(profile: Profile) -> str:
    """Samples for a second of task time."""
    return f"{profile.visible().columns['count'].sum() / profile.total * 1000:.0f}"


def margin(values: Sequence[float]) -> float:
    """Half of the mean's 95% interval. The series for Student's t holds from five values up."""
    freedom = len(values) - 1
    t = 1.96 + 2.372 / freedom + 2.823 / freedom**2 + 2.556 / freedom**3
    return t * statistics.stdev(values) / math.sqrt(len(values))


def change(log_ratios: Sequence[float]) -> str:
    ratio = math.exp(statistics.mean(log_ratios))
    return f"{ratio - 1:+.1%} ± {100 * ratio * margin(log_ratios):.1f}"


def print_table(headings: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    """As Markdown, ready for docs/benchmarks.md."""
    for row in [headings, ["---"] * len(headings), *rows]:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
    print()
