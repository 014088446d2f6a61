"""The two kinds of line that `perf script` prints. `-F` can leave any field out.

A header has the thread's name, its ids, the CPU, the time, the period and the event, in that order.
A name may hold spaces, digits and brackets, so the fields after it decide where it ends.
"""

from __future__ import annotations

import re
from typing import NamedTuple

_EVENT = r"(?P<event>[a-zA-Z][\w./=,-]*(?::[a-zA-Z]\w*){0,2}):(?= |$)"
_TIME = re.compile(r"(?:^| )\d+\.\d+:(?= |$)")
_AFTER_TIME = re.compile(rf"(?P<number> +\d{{1,20}}(?= |$))?(?: +{_EVENT})?")
_NUMBER_AND_EVENT = re.compile(rf"(?<! )(?P<number> +-?\d{{1,20}}| +\d+/\d+| +\[\d+\]) +{_EVENT}")
_ONLY_EVENT = re.compile(rf"(?:^| ){_EVENT}$")
_LAST_NUMBER = re.compile(r"(?<! )(?P<number> +\d{1,20})$")
_TIME_OF_DAY = re.compile(r" \d{4}-\d\d-\d\d \d\d:\d\d:[\d.]+$")
_MODE = re.compile(r"(?<=[\d\]]) +[KUHGgMES]{1,3}$")
_CPU = re.compile(r"(?:^| )\[\d+\]$")
_IDS = re.compile(r"(?:^| )-?\d+(/-?\d+)?$")
_ADDRESS = re.compile(r"\s*([0-9a-f]+)(?: |$)")
_OFFSET = re.compile(r"\+0x[0-9a-f]+$")

_LONGEST_HEADER = 250
_HIGHEST_ID = 1 << 22

# With the space before them. perf pads an id to seven columns at most.
_PERIOD_WIDTH = 11
_ADDRESS_WIDTH = 17


class Header(NamedTuple):
    thread: str = ""
    period: float | None = None
    event: str = ""
    rest: str = ""
    """Without call chains, the one frame."""
    is_certain: bool = False
    """It has a time or an event. Without them, any text could be a header."""


class Frame(NamedTuple):
    symbol: str
    library: str
    is_high: bool
    """Its address is one of the kernel's."""


def header_in(whole_line: str) -> Header:
    line = whole_line[:_LONGEST_HEADER].rstrip()
    if time := _TIME.search(line):
        after = _AFTER_TIME.match(line, time.end())
        assert after
        number, event = after["number"] or "", after["event"] or ""
        is_address = not event and len(number) >= _ADDRESS_WIDTH
        rest = whole_line[time.end() if is_address else after.end() :].rstrip()
        period = float(number) if number and not is_address else None
        return Header(_thread_in(line[: time.start()]), period, event, rest, True)
    found = _NUMBER_AND_EVENT.search(line) or _ONLY_EVENT.search(line) or _LAST_NUMBER.search(line)
    if not found:
        return Header(_thread_in(line))
    front, fields = line[: found.start()], found.groupdict("")
    number, event = fields.get("number", ""), fields.get("event", "")
    is_period = number.strip().isdecimal() and (
        len(number) >= _PERIOD_WIDTH - (not front)
        or int(number) > _HIGHEST_ID
        or bool(re.search(r"(\]|\d/\d+) *$", front))
    )
    has_id = not is_period or re.search(r"([ \d/]{5}\d|\]) *$", front)
    thread = _thread_in(front if is_period else front + number) if has_id else front.strip()
    rest = whole_line[found.end() :].rstrip()
    return Header(thread, float(number) if is_period else None, event, rest, bool(event))


def _thread_in(front: str) -> str:
    for field in (_TIME_OF_DAY, _MODE, _CPU, _IDS):
        front = field.sub("", front.rstrip())
    return front.strip()


def frame_in(text: str) -> Frame | None:
    address = _ADDRESS.match(text.rstrip())
    if not address:
        return None
    rest = " " + text[address.end() :].strip().replace(" (deleted))", ")")
    symbol, bracket, library = rest.rpartition(" (")
    if not (bracket and library.endswith(")") and "(" not in library):
        symbol, library = rest, ")"
    is_high = len(address[1]) == 16 and address[1].startswith("ffff")
    return Frame(_OFFSET.sub("", symbol.strip()) or "[unknown]", library[:-1], is_high)
