"""Reads folded stacks: flamegraph.pl's, async-profiler's, py-spy's and austin's."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import chain

from sparkflame.readers import thread_dump
from sparkflame.readers.limits import Unreadable
from sparkflame.readers.own_folded import has_own_frames, origin_of
from sparkflame.readers.sink import USUAL_INTERVAL, LabelPairs, Sink, thread_labels

_NUMBER = re.compile(r"\+?(\d+\.?\d*|\.\d+)([eE][+-]?\d{1,2})?", re.ASCII)
_LONGEST_NUMBER = 60

# Root frames that name a process or a thread would give each its own tower.
_THREAD_ROOT = re.compile(
    r"\[(?P<jvm>[^;]*?) ?tid=\d+\];"
    r"|P\d+;T[\d:]+;"
    r'|(process \d+:"[^;]*";)+(thread \(\w+\)[^;]*;)?'
    r"|thread \(\w+\)(: (?P<python>[^;]*))?;"
)

# The text of distinct stacks that is held before they are split into shared frames.
_MOST_PENDING = 256 << 20


def read(lines: Iterator[str], sink: Sink) -> str:
    """Returns what the file should hold. A log turns out to be one only at its first dump."""
    pending: dict[str, float] = {}
    pending_size = used = 0
    unread: list[int] = []
    has_calls = False
    first = ""
    for number, line in enumerate(lines, 1):
        parts = line.rsplit(None, 1)
        if not parts or parts[0].lstrip()[:1] == "#":
            if used == 1 and number == 2 and not parts and _could_be_title(first):
                pending.clear()
                sink.skip(1)
            continue
        if len(parts) < 2 or len(parts[1]) > _LONGEST_NUMBER or not _NUMBER.fullmatch(parts[1]):
            if not has_calls and thread_dump.begins_with(line):
                return thread_dump.read(chain([line], lines), sink)
            if has_calls or len(unread) > 1_000_000:
                sink.skip(number)
            else:
                unread.append(number)
            continue
        text = parts[0]
        if text in pending:
            pending[text] += float(parts[1])
        else:
            pending[text] = float(parts[1])
            pending_size += len(text)
            first = first or text
            if not has_calls and ";" in text.rstrip(";") and "; " not in text:
                has_calls = True
                _skip_all(unread, sink)
            if pending_size > _MOST_PENDING:
                _add_all(pending, sink)
                pending_size = 0
        used += 1
    if len(unread) > used > 0:
        raise Unreadable(
            f"is no profile: most lines are not stacks, the first being line {unread[0]}"
        )
    _skip_all(unread, sink)
    if has_calls and first in pending and _could_be_title(first):
        sink.note(f"its first line, {first!r}, may be a title; it was counted as a stack")
    _add_all(pending, sink)
    return "lines of the form `frame;frame count`, and is no other format that sparkflame reads"


def _could_be_title(text: str) -> bool:
    return re.fullmatch(r"[^\W\d][\w:,/-]*( [\w:,/-]+)+", text) is not None


def _skip_all(numbers: list[int], sink: Sink) -> None:
    for number in numbers:
        sink.skip(number)
    numbers.clear()


def _add_all(pending: dict[str, float], sink: Sink) -> None:
    declared = sink.options.unit
    may_be_own = declared in (None, 1000) and not (sink.options.interval and declared is None)
    origin = origin_of(sink.name, pending) if may_be_own else None
    lost_its_counts = not origin.samples_per_number if origin else has_own_frames(pending)
    if lost_its_counts and not sink.options.interval:
        sink.mark_uncounted()
    if origin:
        sink.builder.coverage.samplers |= origin.samplers
    while pending:
        text, number = pending.popitem()
        labels: LabelPairs = ()
        root = None if sink.options.raw else _THREAD_ROOT.match(text)
        if root and root.end() < len(text):
            text, labels = text[root.end() :], thread_labels(root["jvm"] or root["python"] or "")
        stack = sink.stack(text.split(";"))
        if origin is None:
            sink.add_number(stack, number, labels)
        else:
            value = number * origin.stored_per_number
            guess = 0 if origin.samples_per_number else origin.stored_per_number / USUAL_INTERVAL
            sink.add(
                stack, origin.metric, value, number * origin.samples_per_number.get(text, guess)
            )
