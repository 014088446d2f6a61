"""The settings that Python itself needs. The JVM checks them all, and warns of bad ones."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from typing import Callable

from sparkflame.errors import SparkflameError
from sparkflame.times import parse_duration

PREFIX = "spark.sparkflame."


def as_text(settings: Mapping[str, object]) -> dict[str, str]:
    """Keyword arguments as Spark settings: `python=False`, `metrics=["wall"]`, a `Path`."""
    return {
        key: ",".join(map(str, value)) if isinstance(value, (list, tuple, set)) else str(value)
        for key, value in settings.items()
        if value is not None
    }


def wants_memory(metrics: str) -> bool:
    """Takes the setting `metrics`, which is empty by default."""
    return not metrics.strip() or "memory" in metrics.lower()


def pace(setting: Callable[[str], str]) -> tuple[float, float]:
    """The shortest interval in seconds, and the budget as a share."""
    interval, budget = 0.02, 0.01
    with suppress(SparkflameError):
        interval = max(0.001, parse_duration(setting("interval")) / 1e6)
    number, percent, _ = setting("budget").partition("%")
    with suppress(ValueError):
        budget = float(number) / 100 if percent and 0 < float(number) <= 100 else budget
    return interval, budget
