"""Profiles a block of a running session."""

from __future__ import annotations

import os
import weakref
from contextlib import suppress
from typing import Any, Protocol

from sparkflame.errors import SparkflameError, first_line, warn
from sparkflame.model import Profile
from sparkflame.renderers.folder import write_folder
from sparkflame.spark.script import ScriptSampler
from sparkflame.spark.settings import as_text


class _Cluster(Protocol):
    """Records the cluster's side of a block, from its creation until `stop`."""

    application: str
    settings: dict[str, str]

    def stop(self) -> Profile: ...

    def abandon(self) -> None:
        """Stops without a call to Spark, since the garbage collector may run it inside one."""

    def qualify(self, path: str) -> str: ...


def profile(
    spark: Any = None, output: str | os.PathLike[str] | None = None, **settings: object
) -> Recording:
    """A recording of the session, the active one by default, for a `with` block or `start()`.

    `output` also writes the usual folder there. The other keywords are `spark.sparkflame.*` keys,
    for a session that runs without the plugin.
    """
    if spark is None:
        from pyspark.sql import SparkSession

        spark = SparkSession.getActiveSession()
    if spark is None:
        raise SparkflameError("there is no running Spark session to profile")
    return Recording(spark, None if output is None else os.fspath(output), as_text(settings))


def _abandon(script: ScriptSampler, cluster: _Cluster) -> None:
    cluster.abandon()
    script.stop()


class Recording:
    """Made by `sparkflame.profile`. Once it has stopped, `profile` holds the result."""

    def __init__(self, spark: Any, output: str | None, settings: dict[str, str]) -> None:
        self.folder: str | None = None
        """Where the profile was written, if an output was given."""
        self._spark = spark
        self._output = output
        self._settings = settings
        self._running: tuple[_Cluster, ScriptSampler, weakref.finalize[Any, Any]] | None = None
        self._profile: Profile | None = None

    @property
    def profile(self) -> Profile:
        if self._profile is None:
            state = "is still running; stop it first" if self._running else "has no profile"
            raise SparkflameError(f"this recording {state}")
        return self._profile

    def start(self) -> Recording:
        if self._running:
            raise SparkflameError("this recording is already running")
        cluster: _Cluster
        if type(self._spark).__module__.startswith("pyspark.sql.connect"):
            from sparkflame.spark.connect import ConnectCluster

            cluster = ConnectCluster(self._spark)
        else:
            from sparkflame.spark.classic import ClassicCluster

            cluster = ClassicCluster(self._spark, self._settings)
        try:
            script = ScriptSampler(cluster.application, cluster.settings)
        except BaseException:
            cluster.abandon()
            raise
        forgotten = weakref.finalize(self, _abandon, script, cluster)
        forgotten.atexit = False
        self._running, self._profile = (cluster, script, forgotten), None
        return self

    def stop(self) -> Profile:
        if not self._running:
            return self.profile
        (cluster, script, forgotten), self._running = self._running, None
        # Should the cluster fail to answer, the script's own samples are still kept.
        self._profile = script.stop()
        forgotten.detach()
        self._profile = cluster.stop() + self._profile
        if self._output is not None:
            try:
                output = cluster.qualify(self._output)
                settings = {**cluster.settings, "output": self._output}
                self.folder = write_folder(self._profile, output, cluster.application, settings)
            except SparkflameError as error:
                warn(f"{error}; the profile is still in this recording")
        self._profile.coverage.warn_of_gaps()
        return self._profile

    def __enter__(self) -> Recording:
        return self if self._running else self.start()

    def __exit__(self, kind: object, *_: object) -> None:
        try:
            self.stop()
        except Exception as error:
            # Nothing of the profiler's may fail the block, or hide its own exception.
            with suppress(Warning):
                warn(f"the recording is incomplete: {first_line(error)}")

    def _repr_html_(self) -> str | None:
        return None if self._profile is None else self._profile._repr_html_()

    def __repr__(self) -> str:
        if self._profile is not None:
            return f"Recording, stopped. {self._profile!r}"
        return f"Recording, {'running' if self._running else 'not started'}"
