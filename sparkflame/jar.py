"""The jar that was built with this package, and a JVM to run it."""

from __future__ import annotations

import os
import shutil
from pathlib import Path

from sparkflame.errors import SparkflameError

PLUGIN_CLASS = "io.sparkflame.SparkFlamePlugin"


def jar_path() -> Path:
    path = Path(__file__).resolve().with_name("sparkflame.jar")
    if not path.is_file():
        raise SparkflameError(f"{path} is missing; `pip install` builds it, given a JDK")
    return path


def find_jdk_program(name: str) -> str | None:
    home = os.environ.get("JAVA_HOME")
    return (home and shutil.which(name, path=str(Path(home, "bin")))) or shutil.which(name)


def find_java() -> str:
    java = find_jdk_program("java")
    if not java:
        raise SparkflameError("found no java; put it on PATH, or set JAVA_HOME")
    return java
