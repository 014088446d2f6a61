"""Reads the output of `perf script`, with any choice of fields that has the symbols."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from sparkflame.model.terms import BARE
from sparkflame.readers.limits import check_depth
from sparkflame.readers.perf_lines import Frame, Header, frame_in, header_in
from sparkflame.readers.sink import LabelPairs, Sink, thread_labels

_JIT_SIGNATURE = re.compile(r"(?:\S+ )?([\w$./+<>]+\.[\w$<>]+)\(.*\)")
_JIT_AGENT = re.compile(r"(?:L(?=[\w$.]*(?:[;/]|:::)))?([\w$./]+)(?:;\.|;?::+|;?:\.)([\w$<>]+).*")
_KERNEL = re.compile(r"\[(guest\.)?kernel|\.ko(\.\w+)?$|vmlinu")
# A processor with two kinds of core counts one event under two names.
_KIND_OF_CORE = re.compile(r"^cpu_(?:core|atom)/([^/]+)/")
_CHAINED = re.compile(r"(\t| {4}| {8})(?=[ 0-9a-f]{15}[0-9a-f] \S) *[0-9a-f]+ \S")
_ALONE = re.compile(r" [ 0-9a-f]{15,16}[0-9a-f] \S")
_CLOCKS = ("cpu-clock", "task-clock")
_LONGEST_LINE = 64_000
_LONGEST_METHOD = 2000


def recognises(head: str) -> bool:
    lines = [line for line in head.splitlines() if line.strip() and not line.startswith("#")][:20]
    for line, following in zip(lines, [*lines[1:], ""]):
        header = header_in(line)
        frame = frame_in(header.rest or following)
        is_alone = _ALONE.match(header.rest)
        if _CHAINED.match(line) or (header.is_certain and frame and (frame.library or is_alone)):
            return True
    return False


@lru_cache(maxsize=100_000)
def _names(frame: Frame, raw: bool) -> tuple[str, ...]:
    """Callers first: `->` joins a compiled method to those that were inlined into it."""
    symbol, library, is_high = frame
    if raw:
        return (symbol,)
    if symbol == "[unknown]":
        is_known = library not in ("", symbol)
        return (f"[{library.rpartition('/')[2].strip('[]')}]" if is_known else symbol,)
    if _KERNEL.search(library) or (is_high and not library):
        return (f"{symbol}_[k]",)
    may_be_java = library.endswith(".map") or not (library or "::" in symbol.replace(";::", ""))
    if not may_be_java or symbol.startswith("py::") or len(symbol) > _LONGEST_METHOD:
        return (symbol,)
    if compiled := _JIT_SIGNATURE.fullmatch(symbol):
        return (compiled[1],)
    methods = [(_JIT_AGENT.fullmatch(part), part) for part in symbol.split("->")]
    return tuple(f"{match[1]}.{match[2]}" if match else part for match, part in methods)


def _samples(lines: Iterable[str], sink: Sink) -> Iterator[tuple[Header, list[str]]]:
    header: Header | None = None
    frames: list[str] = []
    after_blank = True
    number = 0
    for number, line in enumerate(lines, 1):
        if not line.strip() or line.startswith("#") or " PERF_RECORD_" in line:
            after_blank = True
            continue
        started, frame = _meaning(line, after_blank)
        # With `-F ip,sym` there are no headers, and a blank line is all that parts two samples.
        if frame and after_blank and header in (None, Header()):
            started = Header()
        if started:
            yield from _finished(header, frames, sink, number - 1)
            header, frames = started, []
        if frame and header:
            frames += reversed(_names(frame, sink.options.raw))
            check_depth(len(frames))
        elif not started:
            sink.skip(number)
        after_blank = False
    yield from _finished(header, frames, sink, number)


def _meaning(line: str, after_blank: bool) -> tuple[Header | None, Frame | None]:
    if len(line) > _LONGEST_LINE:
        return None, None
    if line[0] == "\t":
        return None, frame_in(line)
    header, frame = header_in(line), frame_in(line)
    if header.is_certain:
        return header, None
    if frame and (frame.library or (line[0] == " " and (_is_wide(line) or not after_blank))):
        return None, frame
    return header if after_blank else None, None


def _finished(
    header: Header | None, frames: list[str], sink: Sink, line_number: int
) -> Iterator[tuple[Header, list[str]]]:
    if header and not frames and (alone := frame_in(header.rest)):
        frames = [*reversed(_names(alone, sink.options.raw))]
    if header and (frames or header.is_certain):
        yield header, frames
    elif header:
        sink.skip(line_number)


def _is_wide(line: str) -> bool:
    """An address ends in the seventeenth column or later, and a process id earlier."""
    first = line.split(None, 1)[0]
    return line.index(first) + len(first) > 16


def read(lines: Iterable[str], sink: Sink) -> str:
    """A sample weighs its period, which for a clock is CPU time. Only the first event is read."""
    chosen = None
    by_period: dict[tuple[int | None, LabelPairs], list[float]] = {}
    for header, frames in _samples(lines, sink):
        event = _KIND_OF_CORE.sub(r"\1:", header.event).rstrip(":")
        chosen = event if chosen is None else chosen
        if event != chosen:
            other = f"samples of {event or 'no event'}"
            sink.left_out[f"{other}, since the first event is {chosen or 'not named'}"] += 1
            continue
        stack = sink.stack(reversed(frames or ["[unknown]"]))
        labels = thread_labels(header.thread)
        if header.period is None:
            sink.add(stack, BARE, 1, labels=labels)
        elif event.startswith(_CLOCKS):
            sink.add(stack, "cpu", header.period / 1000, labels=labels)
        else:
            sums = by_period.setdefault((stack, labels), [0, 0])
            sums[0] += header.period
            sums[1] += 1
    if by_period:
        _add_by_period(by_period, chosen or "its event", sink)
    return "perf sample"


def _add_by_period(
    sums: dict[tuple[int | None, LabelPairs], list[float]], event: str, sink: Sink
) -> None:
    periods, count = map(sum, zip(*sums.values()))
    # An interval is that of a sample, and the periods then only divide the whole.
    scale = count / max(1, periods) if sink.options.interval else 1
    if periods != count and not sink.options.interval:
        sink.note(f"its figures are amounts of {event}, from {count:,.0f} samples")
    for (stack, labels), (period, own_count) in sums.items():
        sink.add(stack, BARE, period * scale, own_count, labels)
