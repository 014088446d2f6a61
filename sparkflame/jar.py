"""The jar that was built with this package."""

from pathlib import Path

from sparkflame.errors import SparkflameError

PLUGIN_CLASS = "io.sparkflame.SparkFlamePlugin"


def jar_path() -> Path:
    path = Path(__file__).resolve().with_name("sparkflame.jar")
    if not path.is_file():
        raise SparkflameError(f"{path} is missing; `pip install` builds it, given a JDK")
    return path
