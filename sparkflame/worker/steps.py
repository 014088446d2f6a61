"""Builds small programs out of built-in iterators, so that they run without Python bytecode.

A step is an endless iterator. To run it is to take its next value. For example,
`call(add, call(time.monotonic), 1)` gives the time plus one, each time that it runs.

The garbage collector runs the job's finalizers on whichever thread starts it. So a step on a
thread of ours must keep to these rules:

- It calls only built-ins that cannot fail.
- It creates containers only inside `without_collector`. Up to Python 3.11, creating one can start
  the collector.
- Inside `without_collector` it never releases the GIL, so the job cannot find the collector off.
- It uses no regular expression and turns no number into text. These check for signals, and in
  Python 3.12.0 to 3.12.2 that starts the collector even while it is off.
"""

from __future__ import annotations

import gc
from functools import reduce
from itertools import cycle, repeat, starmap
from operator import getitem, is_, truth
from typing import Any, Callable, Iterator

Step = Iterator[Any]

_STEPS = (map, starmap, zip, repeat, cycle)


def step(value: Any) -> Step:
    """A step as it is, and anything else as a step that always gives it."""
    return value if isinstance(value, _STEPS) else repeat(value)


def call(function: Callable[..., Any], *arguments: Any) -> Step:
    return map(function, *map(step, arguments)) if arguments else starmap(function, repeat(()))


def pack(*values: Any) -> Step:
    return zip(*map(step, values))


def get(owner: object, name: str) -> Step:
    return call(getattr, owner, name)


def put(owner: object, name: str, value: Any) -> Step:
    return call(setattr, owner, name, value)


def in_order(*steps: Step) -> Step:
    return reduce(lambda first, second: call(is_, first, second), steps)


def when(condition: Step, then: Any, otherwise: Any = None) -> Step:
    """Runs only the branch that the condition chooses."""
    return call(next, call(getitem, (step(otherwise), step(then)), call(truth, condition)))


class _EnablesCollector:
    __del__ = staticmethod(gc.enable)


def without_collector(*steps: Step) -> Step:
    """The collector comes back as a guard object dies, so also after a MemoryError."""
    guards = {True: _EnablesCollector, False: object}
    guard_type = call(guards.get, call(gc.isenabled), call(gc.disable))
    return in_order(call(type.__call__, guard_type), in_order(*steps))
