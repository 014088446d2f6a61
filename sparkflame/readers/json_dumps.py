"""Reads thread dumps in JSON: those of Spark's REST API, and of `jcmd Thread.dump_to_file`."""

from __future__ import annotations

from typing import Any

from sparkflame.readers.sink import Sink
from sparkflame.readers.threads import EXPECTED, add_thread, moment_in, only_carries


def read_rest(document: Any, sink: Sink) -> str:
    """Takes the answer of `executors/<id>/threads`, or of a task's thread dump."""
    for thread in document if isinstance(document, list) else [document]:
        trace = thread["stackTrace"]
        frames = trace["elems"] if isinstance(trace, dict) else trace
        # Spark 2 gives one text.
        frames = frames.splitlines() if isinstance(frames, str) else frames
        add_thread(sink, str(thread["threadName"] or ""), str(thread["threadState"]), frames)
    return EXPECTED


def read_jcmd(document: Any, sink: Sink) -> str:
    dump = document["threadDump"]
    time = moment_in(dump.get("time", "")) or 0
    for container in dump["threadContainers"]:
        for thread in container["threads"]:
            frames = list(thread["stack"])
            if not only_carries(sink, frames):
                add_thread(
                    sink, str(thread["name"] or ""), str(thread.get("state", "")), frames, time
                )
    return EXPECTED
