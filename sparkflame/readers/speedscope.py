"""Reads speedscope's JSON, with profiles of samples or of events."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from sparkflame.model.terms import BARE, METRICS, TIME
from sparkflame.readers.sink import NO_STACK, USUAL_INTERVAL, Sink, thread_labels

_MICROS = {"nanoseconds": 1e-3, "microseconds": 1, "milliseconds": 1e3, "seconds": 1e6}
_PY_SPYS = re.compile(r'(?:Process \d+ )?Thread \w+(?: "(.*)")?')
_AUSTINS = re.compile(r"(CPU time|Wall time|Memory \w+) profile for (.*)")
_AUSTINS_METRICS = {"CPU time": "cpu", "Wall time": "wall", "Memory allocation": "alloc"}

# py-spy's names for processes and threads, and pyinstrument's for a function's own time.
_NO_FUNCTION = re.compile(r'process \d+:".*|thread \(\w+\).*|\[self\]', re.DOTALL)


def read(document: Any, sink: Sink) -> str:
    names = map(_name, document["shared"]["frames"])
    is_raw = sink.options.raw
    frames = {n: x if is_raw or not _NO_FUNCTION.fullmatch(x) else "" for n, x in enumerate(names)}
    for profile in document["profiles"]:
        metric, thread = _subject(profile, document)
        if metric is None:
            sink.left_out["profiles of memory that was freed"] += 1
            continue
        is_sampled = "events" not in profile
        # Unless all weigh the same, an entry may be the sum of any number of samples.
        is_counted = is_sampled and len(set(profile["weights"])) == 1 and not _is_ours(document)
        if not (is_counted or metric == BARE):
            sink.mark_uncounted()
        for numbers, weight in _samples(profile) if is_sampled else _spans(profile):
            value = float(weight) * _MICROS.get(profile["unit"], 1)
            count = value if metric == BARE else 1 if is_counted else value / USUAL_INTERVAL
            stack = sink.id_of(sink.names(map(frames.__getitem__, numbers)) or NO_STACK)
            sink.add(stack, metric, value, count, thread_labels(thread))
    return "samples"


def _is_ours(document: Any) -> bool:
    return bool(document.get("exporter") == "sparkflame")


def _subject(profile: Any, document: Any) -> tuple[str | None, str]:
    """Its metric and its thread. The format has neither, so each tool puts them in the name."""
    name, unit = str(profile.get("name") or "").replace("\xa0", " "), profile["unit"]
    if _is_ours(document) and name in METRICS:
        return name, ""
    if austins := _AUSTINS.fullmatch(name):
        return _AUSTINS_METRICS.get(austins[1]), austins[2]
    metric = TIME if unit in _MICROS else "alloc" if unit == "bytes" else BARE
    if py_spys := _PY_SPYS.fullmatch(name):
        return metric, py_spys[1] or ""
    return metric, name if len(document["profiles"]) > 1 else ""


def _name(frame: Any) -> str:
    """As py-spy names it in a folded file."""
    name, file, line = str(frame["name"]), frame.get("file"), frame.get("line")
    if not file or name.endswith(")"):
        return name
    return f"{name} ({file}:{line})" if line else f"{name} ({file})"


def _samples(profile: Any) -> Iterator[tuple[list[int], float]]:
    if len(profile["samples"]) != len(profile["weights"]):
        raise ValueError("its samples and weights differ in number")
    return zip(profile["samples"], profile["weights"])


def _spans(profile: Any) -> Iterator[tuple[list[int], float]]:
    stack: list[int] = []
    since = 0
    for event in profile["events"]:
        if stack and event["at"] != since:
            yield stack, event["at"] - since
        since = event["at"]
        if event["type"] == "O":
            stack.append(event["frame"])
        elif not stack or stack.pop() != event["frame"]:
            raise ValueError("it closes a frame that is not the open one")
    if stack:
        yield stack, profile["endValue"] - since
