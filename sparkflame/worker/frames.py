"""Names Python frames alike in every container and kernel."""

from __future__ import annotations

import os
import re
import sys
from functools import lru_cache, partial
from itertools import accumulate, chain, compress, repeat, takewhile
from operator import attrgetter, is_not, truth
from types import CodeType, FrameType
from typing import Any, Iterator, NamedTuple, Tuple

from .steps import Step, call

MAX_DEPTH = 512
TRUNCATED = "[truncated]"

_OWN_FOLDER = os.path.dirname(__file__)
_LOGGING = os.path.join(os.path.dirname(os.__file__), "logging", "__init__.py")
_CELL = re.compile(r"<ipython-input-|<command-\d|.*/ipykernel_\d+/|.*/\.ipykernel/")
_INSTALLED = re.compile(r".*(?:/site-packages|/dist-packages|\.zip|\.egg|\.whl)/|.*/(?=pyspark/)")
_LIBRARY = re.compile(
    r".*/(?:(?:site|dist)-packages|pyspark|py4j|_sparkflame)/|<(?!ipython-input-|command-\d|stdin>)"
    + "".join(
        f"|{re.escape(folder)}/"
        for folder in (os.path.dirname(os.__file__), os.path.dirname(_OWN_FOLDER))
    )
)
_CONTROL = re.compile(r"[\x00-\x1f]")

Trace = Tuple[Any, ...]
"""Four values for each frame, leaf first: function, file, first line and current line.

It holds no frame or code object, so it never keeps an object of the job's alive.
"""

_describe = attrgetter("f_code.co_name", "f_code.co_filename", "f_code.co_firstlineno", "f_lineno")
_TO_CALLERS = ("f_back",) * MAX_DEPTH


class Stack(NamedTuple):
    frames: tuple[str, ...]
    """Root first, without the profiler's own frames."""
    line: int
    is_cut: bool
    source: str
    """The innermost line of the user's code, such as `etl.py:9`; empty if there is none."""


def _walk(frame: FrameType | None, root: FrameType | None) -> Iterator[FrameType]:
    # Built-ins walk it: a `for` loop in the signal's handler slowed the job's own loops by 2%.
    outward: Iterator[Any] = accumulate(_TO_CALLERS, getattr, initial=frame)
    return takewhile(partial(is_not, root and root.f_back), takewhile(truth, outward))


def trace_of(frame: FrameType | None, root: FrameType | None) -> Trace:
    return tuple(chain.from_iterable(map(_describe, _walk(frame, root))))


def traces_step(frames: Step, root: FrameType | None) -> Step:
    """`trace_of` for the watcher: takes an iterable of frames, and gives one of their traces."""

    def each(function: Any, *iterables: Step) -> Step:
        return call(map, function, *iterables)

    starts = each(chain, call(zip, frames), call(repeat, _TO_CALLERS))
    outward = each(partial(takewhile, truth), each(partial(accumulate, func=getattr), starts))
    walks = each(partial(takewhile, partial(is_not, root and root.f_back)), outward)
    return each(tuple, each(chain.from_iterable, each(partial(map, _describe), walks)))


def is_own(code: CodeType) -> bool:
    return code.co_filename.startswith(_OWN_FOLDER)


@lru_cache(maxsize=500)
def stack_of(trace: Trace) -> Stack:
    functions, files = trace[0::4], trace[1::4]
    names = list(map(_name, functions, files, trace[2::4]))
    line = next(compress(trace[3::4], names), 0) or 0
    is_cut = len(names) > MAX_DEPTH
    if is_cut:
        names[-1] = TRUNCATED
    elif _LOGGING in files:
        # A function's name does not say which of its messages is expensive, so the line is added.
        for caller in range(len(names) - 1, 0, -1):
            if files[caller - 1] == _LOGGING and functions[caller - 1] != "<module>":
                names.insert(caller, f"[line {trace[4 * caller + 3]}]")
                break
    users = next(compress(zip(files, trace[3::4]), map(is_users, files)), ("", 0))
    source = source_of(*users) if users[1] else ""
    return Stack(tuple(filter(None, reversed(names))), line, is_cut, source)


@lru_cache(maxsize=5_000)
def is_users(filename: str) -> bool:
    return not _LIBRARY.match(filename)


def source_of(filename: str, line: int) -> str:
    return _CONTROL.sub(" ", f"{short_path(filename)}:{line}")


def name_of(code: CodeType) -> str:
    return _name(code.co_name, code.co_filename, code.co_firstlineno)


def naming_rules() -> tuple[str, ...]:
    """What `PythonFrames.java` needs to name a trace as `stack_of` does."""
    entries = "\n".join(_path_entries())
    return _CELL.pattern, _INSTALLED.pattern, entries, _OWN_FOLDER, _LOGGING, _LIBRARY.pattern


def _path_entries() -> list[str]:
    entries = (entry.rstrip("/") + "/" for entry in list(sys.path) if isinstance(entry, str))
    return [entry for entry in entries if entry != "/"]


@lru_cache(maxsize=20_000)
def _name(function: str, filename: str, line: int) -> str:
    if filename.startswith(_OWN_FOLDER):
        return ""
    return _CONTROL.sub(" ", f"{function} ({short_path(filename)}:{line})")


@lru_cache(maxsize=5_000)
def short_path(filename: str) -> str:
    """Relative to its `sys.path` entry. Code that was pickled keeps a path of the driver's."""
    path = filename.replace(os.sep, "/")
    if _CELL.match(path):
        return "<cell>"
    installed = _INSTALLED.match(path)
    if installed:
        return path[installed.end() :]
    relatives = [path[len(entry) :] for entry in _path_entries() if path.startswith(entry)]
    relative = min(relatives, key=len, default=path)
    # A folder that is no imported package only says where the script happened to lie.
    is_module = relative.partition("/")[0] in sys.modules
    return relative if is_module or path.startswith("<") else path.rpartition("/")[2]
