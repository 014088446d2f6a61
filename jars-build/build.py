"""Builds sparkflame/sparkflame.jar with javac alone, against the jars inside pyspark.

Run it after changing anything that the jar holds. `pip install` runs it as a build hook.
"""

from __future__ import annotations

import hashlib
import importlib.util
import io
import os
import re
import runpy
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PACKAGE = ROOT / "sparkflame"
JAR = PACKAGE / "sparkflame.jar"

# These modules need only the standard library, so they work before the package is installed.
sys.path.insert(0, str(ROOT))
from sparkflame.jar import find_jdk_program  # noqa: E402
from sparkflame.spark import async_profiler  # noqa: E402

ASYNC_PROFILER_SHA256 = "a5d3d9f4582c2033fa9db518046e73ef97219801f3e7542b82e3e09261ebe493"

OLDEST_JDK = 17

# Spark's jars name optional libraries that they lack, and new JDKs frown at release 8.
LINT = "-Xlint:all,-path,-options,-classfile"

MANIFEST = """Manifest-Version: 1.0
Implementation-Title: sparkflame
Premain-Class: io.sparkflame.agent.Agent
Agent-Class: io.sparkflame.agent.Agent
"""


# Any Python may be tried, however old, and its exit status says that it will not do.
ANALYSIS_MAIN = """try:
    from sparkflame.job_findings import main
except Exception:
    raise SystemExit(3)
main()
"""
ANALYSIS = ["*.py", "analysis/**/*.py", "files/*.py", "model/*.py", "readers/*.py", "rules/*"]

HISTORY_PLUGINS = "META-INF/services/org.apache.spark.status.AppHistoryServerPlugin"


def find_javac() -> str:
    javac = find_jdk_program("javac")
    advice = f"Install a JDK {OLDEST_JDK} or newer, and put it on PATH or in JAVA_HOME."
    if not javac:
        raise SystemExit(f"sparkflame needs a JDK to build its jar, and found no javac. {advice}")
    answer = subprocess.run([javac, "-version"], capture_output=True, text=True, check=False)
    version = re.search(r"javac (\d+)", answer.stdout + answer.stderr)
    if not version or int(version[1]) < OLDEST_JDK:
        said = (answer.stdout + answer.stderr).strip()
        raise SystemExit(f"sparkflame cannot build its jar with {javac} ({said}). {advice}")
    return javac


def spark_classpath() -> str:
    spec = importlib.util.find_spec("pyspark")
    if spec is None or spec.origin is None:
        raise SystemExit("Building the jar needs pyspark 4 or newer in this Python environment.")
    return str(Path(spec.origin).parent / "jars" / "*")


def resources() -> Iterator[tuple[str, bytes]]:
    """The files that the jar shares with the Python package."""
    for rules in ("frame-names.tsv", "plan-words.txt", "shared.tsv"):
        yield f"io/sparkflame/rules/{rules}", (PACKAGE / "rules" / rules).read_bytes()
    viewer = runpy.run_path(str(PACKAGE / "viewer" / "__init__.py"))
    pages = {"report.html": "offline_page", "live.html": "live_page", "viewer.js": "script"}
    for name, maker in pages.items():
        yield f"io/sparkflame/viewer/{name}", viewer[maker]().encode()
    # Under another name, so that it cannot hide an installed sparkflame.
    for path in sorted([*PACKAGE.glob("worker/*.py"), *PACKAGE.glob("worker/*.tsv")]):
        folder = "python" if path.name == "sitecustomize.py" else "python/_sparkflame"
        yield f"{folder}/{path.name}", path.read_bytes()
    analysis = {
        path.relative_to(ROOT).as_posix(): path.read_bytes()
        for pattern in ANALYSIS
        for path in sorted(PACKAGE.glob(pattern))
    }
    yield "io/sparkflame/analysis.zip", zipped({"__main__.py": ANALYSIS_MAIN.encode(), **analysis})
    yield HISTORY_PLUGINS, b"io.sparkflame.history.HistoryPlugin\n"


def zipped(entries: dict[str, bytes]) -> bytes:
    """With no dates, so that the same sources give the same bytes."""
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        for name, content in entries.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = 0o644 << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return out.getvalue()


def packed_async_profiler() -> Iterator[tuple[str, bytes]]:
    """Its classes and libraries, in a folder where a job's class loaders do not find them."""
    jar = async_profiler.fetch(os.environ.get("SPARKFLAME_IVY_SETTINGS", ""))
    if jar is None or hashlib.sha256(jar.read_bytes()).hexdigest() != ASYNC_PROFILER_SHA256:
        cause = "it could not be fetched" if jar is None else f"{jar} has the wrong checksum"
        print(f"Building without async-profiler, as {cause}; jobs will use jmx.", file=sys.stderr)
        return
    folder = "io/sparkflame/async-profiler"
    with zipfile.ZipFile(jar) as whole:
        for name in whole.namelist():
            if not name.endswith("/"):
                yield f"{folder}/{name}", whole.read(name)
    notice = f"{':'.join(async_profiler.COORDINATES)}, by the async-profiler authors.\n\n"
    # It has the same licence as sparkflame.
    yield f"{folder}/LICENSE", notice.encode() + (ROOT / "LICENSE").read_bytes()


def build(*, strict: bool = False) -> Path:
    """Strict builds fail on warnings; users' builds must survive a JDK that finds new ones."""
    command = [find_javac(), "--release", "8", "-encoding", "UTF-8", "-proc:none"]
    command += [LINT, "-Werror"] if strict else ["-nowarn"]
    sources = sorted(str(path) for path in (ROOT / "jars-build" / "src").rglob("*.java"))
    with tempfile.TemporaryDirectory() as classes:
        command += ["-cp", spark_classpath(), "-d", classes, *sources]
        if subprocess.run(command, check=False).returncode:
            raise SystemExit("javac could not build sparkflame's jar; its errors are above.")
        entries = {"META-INF/MANIFEST.MF": MANIFEST.encode()}
        for path in sorted(Path(classes).rglob("*.class")):
            entries[path.relative_to(classes).as_posix()] = path.read_bytes()
    entries.update(resources())
    entries.update(packed_async_profiler())
    # A JVM that has the old jar open must not see it change.
    partial = JAR.with_suffix(".partial")
    partial.write_bytes(zipped(entries))
    return partial.replace(JAR)


if __name__ == "__main__":
    print(build(strict=True))
