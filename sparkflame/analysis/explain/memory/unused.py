"""Executors that never used most of what was reserved for them."""

from __future__ import annotations

import math
from collections.abc import Iterator

from sparkflame.analysis.explain.finding import Finding
from sparkflame.analysis.explain.memory.remedies import overhead_for
from sparkflame.analysis.explain.memory.use import GB, MB, MemoryUse, finding, memory, owner

_LEAST_SAVED = 3 * GB // 2
_HEAP_STEP = GB // 2

# Spark keeps this much of a heap for itself, and gives tasks and caches 60% of the rest.
_SPARKS_OWN = 300 * MB
_HEAP_PER_USE = 2


def find(use: MemoryUse) -> Iterator[Finding]:
    points = [point for point in use.points if owner(point) == "executor"]
    has_spilled = any(stage["total"].get("spilled_bytes") for stage in use.stages)
    is_judged = use.is_whole and use.stages and len({point.limit for point in points}) == 1
    counters = use.profile.coverage.counters
    is_unsampled = counters["python_missing_us"] > counters["task_us"] / 4
    misses_python = is_unsampled or "memory" not in use.profile.metrics
    if not is_judged or has_spilled or misses_python or use.failures:
        return
    heap, limit = max(point.heap for point in points), points[0].limit
    outside = max(point.python + point.native for point in points)
    new_heap = max(GB, math.ceil((_HEAP_PER_USE * heap + _SPARKS_OWN) / _HEAP_STEP) * _HEAP_STEP)
    overhead = max(map(overhead_for, points))
    enough = new_heap + overhead
    if heap + outside <= limit / 2 and limit - enough >= max(limit / 4, _LEAST_SAVED):
        yield finding(
            "memory-unused",
            1 - (heap + outside) / limit,
            "the executors' memory",
            f"Each executor reserves {memory(limit)}. In this profile, none used more than"
            f" {memory(heap)} of heap, and {memory(outside)} outside it.",
            f"For input of this size, spark.executor.memory={new_heap // MB}m and"
            f" spark.executor.memoryOverhead={overhead // MB}m would do, which is"
            f" {memory(enough)} an executor. Spark adds any pyspark.memory and offHeap.size on"
            " top.",
            limit_bytes=limit,
            enough_bytes=enough,
        )
