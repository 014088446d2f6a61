"""Hadoop's file systems, through the Hadoop client inside Spark."""

from __future__ import annotations

import subprocess
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import cache
from pathlib import Path
from typing import Any, BinaryIO

from py4j.protocol import Py4JJavaError
from pyspark import SparkContext
from pyspark.java_gateway import launch_gateway

from sparkflame.errors import SparkflameError
from sparkflame.files.base import File, staged


@cache
def _own_jvm() -> tuple[Any, Any]:
    """Starts as spark-submit does, and so reads the same Spark and Hadoop configuration."""
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    try:
        gateway = launch_gateway(popen_kwargs=quiet)
    except Exception as error:
        raise SparkflameError(
            f"Hadoop paths need Spark's JVM, which did not start ({error});"
            " check JAVA_HOME and SPARK_HOME"
        ) from None
    spark = gateway.jvm.org.apache.spark
    configuration = spark.deploy.SparkHadoopUtil.get().newConfiguration(spark.SparkConf())
    # By default, Hadoop tries a silent host for a quarter of an hour.
    configuration.setInt("ipc.client.connect.max.retries.on.timeouts", 1)
    return gateway, configuration


@contextmanager
def _as_os_errors() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        # An active SQL session turns some Java errors into its own kinds.
        if not isinstance(error, Py4JJavaError) and not type(error).__module__.startswith(
            "pyspark"
        ):
            raise
        text = str(error.java_exception.toString() if isinstance(error, Py4JJavaError) else error)
        kind = FileNotFoundError if "FileNotFoundException" in text else OSError
        raise kind(text.splitlines()[0].split(": ", 1)[-1]) from None


class HadoopFiles:
    """Uses the running Spark context's JVM and configuration if there is one."""

    def __init__(self) -> None:
        context: Any = SparkContext._active_spark_context
        if context is None:
            self._gateway, self._configuration = _own_jvm()
        else:
            self._gateway, self._configuration = (
                context._gateway,
                context._jsc.hadoopConfiguration(),
            )
        self._hadoop = self._gateway.jvm.org.apache.hadoop.fs

    def _resolve(self, path: str) -> tuple[Any, Any]:
        hadoop_path = self._hadoop.Path(path)
        return hadoop_path.getFileSystem(self._configuration), hadoop_path

    def canonical(self, path: str) -> str:
        with _as_os_errors():
            system, hadoop_path = self._resolve(path)
            return str(system.makeQualified(hadoop_path).toString())

    def match(self, pattern: str) -> list[str]:
        with _as_os_errors():
            system, path = self._resolve(pattern)
            found = [system.getFileStatus(path)] if system.exists(path) else system.globStatus(path)
            return sorted(status.getPath().toString() for status in found or [])

    def walk(self, path: str) -> list[File]:
        with _as_os_errors():
            system, root = self._resolve(path)
            listing = system.listFiles(root, True)
            found = []
            while listing.hasNext():
                status = listing.next()
                found.append(File(status.getPath().toString(), status.getLen()))
            return sorted(found)

    @contextmanager
    def open(self, path: str) -> Iterator[BinaryIO]:
        # A copy on disk is many times faster than bytes through py4j.
        with tempfile.TemporaryDirectory(prefix="sparkflame-") as folder:
            copy = Path(folder, "copy")
            with _as_os_errors():
                system, source = self._resolve(path)
                system.copyToLocalFile(False, source, self._hadoop.Path(f"file:{copy}"), True)
            with copy.open("rb") as stream:
                yield stream

    def replacing(self, path: str) -> AbstractContextManager[BinaryIO]:
        return staged(lambda local: self._publish(local, path))

    @_as_os_errors()
    def _publish(self, local: str, path: str) -> None:
        system, target = self._resolve(path)
        partial = self._hadoop.Path(target.getParent(), f".{uuid.uuid4().hex}.tmp")
        rename = getattr(self._hadoop, "Options$Rename")
        overwrite = self._gateway.new_array(rename, 1)
        overwrite[0] = rename.OVERWRITE
        try:
            system.copyFromLocalFile(self._hadoop.Path(f"file:{local}"), partial)
            self._hadoop.FileUtil.rename(system, partial, target, overwrite)
        finally:
            system.delete(partial, False)
