"""Keeps the signal's handler out of the job's own debugger or profiler."""

from __future__ import annotations

import sys
from functools import partial
from itertools import repeat, starmap
from operator import and_, is_
from typing import Any, Callable, Iterator

_DEBUGGER, _PROFILER = 0, 2


def unless_traced(handler: Callable[[int, Any], None]) -> Any:
    """A callable that runs the handler only while nothing traces this thread.

    A tracer would see any Python code that made this choice, so built-ins make it: each call
    draws the next answer from an endless iterator.
    """
    tracers: list[Iterator[object]] = [
        starmap(getter, repeat(())) for getter in (sys.gettrace, sys.getprofile)
    ]
    monitoring = getattr(sys, "monitoring", None)
    if monitoring is not None:
        tracers += [map(monitoring.get_tool, repeat(tool)) for tool in (_DEBUGGER, _PROFILER)]
    is_free: Iterator[bool] = repeat(True)
    for tracer in tracers:
        is_free = map(and_, is_free, map(is_, tracer, repeat(None)))
    does_nothing = slice
    choices = map((does_nothing, handler).__getitem__, is_free)

    class UntracedHandler:
        __call__ = property(partial(next, choices))

    return UntracedHandler()
