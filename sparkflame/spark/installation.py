"""Finds Spark on this machine."""

from __future__ import annotations

import os
import shutil
import sys
from collections.abc import Iterator, MutableMapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sparkflame.errors import SparkflameError
from sparkflame.pyspark_path import require_pyspark


def pyspark_home() -> Path:
    """The Spark inside the pyspark package, or the one that the package is a part of."""
    package = require_pyspark()
    for home in (package, *list(package.parents)[1:4]):
        if (home / "jars").is_dir():
            return home
    raise SparkflameError("found no Spark: install pyspark, or set SPARK_HOME")


def find_spark_submit(environment: MutableMapping[str, str]) -> Path:
    """The spark-submit that the user would run. Completes the environment for it."""
    if not environment.get("SPARK_HOME"):
        found = shutil.which("spark-submit", path=environment.get("PATH"))
        # The copy that pip puts beside Python only forwards to the package.
        if found and not Path(found).with_name("find_spark_home.py").exists():
            return Path(found)
        environment["SPARK_HOME"] = str(pyspark_home())
        use_own_python(environment)
    home = Path(environment["SPARK_HOME"])
    if not (home / "bin" / "spark-submit").exists():
        raise SparkflameError(f"SPARK_HOME is {home}, which has no bin/spark-submit")
    # A local-cluster cannot start its executors from a pip install without this.
    for core in home.glob("jars/spark-core_*.jar"):
        environment.setdefault("SPARK_SCALA_VERSION", core.name.split("_")[1].split("-")[0])
    return home / "bin" / "spark-submit"


def use_own_python(environment: MutableMapping[str, str]) -> None:
    """As if this virtual environment were active; an absolute path would not hold on a cluster."""
    own = str(Path(sys.executable).parent)
    environment["PATH"] = os.pathsep.join([own, environment.get("PATH", os.defpath)])


@contextmanager
def own_context(master: str, name: str) -> Iterator[Any]:
    """A quiet SparkContext for one of the commands, whose standard output is its result."""
    if not os.environ.get("SPARK_HOME"):
        use_own_python(os.environ)
        os.environ["SPARK_HOME"] = str(pyspark_home())
    find_spark_submit(os.environ)
    require_pyspark()
    from pyspark import SparkConf, SparkContext

    conf = SparkConf().set("spark.log.level", "ERROR").set("spark.ui.enabled", "false")
    try:
        context = SparkContext(master, name, conf=conf)
    except Exception as error:
        cause = " ".join(str(error).splitlines()[:2])
        raise SparkflameError(f"cannot start Spark on {master}: {cause}") from None
    with context:
        yield context


def private_cluster_environment(folder: Path) -> dict[str, str]:
    """For a local-cluster on loopback that ignores the user's Spark and Hadoop configuration.

    Its worker writes below SPARK_HOME, so the folder becomes a home that links to the real one.
    """
    home = folder / "spark-home"
    (home / "conf").mkdir(parents=True)
    for part in ("bin", "jars", "python"):
        (home / part).symlink_to(pyspark_home() / part)
    foreign = ("SPARK_", "PYSPARK_", "HADOOP_", "YARN_")
    environment = {key: value for key, value in os.environ.items() if not key.startswith(foreign)}
    environment.update(
        SPARK_HOME=str(home), SPARK_LOCAL_IP="127.0.0.1", PYSPARK_PYTHON=sys.executable
    )
    find_spark_submit(environment)
    return environment
