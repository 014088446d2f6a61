"""The C library. Its functions return errors and never raise them, as the watcher requires."""

from __future__ import annotations

from functools import lru_cache
from typing import Any


@lru_cache(maxsize=None)
def function(name: str, *, releases_gil: bool = False) -> Any:
    """Raises ImportError in a Python without ctypes."""
    import ctypes

    loader = ctypes.CDLL if releases_gil else ctypes.PyDLL
    library = loader(None)
    # Before glibc 2.34, the timers are in a library of their own.
    return getattr(library if hasattr(library, name) else loader("librt.so.1"), name)
