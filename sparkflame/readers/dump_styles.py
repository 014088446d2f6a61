"""The ways in which JVMs and their tools print a thread. A log may add a prefix to each line."""

from __future__ import annotations

import re
from typing import NamedTuple


class Style(NamedTuple):
    header: re.Pattern[str]
    """Has the groups `prefix` and `name`."""
    frame: re.Pattern[str]
    state: re.Pattern[str]
    """Is looked for after the name, and in the lines before the first frame."""
    cut_at: int = 0
    """The depth at which it stops, with no mark."""
    lists_virtual_threads: bool = False
    has_slashes: bool = False


_AT = re.compile(r"(?:^|\s|#011)at ([^\s(]+)\(")
_WITH_OR_WITHOUT_AT = re.compile(r"(?:^|\s|#011)([^\s(]+\.[^\s(.]+)\([^()]+\)\s*$")
_JAVA_STATE = r"\b(NEW|RUNNABLE|BLOCKED|WAITING|TIMED_WAITING|TERMINATED)\b"

JAVACORE = Style(
    re.compile(r'(?P<prefix>)3XM(?:THREAD|VTHD)INFO +(?:"(?P<name>.*)"|Anonymous)'),
    re.compile(r"^4XESTACKTRACE +at ([^\s(]+)"),
    re.compile(r", state:(\w+)"),
    has_slashes=True,
)

HADOOP = Style(
    re.compile(r"(?P<prefix>(?:.{0,200}? )??)Thread \d+ \((?P<name>.*)\):\s*$"),
    _WITH_OR_WITHOUT_AT,
    re.compile(rf"State: {_JAVA_STATE}"),
    cut_at=20,
)

DUMP_TO_FILE = Style(
    re.compile(r'(?P<prefix>[^"#]*)#\d+ "(?P<name>.*)"(?=( virtual)?( [A-Z_]+ \d{4}-\S+)?\s*$)'),
    _WITH_OR_WITHOUT_AT,
    re.compile(rf"{_JAVA_STATE} \d{{4}}-"),
    lists_virtual_threads=True,
)

# Of jstack and jcmd, ThreadInfo.toString, the Spark UI's download, and VisualVM. A name may hold
# quotes, and the owner of a lock is named in the same way, later in the line or in another.
JSTACK = Style(
    re.compile(
        r'(?P<prefix>[^"]*)(?<!by )"(?P<name>.*?)" +'
        r"(?=(?:#\d+ +|\[\d+\] +|daemon +|virtual +)*"
        r"(?:(?:os_)?prio=|[tn]id=|Id=\d|cpu=|- Thread t@))"
    ),
    _AT,
    re.compile(rf"(?:Thread\.State:|^[^\"]*?\bId=\d+) {_JAVA_STATE}"),
    cut_at=1024,
)

_STYLES = (JAVACORE, DUMP_TO_FILE, JSTACK, HADOOP)
_MAY_BE_HEADER = re.compile(r'"|Thread \d|^3XM')


def header_of(line: str) -> tuple[Style, re.Match[str]] | None:
    if _MAY_BE_HEADER.search(line):
        for style in _STYLES:
            if header := style.header.match(line):
                return style, header
    return None
