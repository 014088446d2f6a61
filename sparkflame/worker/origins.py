"""Finds the line that a signal really fell into.

From 3.10, Python runs a handler only as a function starts, as a loop turns, or after a native call.
After a long operator, such as `a * b` on arrays, it has by then moved on.
"""

from __future__ import annotations

import dis
import sys
from contextlib import suppress
from types import CodeType, FrameType
from typing import NamedTuple

from .frames import Trace, is_users, trace_of

_MAX_FUNCTIONS = 2000
_MAX_CODE_BYTES = 4000
_RESUME = dis.opmap.get("RESUME")
_QUICK_CALLS = frozenset(["append", "add", "len", "range", "sleep", "time", "monotonic", "print"])


class _Stop(NamedTuple):
    """An instruction at which a handler can run."""

    earlier_line: int
    """Of the operator before it, or else of the call; zero if it follows neither."""
    follows_operator: bool
    is_quick: bool
    """It cannot have taken the time or the memory itself."""
    names: tuple[str, ...]
    """Those that were loaded since the stop before it."""


_known: dict[tuple[str, str, int], dict[int, _Stop]] = {}


def origin_of(frame: FrameType | None, root: FrameType | None) -> Trace:
    """The trace of the native code that ran just before this frame's handler."""
    if frame is None or sys.version_info < (3, 10):
        return trace_of(frame, root)
    entered = ""
    if frame is not root and frame.f_back is not None and _has_just_started(frame):
        entered, frame = frame.f_code.co_name, frame.f_back
    trace = trace_of(frame, root)
    stop = _stops(frame.f_code).get(frame.f_lasti) if trace and is_users(trace[1]) else None
    if stop is None or not stop.earlier_line:
        return trace
    # A function that native code calls back was not what this line called.
    was_called = entered.startswith("__") or any(name in entered for name in stop.names)
    has_moved_on = was_called if entered else stop.is_quick and stop.follows_operator
    return (*trace[:3], stop.earlier_line, *trace[4:]) if has_moved_on else trace


def _has_just_started(frame: FrameType) -> bool:
    at = frame.f_lasti
    if at < 0:
        return True
    operation, argument = frame.f_code.co_code[at : at + 2]
    return operation == _RESUME and argument & 3 == 0


def _stops(code: CodeType) -> dict[int, _Stop]:
    key = code.co_name, code.co_filename, code.co_firstlineno
    if key not in _known and len(_known) < _MAX_FUNCTIONS:
        _known[key] = {}
        # `dis` prints constants, and Python refuses to print a huge integer.
        with suppress(ValueError):
            _known[key] = _read(code) if len(code.co_code) <= _MAX_CODE_BYTES else {}
    return _known.get(key, {})


def _read(code: CodeType) -> dict[int, _Stop]:
    stops = {}
    starts = dict(dis.findlinestarts(code))
    instructions = list(dis.get_instructions(code))
    line = operator_line = call_line = 0
    names: tuple[str, ...] = ()
    for each, after in zip(instructions, instructions[1:]):
        line = starts.get(each.offset) or line
        if each.is_jump_target:  # What came before it in the text may not have run.
            operator_line = call_line = 0
        is_turn = "JUMP" in each.opname and each.argval <= each.offset
        if _is_operator(each):
            operator_line = line
        elif each.opcode in dis.hasname and each.opname.startswith("LOAD"):
            names += (each.argval,)
        elif is_turn or each.opname.startswith(("CALL", "PRECALL")):
            is_quick = is_turn or "".join(names[-1:]) in _QUICK_CALLS
            stop = _Stop(operator_line or call_line, operator_line > 0, is_quick, names)
            # A frame that is in a call may point into the call's cache.
            stops.update(dict.fromkeys(range(each.offset, after.offset, 2), stop))
            if each.opname != "PRECALL":
                operator_line, call_line, names = 0, line, ()
    return stops


def _is_operator(instruction: dis.Instruction) -> bool:
    """Counting with `+=` and looking up an item are as a rule quick."""
    name, sign = instruction.opname, instruction.argrepr
    return name.startswith("BINARY_") and "SUBSCR" not in name and not sign.endswith(("=", "]"))
