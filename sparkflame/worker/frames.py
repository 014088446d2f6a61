"""Names Python frames alike in every container and kernel."""

from __future__ import annotations

import os
import re
import sys
from functools import lru_cache
from types import CodeType, FrameType

MAX_DEPTH = 512
TRUNCATED = "[truncated]"

_OWN_FOLDER = os.path.dirname(__file__)
_LOGGING = os.path.join(os.path.dirname(os.__file__), "logging", "__init__.py")
_CELL = re.compile(r"<ipython-input-|<command-\d|.*/ipykernel_\d+/|.*/\.ipykernel/")
_INSTALLED = re.compile(
    r".*(?:/site-packages|/dist-packages|\.zip|\.egg|\.whl)/(.+)|.*/(pyspark/.+)"
)
_CONTROL = re.compile(r"[\x00-\x1f]")


def codes_of(frame: FrameType | None, root: FrameType | None) -> list[CodeType]:
    """Leaf first, down to the root frame; one more than `MAX_DEPTH` marks a stack that was cut."""
    codes = []
    log_call = None
    for _ in range(MAX_DEPTH + 1):
        if frame is None:
            break
        code = frame.f_code
        codes.append(code)
        frame = None if frame is root else frame.f_back
        if code.co_filename == _LOGGING and frame is not None and code.co_name != "<module>":
            log_call = len(codes), frame
    if log_call is not None and log_call[0] < len(codes) < MAX_DEPTH:
        codes.insert(log_call[0], _line_marker(log_call[1].f_lineno))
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
