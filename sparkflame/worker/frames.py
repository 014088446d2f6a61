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
_CELL = re.compile(r"<ipython-input-|<command-\d|.*/ipykernel_\d+/|.*/\.ipykernel/")
_INSTALLED = re.compile(
    r".*(?:/site-packages|/dist-packages|\.zip|\.egg|\.whl)/(.+)|.*/(pyspark/.+)"
)
_CONTROL = re.compile(r"[\x00-\x1f]")


def codes_of(frame: FrameType | None, root: FrameType | None) -> list[CodeType]:
    """Leaf first, down to the root frame; one more than `MAX_DEPTH` marks a stack that was cut."""
    codes = []
    for _ in range(MAX_DEPTH + 1):
        if frame is None:
            break
        codes.append(frame.f_code)
        frame = None if frame is root else frame.f_back
    return codes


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
