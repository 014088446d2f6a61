"""The threads that a UDF starts."""

from __future__ import annotations

from .report import JOINING, WORKER_STATES, Sample, blocked_state
from .watcher import Snapshot

# A thread that used less of a core than this since the last snapshot counts as blocked.
_BLOCKED_BELOW = 0.05


def helper_samples(now: Snapshot, before: Snapshot, ident: int, main: Sample) -> list[Sample]:
    """Their stacks continue the main thread's. They share its wall time if it waits for them."""
    found = []
    for other, (clock, trace) in now.threads.items():
        if other != ident and blocked_state(trace, WORKER_STATES) != JOINING:
            earlier = before.threads[other][0] if other in before.threads else 0
            # A new thread can have the id of one that ended.
            cpu = clock - earlier if clock >= earlier else clock
            blocked = clock > 0 and cpu < _BLOCKED_BELOW * main.wall
            found.append(Sample(main.time, main.task, trace + main.trace, 0, cpu, blocked))
    if found and main.blocked and blocked_state(main.trace, WORKER_STATES) == JOINING:
        for each in found:
            each.wall = main.wall / len(found)
        main.wall = 0
    return found
