"""Samples the script that `sparkflame submit` runs, from its start until Spark stops."""

from __future__ import annotations

import sys
import threading
from contextlib import suppress
from typing import Any, Callable

from .channel import Channel
from .driver import listen
from .patches import Patches
from .report import Report
from .script_lines import follow


class ScriptSampling:
    """Also an import hook that finds nothing: it only waits for PySpark to be imported."""

    def __init__(self, channel: Channel, interval: float, budget: float, with_memory: bool) -> None:
        self._channel = channel
        self._with_memory = with_memory
        self._pace = interval, budget
        self._stop: Callable[[], None] | None = None
        self._stop_following: Callable[[], None] | None = None
        self._follows_spark = False

    def start(self) -> None:
        self._resume()
        sys.meta_path.insert(0, self)

    def find_spec(self, *_: object, **_options: object) -> None:
        context = getattr(sys.modules.get("pyspark"), "__dict__", {}).get("SparkContext")
        if context is not None and not self._follows_spark:
            self._follows_spark = True
            with suppress(AttributeError):
                patches = Patches()
                patches.wrap(context, "_do_init", self._start_context)
                patches.wrap(context, "stop", self._stop_context)

    def _start_context(
        self, original: Callable[..., None], *arguments: Any, **options: Any
    ) -> None:
        self._stop_following = self._stop_following or follow()
        if threading.current_thread() is threading.main_thread():
            with suppress(Exception):
                self._resume()
        original(*arguments, **options)

    def _stop_context(self, original: Callable[..., None], *arguments: Any, **options: Any) -> None:
        """The last report goes first, since the JVM writes the profile as it stops."""
        stop, self._stop = self._stop, None
        if stop:
            with suppress(Exception):
                stop()
        if self in sys.meta_path:
            sys.meta_path.remove(self)
        original(*arguments, **options)

    def _resume(self) -> None:
        self._stop = self._stop or listen(self._send, *self._pace, self._channel, self._with_memory)

    def _send(self, report: Report) -> None:
        if report.entries:
            self._channel.send(report, "driver", 0)
