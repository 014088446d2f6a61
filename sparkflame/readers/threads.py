"""What the readers of thread dumps share. Each thread with a stack is one sample."""

from __future__ import annotations

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime, timezone

from sparkflame.model.terms import BARE
from sparkflame.readers.sink import LabelPairs, Sink, thread_labels

EXPECTED = "thread with a stack"

_LOADER_AND_MODULE = re.compile(r"^[\w.@+-]*//|^([\w.-]+/)?[\w.]+(@[^/]*)?/(?=[a-zA-Z_]\w*\.)")
_STATES = {"RUNNABLE": "running", "R": "running", "BLOCKED": "blocked", "B": "blocked"}
_MOMENT = re.compile(r"(\d{4})[-/](\d\d)[-/](\d\d)(?: at | |T)(\d\d):(\d\d):(\d\d)[\d.:]*(Z?)\s*$")
_CARRIES = "jdk.internal.vm.Continuation.run"


def moment_in(text: str) -> float | None:
    """The time that ends the text, in microseconds; it is local unless it ends in Z."""
    found = _MOMENT.search(text[-50:])
    if found:
        with suppress(ValueError, OverflowError, OSError):
            year, month, day, hour, minute, second = map(int, found.groups()[:6])
            zone = timezone.utc if found[7] else None
            return datetime(year, month, day, hour, minute, second, tzinfo=zone).timestamp() * 1e6
    return None


def add_thread(
    sink: Sink,
    name: str,
    state: str,
    frames: Sequence[str],
    time: float = 0,
    count: float = 1,
    more: LabelPairs = (),
) -> None:
    """Takes frames as Java prints them, the leaf first."""
    names = [_LOADER_AND_MODULE.sub("", frame.partition("(")[0].strip()) for frame in frames]
    if any(names):
        labels = thread_labels(name, _STATES.get(state, "waiting") if state else None)
        sink.add(sink.stack(reversed(names)), BARE, count, count, (*labels, *more), time)
    else:
        sink.left_out["threads with no Java frames"] += round(count)


def only_carries(sink: Sink, frames: Sequence[str]) -> bool:
    """For dumps that list virtual threads too, where a carrier would count its thread twice."""
    is_carrier = bool(frames) and frames[0].partition("(")[0].endswith(_CARRIES)
    if is_carrier:
        sink.left_out["carriers of virtual threads, which count themselves"] += 1
    return is_carrier
