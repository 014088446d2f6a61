"""Which kind of memory ran short, and what helps against each."""

from __future__ import annotations

import math
import re

from sparkflame.analysis.explain.memory.use import MB, is_local, memory, owner, room
from sparkflame.model.memory_series import Point

HEAP = "heap"
PYTHON = "python"
NATIVE = "native"

_MARGIN = 1.5
_STEP = 128 * MB
_JVM_AT_LEAST = 256 * MB

_LESS_IN_PYTHON = (
    "Make that line hold less at once: work on a part at a time, use more partitions, or lower"
    " spark.sql.execution.arrow.maxRecordsPerBatch."
)
_LESS_IN_SCRIPT = (
    "Make the script hold less at once: aggregate or write in Spark before collecting."
)
_LESS_IN_HEAP = {
    "executor": "Make tasks hold less at once: use more partitions, and avoid huge groups,"
    " collect_list and large broadcasts.",
    "driver": "Bring less to the driver: collect fewer rows, and broadcast only small tables.",
}

FOR_WORKER_LIMIT = (
    f"{_LESS_IN_PYTHON} Or raise spark.executor.pyspark.memory, which is divided among an"
    " executor's cores, and counts address space. More spark.executor.memory does not help."
)
FOR_HUGE_REQUEST = f"{_LESS_IN_PYTHON} No setting helps: the machine itself refused that much."


_OWN_LIMITS = (
    ("Metaspace|class space", "Raise -XX:MaxMetaspaceSize, in extraJavaOptions."),
    (
        "array size|array length",
        "No heap can hold an array of over 2 GB. Split the value or group.",
    ),
    (
        "[Dd]irect",
        "Read fewer or smaller blocks at once. Or raise -XX:MaxDirectMemorySize, in"
        " extraJavaOptions, and memoryOverhead by as much.",
    ),
)


def overhead_for(point: Point) -> int:
    """What would hold all that is outside its heap, with a margin."""
    # A heap that is not all resident hides that much of the rest.
    needed = point.python + max(point.native, _JVM_AT_LEAST)
    return math.ceil(_MARGIN * needed / _STEP) * _STEP


def for_heap(whose: str, is_in_task: bool) -> str:
    return (
        f"{_LESS_IN_HEAP['executor' if is_in_task else 'driver']} Or raise spark.{whose}.memory."
        " More memoryOverhead does not help the heap."
    )


def for_error(error: str) -> str | None:
    """Where the JVM has a limit of its own for that kind of memory."""
    return next((advice for words, advice in _OWN_LIMITS if re.search(words, error)), None)


def for_outside_heap(cause: str, whose: str, is_in_task: bool, point: Point | None) -> str:
    if cause == NATIVE:
        change = "Look for what takes it: direct buffers, native libraries or threads."
    else:
        change = _LESS_IN_PYTHON if is_in_task else _LESS_IN_SCRIPT
    needed = overhead_for(point) if point else 0
    value = f" to at least {needed // MB}m" if point and needed > room(point) else ""
    setting = f"raise spark.{whose}.memoryOverhead{value}"
    if point and is_local(point):
        setting = "run it where more memory is free"
    elif not (point and point.enforced):
        setting += ", which reserves that memory on YARN and Kubernetes"
    return (
        f"{change} Or {setting}. Raising spark.{whose}.memory enlarges the heap, which is not what"
        " ran short."
    )


def for_container(point: Point) -> tuple[str, str, str]:
    """The cause, how the memory divides, and the advice, for a process at its limit."""
    heap = point.jvm - point.native
    native = f", at least {memory(point.native)} of it outside its heap" if point.native else ""
    parts = f"Python had {memory(point.python)}, and the JVM {memory(point.jvm)}{native}."
    whose = owner(point)
    if point.limit and room(point) <= 0 and heap > point.python + point.native:
        return HEAP, parts, f"The heap may grow past the limit. Lower spark.{whose}.memory."
    cause = PYTHON if point.python >= point.native else NATIVE
    return cause, parts, for_outside_heap(cause, whose, point.role != "driver", point)
