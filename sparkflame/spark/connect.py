"""Records a Spark Connect session, by tagging its work and reading the server's profile."""

from __future__ import annotations

import time
import uuid
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from sparkflame import files
from sparkflame.errors import SparkflameError
from sparkflame.jar import PLUGIN_CLASS
from sparkflame.model import Profile, ProfileBuilder
from sparkflame.readers.segment import DamagedSegment, read_segment
from sparkflame.readers.store import count_absent, folder_of, newer_segments
from sparkflame.spark.settings import PREFIX

_PATIENCE_SECONDS = 30

_SERVER_NEEDS = (
    "a Spark Connect session can be profiled only if its server was started with"
    f" `--jars sparkflame.jar --conf spark.plugins={PLUGIN_CLASS}"
    f" --conf {PREFIX}output=PATH`, where PATH is storage that this client can read"
)


class ConnectCluster:
    def __init__(self, spark: Any) -> None:
        self._spark = spark
        folder = spark.conf.get(PREFIX + "internal.folder", None)
        if folder is None:
            raise SparkflameError(f"{_SERVER_NEEDS}; this server is not writing a profile")
        self._folder: str = folder
        self.application: str = folder.rsplit("/", 1)[-1]
        keys = ("interval", "budget", "window", "python")
        given = {key: spark.conf.get(PREFIX + key, None) for key in keys}
        self.settings = {key: value for key, value in given.items() if value is not None}
        self._earlier = self._segments()  # Fails now if they cannot be read.
        self._path = files.file_system(folder).canonical(folder)
        self._id = uuid.uuid4().hex[:12]
        spark.addTag(f"sparkflame-{self._id}")

    def _segments(self) -> set[str]:
        system = files.file_system(self._folder)
        try:
            found = [file for path in system.match(self._folder) for file in system.walk(path)]
            cause = "it does not exist here"
        except OSError as error:
            found, cause = [], str(error)
        if not found:
            raise SparkflameError(f"{_SERVER_NEEDS}; it cannot read {self._folder} ({cause})")
        return {file.path for file in found if folder_of(file.path)}

    def stop(self) -> Profile:
        self.abandon()
        is_complete = self._await_mark()
        newer = newer_segments(self._path, self._earlier)
        server = _read(newer)
        if absent := count_absent(self._earlier, newer):
            server.coverage.notes.append(
                f"{self._folder} lacks {absent} of the segments that were written during the block"
                " (expired, or deleted)"
            )
        # The coverage is that of all the server's sessions, for as long as the block ran.
        builder = ProfileBuilder()
        builder.add_profile(server.build().filter(tags=f"sparkflame-{self._id}"))
        if not is_complete:
            builder.coverage.notes.append("the server did not store the block's last data in time")
        return builder.build()

    def abandon(self) -> None:
        # Tags belong to a thread, and another one has none to remove.
        with suppress(KeyError):
            self._spark.removeTag(f"sparkflame-{self._id}")

    def _await_mark(self) -> bool:
        """A query with this tag makes the server store all it has, and then the tag itself."""
        mark = f"sparkflame-end-{self._id}"
        seen = self._segments()
        self._spark.addTag(mark)
        try:
            self._spark.range(0).collect()  # A query with no task, which needs no free slot.
        finally:
            self._spark.removeTag(mark)
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while time.monotonic() < deadline:
            time.sleep(0.2)
            news = self._segments() - seen
            if mark in _read(news).coverage.marks:
                return True
            seen |= news
        return False

    def qualify(self, path: str) -> str:
        return path


def _read(segments: Iterable[str]) -> ProfileBuilder:
    builder = ProfileBuilder()
    for path in segments:
        try:
            with files.file_system(path).open(path) as stream:
                read_segment(stream, path, builder)
        except (OSError, DamagedSegment) as error:
            builder.coverage.notes.append(f"skipped a segment of the server's: {error}")
    return builder
