"""Reads folded stacks: flamegraph.pl's, async-profiler's, py-spy's and austin's."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from itertools import chain

from sparkflame.readers import thread_dump, uber
from sparkflame.readers.limits import Unreadable
from sparkflame.readers.long_lines import LONG, LongLines
from sparkflame.readers.own_folded import has_own_frames, origin_of
from sparkflame.readers.sink import NO_STACK, USUAL_INTERVAL, LabelPairs, Sink, thread_labels

_NUMBER = re.compile(r"\+?(\d+\.?\d*|\.\d+)([eE][+-]?\d{1,2})?", re.ASCII)
_LONGEST_NUMBER = 60

# Root frames that name a process or a thread would give each its own tower. py-spy does not escape
# a command line, which may hold anything.
_THREAD_ROOT = re.compile(
    r"(\[(?P<jvm>[^;]*?) ?tid=\d+\]"
    r"|P\d+;T[\da-f:]+"
    r'|(process \d+:".*?"(;|$))+(thread \(\w+\)(: (?P<process>[^;]*))?)?'
    r"|thread \(\w+\)(: (?P<python>[^;]*))?)((?<=;)|;|$)"
)
_AUSTINS_MODE = re.compile(r"# mode: (wall|cpu)")
# jcmd numbers a dump's threads with the same sign.
_COMMENT = re.compile(r'\s*#(?!\d+ ")')
_SECOND_COLUMN = re.compile(r"(?<!\bline)\s\d+(\.\d+)?\s*$")

# The text of distinct stacks that is held before they are split into shared frames.
_MOST_PENDING = 256 << 20


def read(lines: Iterator[str], sink: Sink) -> str:
    """Returns what the file should hold. A log turns out to be one only at its first dump."""
    pending: dict[str, float] = {}
    pending_size = used = 0
    unread, long_lines = _Unread(), LongLines(sink.names)
    has_calls = has_added = False
    first = before = ""
    for number, line in enumerate(lines, 1):
        parts = line.rsplit(None, 1) if len(line) < LONG else long_lines.parts(line)
        if not parts or _COMMENT.match(line):
            if used == 1 and number == 2 and not parts and _could_be_title(first):
                pending.clear()
                unread.add(1)
            if not used and sink.options.unit is None and _AUSTINS_MODE.match(line):
                sink.note("austin's numbers are microseconds, and --unit us reads them as time")
            continue
        if len(parts) == 1 and line[0].isspace():
            parts.insert(0, "")
        if len(parts) < 2 or len(parts[1]) > _LONGEST_NUMBER or not _NUMBER.fullmatch(parts[1]):
            if not has_added and (thread_dump.begins_with(line) or uber.begins_with(line)):
                if has_calls:
                    sink.left_out["lines before the first dump that look like stacks"] = used
                if uber.begins_with(line):
                    return uber.read(chain([line], lines), sink, number)
                return thread_dump.read(chain([before, line], lines), sink)
            unread.add(number)
            before = line
            continue
        text = parts[0]
        if text in pending:
            pending[text] += float(parts[1])
        else:
            pending[text] = float(parts[1])
            pending_size += len(text)
            first = first or text
            has_calls = has_calls or (";" in text.rstrip(";") and "; " not in text)
            if pending_size > _MOST_PENDING:
                _add_all(pending, long_lines, sink)
                pending_size, has_added = 0, True
        used += 1
    if not has_calls and unread.count > used > 0:
        raise Unreadable(
            f"is no profile: most lines are not stacks, the first being line {unread.first}"
        )
    if unread.count:
        sink.skip(unread.first, unread.count)
    if has_calls and first in pending and _could_be_title(first):
        sink.note(f"its first line, {first!r}, may be a title; it was counted as a stack")
    _add_all(pending, long_lines, sink)
    return "lines of the form `frame;frame count`, and is no other format that sparkflame reads"


class _Unread:
    """Held back, since they are no loss if the file turns out to be a log."""

    count = first = 0

    def add(self, number: int) -> None:
        self.count += 1
        self.first = self.first or number


def _could_be_title(text: str) -> bool:
    return re.fullmatch(r"[^\W\d][\w:,/-]*( [\w:,/-]+)+", text) is not None


def _refuse_two_columns(stacks: Collection[str]) -> None:
    has_two = (_SECOND_COLUMN.search(text[-_LONGEST_NUMBER:]) for text in stacks if text)
    if any(";" in text for text in stacks) and all(has_two):
        raise Unreadable(
            "has two numbers on every line, as a diff of two profiles has; pass each profile by"
            " itself, or use --raw if its frames really end in numbers"
        )


def _add_all(pending: dict[str, float], long_lines: LongLines, sink: Sink) -> None:
    long_lines.forget_texts()
    if not sink.options.raw:
        _refuse_two_columns(pending)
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
        if root:
            thread = root["jvm"] or root["process"] or root["python"] or ""
            text, labels = text[root.end() :], thread_labels(thread)
        stack = sink.id_of(long_lines.stack(text) or NO_STACK)
        if origin is None:
            sink.add_number(stack, number, labels)
        else:
            value = number * origin.stored_per_number
            guess = 0 if origin.samples_per_number else origin.stored_per_number / USUAL_INTERVAL
            sink.add(
                stack, origin.metric, value, number * origin.samples_per_number.get(text, guess)
            )
