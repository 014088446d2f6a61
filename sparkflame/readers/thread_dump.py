"""Reads thread dumps in text, several to a file or within a log; see `dump_styles`."""

from __future__ import annotations

import re
from collections.abc import Iterable

from sparkflame.readers.dump_styles import Style, header_of
from sparkflame.readers.json_dumps import read_rest as read_rest
from sparkflame.readers.limits import check_depth
from sparkflame.readers.sink import Sink
from sparkflame.readers.threads import EXPECTED, add_thread, moment_in, only_carries

_LONGEST_LINE = 2000
_MOST_INTRUDERS = 200

# Pages and mail put other spaces in place of plain ones.
_SPACES = str.maketrans(dict.fromkeys("\xa0\u2007\u2009\u202f", " "))

_TITLE = re.compile(r"Full thread dump|Process Thread Dump|^0SECTION ")
# Some tools fold a dump with each thread's header as its root frame.
_FOLDED = re.compile(r"\S;[^\s;][^;]* \d+\s*$")
_WITHIN_STACK = re.compile(r"(^|\s|#011)- +(lock|waiting|parking|blocked|eliminated)|^5XESTACK")
_THROWN = re.compile(r"(^|\s)(Caused by: |Suppressed: |[\w$.]+(Exception|Error|Throwable)(:|\s*$))")
_ROOT = re.compile(r"java[./]lang[./]Thread\.run$|ForkJoinWorkerThread\.run$")
_LIKELY_ROOT = re.compile(r"\.(run|main)$")
_END_OF_THROWN = re.compile(r"\.\.\. \d+ (more|common frames)")


def begins_with(line: str) -> bool:
    line = _tidy(line)
    return bool(_TITLE.search(line) or header_of(line)) and not _FOLDED.search(line)


def _tidy(line: str) -> str:
    line = line[:_LONGEST_LINE]
    return line if line.isascii() else line.translate(_SPACES)


def _is_deadlock_report(line: str) -> bool:
    """It repeats stacks under bare names."""
    return line.rstrip().endswith('":')


class _Thread:
    """Other output may fall into its stack, since a log and a dump share one stream."""

    def __init__(self, style: Style, header: re.Match[str], sink: Sink, time: float) -> None:
        self._style = style
        self._sink = sink
        self._time = time
        self._name = header["name"] or ""
        self._prefix = len(header["prefix"])
        self._state = ""
        self._frames: list[str] = []
        self._virtual: list[str] | None = None
        self._thrown: list[str] = []
        self._intruders = 0
        self._is_in_thrown = self._after_blank = self._is_cut = False
        self._note_state(header.string[header.end() :])

    def _note_state(self, text: str) -> None:
        if not self._state and (state := self._style.state.search(text)):
            self._state = state[1]

    def take(self, line: str) -> bool:
        """Tells whether more of the thread may follow."""
        frame = self._style.frame.search(line)
        if frame and self._is_in_thrown:
            self._thrown.append(frame[1])
            self._is_in_thrown = not _ROOT.search(frame[1])
        elif frame:
            # A log may have put its prefix before the header alone.
            self._prefix = min(self._prefix, frame.start())
            self._intruders += len(self._thrown)
            self._add([frame[1]])
        elif _END_OF_THROWN.search(line):
            self._intruders += len(self._thrown) + 1
            self._thrown, self._is_in_thrown = [], False
        elif "Mounted virtual thread" in line:
            self._virtual = []
        elif not self._frames:
            self._note_state(line)
            self._is_in_thrown |= bool(_THROWN.search(line))
            return not _is_deadlock_report(line) and not (self._is_in_thrown and self._thrown)
        elif not (text := line[self._prefix :].strip()):
            self._after_blank = True
        elif text == "...":
            self._is_cut = True
        elif not _WITHIN_STACK.search(line):
            return self._take_other(line)
        check_depth(len(self._thrown))
        return not self._is_cut

    def _take_other(self, line: str) -> bool:
        is_thrown = bool(_THROWN.search(line))
        last = self._frames[-1] if self._virtual is None else ""
        seems_whole = is_thrown or self._thrown or _LIKELY_ROOT.search(last)
        if _ROOT.search(last) or (self._after_blank and seems_whole) or _is_deadlock_report(line):
            return False
        self._is_in_thrown |= is_thrown
        self._intruders += 1
        return self._intruders < _MOST_INTRUDERS

    def _add(self, more: list[str]) -> None:
        if self._intruders:
            self._sink.left_out["lines of other output inside stacks"] += self._intruders
        frames = self._frames if self._virtual is None else self._virtual
        frames += (x.replace("/", ".") for x in more) if self._style.has_slashes else more
        self._intruders, self._after_blank, self._thrown = 0, False, []
        check_depth(len(frames))

    def finish(self) -> None:
        # With nothing after them, these were the rest of the stack, and the error had one line.
        if self._thrown and self._frames and not self._frames[-1].endswith(".main"):
            self._add(self._thrown)
        # A virtual thread is printed after its carrier, and runs on top of it.
        frames = [*(self._virtual or ()), *self._frames]
        if self._style.lists_virtual_threads and only_carries(self._sink, frames):
            return
        is_at_limit = len(frames) == self._style.cut_at > 0 and not _ROOT.search(frames[-1])
        if frames and (self._is_cut or is_at_limit):
            frames.append("[truncated]")
            self._sink.builder.coverage.counters["stacks_cut"] += 1
        add_thread(self._sink, self._name, self._state, frames, self._time)


def read(lines: Iterable[str], sink: Sink) -> str:
    """Each thread with a stack is one sample, whatever its state."""
    thread: _Thread | None = None
    time = 0.0
    for line in map(_tidy, lines):
        started = header_of(line)
        if thread and (started or not thread.take(line)):
            thread.finish()
            thread = None
        time = moment_in(line) or time
        if started:
            thread = _Thread(*started, sink, time)
    if thread:
        thread.finish()
    return EXPECTED
