"""Finds the PySpark of a cluster that did not install it with pip."""

import os
import sys
from importlib.util import find_spec
from pathlib import Path

from sparkflame.errors import SparkflameError


def require_pyspark() -> Path:
    """Makes it importable, as spark-submit does, and returns the package's folder."""
    home = os.environ.get("SPARK_HOME")
    if home and find_spec("pyspark") is None:
        python = Path(home, "python")
        sys.path += map(str, [python, *python.glob("lib/*.zip")])
    spec = find_spec("pyspark")
    if spec is None or spec.origin is None:
        raise SparkflameError("found no Spark: install pyspark, or set SPARK_HOME")
    return Path(spec.origin).parent
