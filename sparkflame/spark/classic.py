"""Records a session whose JVM py4j can reach, with the plugin or by attaching."""

from __future__ import annotations

import io
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any, Callable

from py4j.java_gateway import get_field

from sparkflame.errors import SparkflameError, warn
from sparkflame.model import Profile, ProfileBuilder
from sparkflame.readers.segment import read_segment
from sparkflame.spark.class_path import any_loader
from sparkflame.spark.script import follow_lines

_RECORDING = "io.sparkflame.attach.Recording"


class ClassicCluster:
    def __init__(self, spark: Any, settings: dict[str, str]) -> None:
        context = getattr(spark, "sparkContext", spark)
        if getattr(context, "_jsc", None) is None:
            raise SparkflameError("only a running SparkSession or SparkContext can be profiled")
        self.application: str = context.applicationId
        self._jvm = context._jvm
        self._hadoop = context._jsc.hadoopConfiguration()
        loader = any_loader(context._gateway)
        self._recording = loader.loadClass(_RECORDING).newInstance()
        self._lease = ""
        self._stop_following: Callable[[], None] = lambda: None
        try:
            with (
                suppress(OSError),
                tempfile.NamedTemporaryFile(prefix="sparkflame-", delete=False) as lease,
            ):
                self._lease = lease.name
            self._recording.start(context._jsc.sc(), settings, self._lease)
            self.settings = self._settings_in_force(settings)
            if self.settings.get("python", "").lower() != "false":
                self._stop_following = follow_lines()
        except BaseException:
            # After Ctrl-C the JVM still completes the start, and nobody else would stop it.
            self.abandon()
            raise

    def _settings_in_force(self, settings: dict[str, str]) -> dict[str, str]:
        in_force = self._recording.settings()
        effective = dict(get_field(in_force, "effective"))
        problems = list(get_field(in_force, "problems"))
        for problem in problems:
            warn(problem)
        for key, value in settings.items():
            if effective.get(key) != value and not any(f".{key}" in each for each in problems):
                warn(
                    f"{key}={value} is ignored: this session is already sampled with other settings"
                )
        return effective

    def stop(self) -> Profile:
        builder = ProfileBuilder()
        try:
            read_segment(io.BytesIO(self._recording.stop()), "the recording", builder)
        finally:
            self.abandon()
        return builder.build()

    def abandon(self) -> None:
        """The JVM stops the recording when it finds this file gone."""
        self._stop_following()
        if self._lease:
            Path(self._lease).unlink(missing_ok=True)

    def qualify(self, path: str) -> str:
        """As for the plugin, a path with no scheme is on the session's default file system."""
        if ":/" in path or self._hadoop.get("fs.defaultFS", "file:").startswith("file:"):
            return path
        hadoop = self._jvm.org.apache.hadoop.fs
        return str(hadoop.FileSystem.get(self._hadoop).makeQualified(hadoop.Path(path)).toString())
