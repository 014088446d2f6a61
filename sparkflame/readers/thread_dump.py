"""Reads thread dumps: jstack's and jcmd's, also within a log, and those of Spark's REST API."""

from __future__ import annotations

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime
from typing import Any

from sparkflame.model.terms import BARE
from sparkflame.readers.sink import Sink, thread_labels

# A log may put a prefix before every line. A deadlock report repeats stacks under bare names.
_THREAD = re.compile(r'"(.*)" (?=.*\b(?:tid|nid|prio|Id)=)')
_STATE = re.compile(r"java\.lang\.Thread\.State: (\w+)|\bId=\d+ (\w+)")
_FRAME = re.compile(r"(?:^|\s|#011)at ([^\s(]+)\(")
_WITHIN_STACK = re.compile(r"(^|\s)(- |(Carrying|Mounted) virtual thread|\.\.\.)")
_TIME = re.compile(r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d(?=\s*$)")
_LOADER_AND_MODULE = re.compile(r"^[\w.@+-]*//|^([\w.-]+/)?[\w.]+(@[^/]*)?/(?=[a-zA-Z_]\w*\.)")
_STATES = {"RUNNABLE": "running", "BLOCKED": "blocked"}

_EXPECTED = "thread with a stack"


def begins_with(line: str) -> bool:
    return "Full thread dump" in line or (
        '"' in line and " nid=" in line and bool(_THREAD.search(line[:2000]))
    )


def _add(sink: Sink, thread: str, state: str, frames: list[str], time: float = 0) -> None:
    if frames:
        names = (_LOADER_AND_MODULE.sub("", frame) for frame in reversed(frames))
        labels = thread_labels(thread, _STATES.get(state, "waiting") if state else None)
        sink.add(sink.stack(names), BARE, 1, labels=labels, time=time)
    else:
        sink.left_out["threads with no Java frames"] += 1


def read(lines: Iterable[str], sink: Sink) -> str:
    """Each thread with a stack is one sample, whatever its state."""
    thread: str | None = None
    state = ""
    frames: list[str] = []
    time = 0.0
    for line in lines:
        line = line[:2000]
        frame = _FRAME.search(line)
        header = None if frame else _THREAD.search(line)
        found_state = None if frame else _STATE.search(line)
        if frame and thread is not None:
            frames.append(frame[1])
        elif header or not (found_state or _WITHIN_STACK.search(line)):
            # Any other line ends the stack, so that a logged exception is not taken for one.
            if thread is not None:
                _add(sink, thread, state, frames, time)
            thread, state, frames = header[1] if header else None, "", []
            if stamp := _TIME.search(line):
                with suppress(ValueError, OverflowError):
                    time = datetime.fromisoformat(stamp[0]).timestamp() * 1e6
        if found_state:
            state = found_state[1] or found_state[2]
    if thread is not None:
        _add(sink, thread, state, frames, time)
    return _EXPECTED


def read_rest(document: Any, sink: Sink) -> str:
    """Takes the answer of `executors/<id>/threads`, or of a task's thread dump."""
    for thread in document if isinstance(document, list) else [document]:
        trace = thread["stackTrace"]
        elements = trace["elems"] if isinstance(trace, dict) else trace
        frames = [element.strip().partition("(")[0] for element in elements]
        _add(sink, str(thread["threadName"]), str(thread["threadState"]), frames)
    return _EXPECTED
