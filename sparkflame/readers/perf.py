"""Reads the output of `perf script`."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from sparkflame.model.terms import BARE
from sparkflame.readers.limits import check_depth
from sparkflame.readers.sink import Sink, thread_labels

# A thread's name may hold spaces, digits and brackets, so the fields after it decide where it ends.
_HEADER = re.compile(
    r"\s*(?P<thread>\S.{0,63}?) +-?\d+(/-?\d+)? +(\[\d+\] +)?(\d+\.\d+: +)?"
    r"((?P<period>\d+) +)?(?P<event>[a-zA-Z][\w./=,-]*(:[a-zA-Z]\w*)?):(\s+(?P<rest>.*))?$"
)
_FRAME = re.compile(r"\s*[0-9a-f]+ (?P<symbol>.*) \((?P<library>[^(]*)(\(deleted\))?\)\s*$")
_JIT_SIGNATURE = re.compile(r"(?:\S+ )?([\w$./+<>]+\.[\w$<>]+)\(.*\)")
_JIT_AGENT = re.compile(r"L?([\w$./]+)(?:;\.|;?:+\.?)([\w$<>]+).*")
_CLOCKS = ("cpu-clock", "task-clock")
_LONGEST_LINE = 4000


def recognises(head: str) -> bool:
    lines = [line for line in head.splitlines() if line.strip() and not line.startswith("#")][:20]
    for line, following in zip(lines, [*lines[1:], ""]):
        header = _HEADER.match(line[:_LONGEST_LINE])
        if header and _FRAME.match((header["rest"] or following)[:_LONGEST_LINE]):
            return True
    return False


@lru_cache(maxsize=100_000)
def _names(symbol: str, library: str, raw: bool) -> tuple[str, ...]:
    """Callers first: `->` joins a compiled method to those that were inlined into it."""
    if raw:
        return (symbol,)
    if symbol == "[unknown]":
        return (symbol if library == symbol else f"[{library.rpartition('/')[2].strip('[]')}]",)
    if "kernel" in library or "vmlinu" in library:
        return (f"{symbol}_[k]",)
    if not library.endswith(".map"):
        return (symbol,)
    if compiled := _JIT_SIGNATURE.fullmatch(symbol):
        return (compiled[1],)
    methods = [(_JIT_AGENT.fullmatch(part), part) for part in symbol.split("->")]
    return tuple(f"{match[1]}.{match[2]}" if match else part for match, part in methods)


def _samples(lines: Iterable[str], sink: Sink) -> Iterator[tuple[re.Match[str], list[str]]]:
    header = None
    frames: list[str] = []
    for number, line in enumerate(lines, 1):
        if not line.strip() or line.startswith("#"):
            continue
        if len(line) > _LONGEST_LINE * 16:
            sink.skip(number)
            continue
        started = None if line[0] == "\t" else _HEADER.match(line.rstrip())
        if started:
            if header:
                yield header, frames
            header, frames = started, []
        frame = _FRAME.match(started["rest"] or "" if started else line)
        if frame and header:
            symbol = re.sub(r"\+0x[0-9a-f]+$", "", frame["symbol"])
            frames += reversed(_names(symbol, frame["library"], sink.options.raw))
            check_depth(len(frames))
        elif not started:
            sink.skip(number)
    if header:
        yield header, frames


def read(lines: Iterable[str], sink: Sink) -> str:
    """A clock's period is CPU time; other events are counted. Only the first event is read."""
    chosen = None
    for header, frames in _samples(lines, sink):
        event = header["event"]
        chosen = chosen or event
        if event != chosen:
            sink.left_out[f"samples of {event}, since the first event is {chosen}"] += 1
            continue
        stack = sink.stack(reversed(frames or ["[unknown]"]))
        labels = thread_labels(header["thread"])
        if header["period"] and event.startswith(_CLOCKS):
            sink.add(stack, "cpu", float(header["period"][:20]) / 1000, labels=labels)
        else:
            sink.add(stack, BARE, 1, labels=labels)
    return "perf sample"
