"""Finds the lines of a function that do the same work in every call, whatever its arguments."""

from __future__ import annotations

import dis
from collections import defaultdict
from functools import reduce
from inspect import CO_VARARGS, CO_VARKEYWORDS
from itertools import compress
from types import CodeType, FrameType
from typing import Sequence

from .frames import Trace, is_users

SET_UP = " set-up"
"""Follows the source of a sample on such a line; `Sample.java` makes a label of it."""

_MAX_FUNCTIONS = 2000
_MAX_CODE_BYTES = 4000

_known: dict[tuple[str, int], frozenset[int]] = {}


def _innermost_of_user(trace: Trace) -> int | None:
    """Where that frame's values start."""
    return next(compress(range(0, len(trace), 4), map(is_users, trace[1::4])), None)


def learn(trace: Trace, leaf: FrameType | None) -> None:
    """Reads the innermost function of the user's, the first time that it is sampled."""
    at = _innermost_of_user(trace)
    if at is None or trace[at + 1 : at + 3] in _known or len(_known) >= _MAX_FUNCTIONS:
        return
    frame = reduce(lambda each, _: each and each.f_back, range(at // 4), leaf)
    if frame is not None:
        code = frame.f_code
        is_small = len(code.co_code) <= _MAX_CODE_BYTES
        _known[code.co_filename, code.co_firstlineno] = lines_of(code) if is_small else frozenset()


def is_at(trace: Trace) -> bool:
    """Whether the innermost frame of the user's is on such a line."""
    at = _innermost_of_user(trace)
    return at is not None and trace[at + 3] in _known.get(trace[at + 1 : at + 3], ())


def lines_of(code: CodeType) -> frozenset[int]:
    """The lines outside loops that make a call, and use nothing that came from an argument."""
    count = code.co_argcount + code.co_kwonlyargcount
    count += bool(code.co_flags & CO_VARARGS) + bool(code.co_flags & CO_VARKEYWORDS)
    varying = set(code.co_varnames[:count])
    if not varying:
        return frozenset()
    instructions = list(dis.get_instructions(code))
    loops = [
        (x.argval, x.offset) for x in instructions if "JUMP" in x.opname and x.argval <= x.offset
    ]
    starts = dict(dis.findlinestarts(code))
    line = code.co_firstlineno
    steps: dict[int, list[dis.Instruction]] = defaultdict(list)
    for each in instructions:
        line = starts.get(each.offset) or line
        steps[line].append(each)

    found = set()
    made: set[str] = set()
    for line, own in steps.items():
        loaded, stored = _locals(own, "LOAD"), _locals(own, "STORE")
        if loaded & varying or any(a <= x.offset <= b for x in own for a, b in loops):
            # Whatever such a line touches, it may change.
            varying |= stored | loaded
        else:
            # A call that keeps no result, such as a sleep, sets nothing up.
            if (stored or loaded & made) and any("CALL" in each.opname for each in own):
                found.add(line)
            made |= stored
    # A call that spans lines is charged to its first one, which may hold none of its arguments.
    return frozenset(found - _resumed(list(starts.values())))


def _locals(instructions: list[dis.Instruction], action: str) -> set[str]:
    names: set[str] = set()
    for each in instructions:
        if action in each.opname and any(x in each.opname for x in ("FAST", "DEREF", "CLOSURE")):
            names.update([each.argval] if isinstance(each.argval, str) else each.argval)
    return names


def _resumed(lines: Sequence[int | None]) -> set[int | None]:
    return {line for index, line in enumerate(lines) if line in lines[:index]}
