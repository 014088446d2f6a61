"""One flame graph of a whole Spark application, from the SQL operator to the Python line."""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING, Any

from sparkflame.errors import SparkflameError, SparkflameWarning

if TYPE_CHECKING:
    from sparkflame.loading import load
    from sparkflame.model import Profile
    from sparkflame.spark.builder import configure
    from sparkflame.spark.recording import Recording, profile

__all__ = [
    "Profile",
    "Recording",
    "SparkflameError",
    "SparkflameWarning",
    "configure",
    "load",
    "profile",
]

# Imported on first use, so that the command line starts without numpy or pyspark.
_HOMES = {
    "Profile": "sparkflame.model",
    "load": "sparkflame.loading",
    "configure": "sparkflame.spark.builder",
    "profile": "sparkflame.spark.recording",
    "Recording": "sparkflame.spark.recording",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'sparkflame' has no attribute {name!r}")
    return getattr(importlib.import_module(_HOMES[name]), name)


def load_ipython_extension(shell: Any) -> None:
    from sparkflame.spark.magic import register

    register(shell)


def __dir__() -> list[str]:
    return __all__
