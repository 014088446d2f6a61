"""One flame graph of a whole Spark application, from the SQL operator to the Python line."""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING, Any

from sparkflame.errors import SparkflameError, SparkflameWarning

if TYPE_CHECKING:
    from sparkflame.model import Profile
    from sparkflame.readers import load

__all__ = ["Profile", "SparkflameError", "SparkflameWarning", "load"]

# Imported on first use, so that the command line starts without numpy or pyspark.
_HOMES = {"Profile": "sparkflame.model", "load": "sparkflame.readers"}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'sparkflame' has no attribute {name!r}")
    return getattr(importlib.import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
