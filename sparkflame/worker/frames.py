"""Names Python frames alike in every container and kernel."""

from __future__ import annotations

import os
import re
import sys
from functools import lru_cache, partial
from itertools import accumulate, repeat, takewhile
from operator import attrgetter, is_not, truth
from types import CodeType, FrameType
from typing import Any, Iterator

MAX_DEPTH = 512
TRUNCATED = "[truncated]"

_OWN_FOLDER = os.path.dirname(__file__)
_LOGGING = os.path.join(os.path.dirname(os.__file__), "logging", "__init__.py")
_CELL = re.compile(r"<ipython-input-|<command-\d|.*/ipykernel_\d+/|.*/\.ipykernel/")
_INSTALLED = re.compile(
    r".*(?:/site-packages|/dist-packages|\.zip|\.egg|\.whl)/(.+)|.*/(pyspark/.+)"
)
_CONTROL = re.compile(r"[\x00-\x1f]")

_code_of = attrgetter("f_code")
_file_of = attrgetter("co_filename")


def codes_of(frame: FrameType | None, root: FrameType | None) -> list[CodeType]:
    """Leaf first, down to the root frame; one more than `MAX_DEPTH` marks a stack that was cut."""
    # Built-ins walk it: a `for` loop in the signal's handler slowed the job's own loops by 2%.
    outward: Iterator[Any] = accumulate(repeat("f_back", MAX_DEPTH), getattr, initial=frame)
    frames = list(takewhile(partial(is_not, root and root.f_back), takewhile(truth, outward)))
    codes: list[CodeType] = list(map(_code_of, frames))
    if _LOGGING in map(_file_of, codes) and len(codes) < MAX_DEPTH:
        for caller in range(len(codes) - 1, 0, -1):
            called = codes[caller - 1]
            if called.co_filename == _LOGGING and called.co_name != "<module>":
                codes.insert(caller, _line_marker(frames[caller].f_lineno))
                break
    return codes


@lru_cache(maxsize=1_000)
def _line_marker(line: int) -> CodeType:
    """Stands for the line that logs: a function's name does not say which message is dear."""
    return is_own.__code__.replace(co_name=f"[line {line}]", co_filename="")


def is_own(code: CodeType) -> bool:
    return code.co_filename.startswith(_OWN_FOLDER)


def names_of(codes: list[CodeType]) -> tuple[str, ...]:
    """Root first, without the profiler's own frames."""
    names = [_name(code.co_name, code.co_filename, code.co_firstlineno) for code in codes]
    if len(names) > MAX_DEPTH:
        names[-1] = TRUNCATED
    return tuple(filter(None, reversed(names)))


@lru_cache(maxsize=20_000)
def _name(function: str, filename: str, line: int) -> str:
    if filename.startswith(_OWN_FOLDER):
        return ""
    if not filename and function.startswith("[line "):
        return function
    return _CONTROL.sub(" ", f"{function} ({short_path(filename)}:{line})")


@lru_cache(maxsize=5_000)
def short_path(filename: str) -> str:
    """Relative to its `sys.path` entry. Code that was pickled keeps a path of the driver's."""
    path = filename.replace(os.sep, "/")
    if _CELL.match(path):
        return "<cell>"
    installed = _INSTALLED.match(path)
    if installed:
        return installed[1] or installed[2]
    entries = (entry.rstrip("/") + "/" for entry in list(sys.path) if isinstance(entry, str))
    relatives = [path[len(entry) :] for entry in entries if entry != "/" and path.startswith(entry)]
    relative = min(relatives, key=len, default=path)
    # A folder that is no imported package only says where the script happened to lie.
    is_module = relative.partition("/")[0] in sys.modules
    return relative if is_module or path.startswith("<") else path.rpartition("/")[2]
