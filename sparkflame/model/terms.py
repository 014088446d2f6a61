"""The vocabulary of a profile: stacks, labels and metrics."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple, Union

from numpy.typing import NDArray

from sparkflame.shared_rules import SHARED

FORMAT_VERSION = 1

Stack = tuple[str, ...]
"""Frames, root first."""

Labels = Mapping[str, Union[str, int]]
Column = NDArray[Any]

NUMERIC_LABELS = tuple(SHARED["numeric_labels"].split())
LABELS = tuple(SHARED["labels"].split())

NO_VALUE = SHARED["no_value"]
"""Stands for a label that a sample lacks."""

WINDOW = "window"
"""No label, but a profile can be split by it as by one."""

LAST_MOMENT = 2**57
"""In microseconds since the epoch. A later time is damage."""

KEY_COLUMNS = ("stack", "labels", "start", "end", "line")
"""What sets a row apart. `start` and `end` are microseconds since the epoch, or 0 if unknown."""


class Metric(NamedTuple):
    unit: str
    stored_per_unit: int


BARE = "samples"
"""Counts whose unit is unknown. They are never mixed with another metric."""

TIME = "time"
"""While inputs are read: time that its file does not call wall or cpu."""

METRICS = {
    "wall": Metric("ms", 1000),
    "cpu": Metric("ms", 1000),
    "alloc": Metric("bytes", 1),
    "lock": Metric("ms", 1000),
    "memory": Metric("bytes", 1),
    BARE: Metric("samples", 1),
}
