"""Compiles the tests' Java programs, and fetches the libraries that some of them need."""

import os
import platform
import runpy
import shutil
import subprocess
import zipfile
from pathlib import Path

from sparkflame.spark.installation import pyspark_home
from support import CACHE, ROOT, TESTS, require

BUILD = runpy.run_path(str(ROOT / "jars-build" / "build.py"))
JAVA = str(Path(BUILD["find_javac"]()).with_name("java"))
SPARK_JARS = pyspark_home() / "jars"


def classpath(*entries):
    return os.pathsep.join(map(str, [*entries, BUILD["JAR"], SPARK_JARS / "*"]))


def compile_jar(package, folder, *libraries, edit=str):
    """Builds tests/java/<package> into a jar in the folder."""
    classes = folder / f"{package}-classes"
    sources = []
    for original in (TESTS / "java" / package).glob("*.java"):
        sources.append(folder / original.name)
        sources[-1].write_text(edit(original.read_text()))
    command = [BUILD["find_javac"](), "--release", "8", "-proc:none", BUILD["LINT"], "-Werror"]
    subprocess.run([*command, "-cp", classpath(*libraries), "-d", classes, *sources], check=True)
    with zipfile.ZipFile(folder / f"{package}.jar", "w") as jar:
        for path in classes.rglob("*.class"):
            jar.write(path, path.relative_to(classes))
    return folder / f"{package}.jar"


def async_profiler_in(folder):
    """Unpacks the jar's own copy for Linux."""
    system = "x64" if platform.machine() == "x86_64" else "arm64"
    with zipfile.ZipFile(BUILD["JAR"]) as jar:
        (name,) = (x for x in jar.namelist() if x.endswith(f"linux-{system}/libasyncProfiler.so"))
        return jar.extract(name, folder)


def version_in_spark(artifact):
    (jar,) = SPARK_JARS.glob(f"{artifact}-[0-9]*.jar")
    return jar.stem[len(artifact) + 1 :]


def resolve(coordinates, with_dependencies=True):
    """A folder with the artifact and its dependencies, fetched by Spark's own Ivy."""
    folder = CACHE / "jars" / coordinates.replace(":", "_")
    if not folder.exists():
        partial = folder.with_name(folder.name + ".partial")
        command = [JAVA, "-cp", SPARK_JARS / "*", "org.apache.ivy.Main", "-warn"]
        command += ["-cache", CACHE / "ivy", "-dependency", *coordinates.split(":")]
        command += [
            "-confs",
            "default" if with_dependencies else "master",
            "-retrieve",
            f"{partial}/[artifact]-[revision](-[classifier]).[ext]",
        ]
        subprocess.run(command, check=True)
        partial.rename(folder)
    return folder


def jdk(version):
    """The home of that JDK, from conda-forge."""
    prefix = CACHE / f"jdk-{version}"
    if not prefix.exists():
        micromamba = require(shutil.which("micromamba"), "micromamba")
        command = [micromamba, "create", "-qy", "-p", prefix, "-c", "conda-forge"]
        subprocess.run([*command, f"openjdk={version}"], check=True)
    return (prefix / "bin" / "java").resolve().parent.parent
