"""Files wherever they are: on this machine, on a Hadoop file system, or in an object store."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO

from sparkflame.errors import SparkflameError
from sparkflame.files import object_store
from sparkflame.files.base import File, FileSystem
from sparkflame.files.local import LocalFiles
from sparkflame.pyspark_path import require_pyspark

__all__ = ["File", "FileSystem", "file_system", "reading", "replacing"]


def scheme_of(path: str) -> str:
    match = re.match(r"([a-zA-Z][a-zA-Z0-9+.-]+):/", path)
    return match[1].lower() if match else "file"


def file_system(path: str) -> FileSystem:
    if scheme_of(path) == "file":
        return LocalFiles()
    scheme = scheme_of(path)
    if scheme in object_store.EXTRAS and (object_store.is_installed(scheme) or not _in_spark()):
        return object_store.ObjectStore(path)
    require_pyspark()
    from sparkflame.files.hadoop import HadoopFiles

    return HadoopFiles()


def _in_spark() -> bool:
    """A running session's Hadoop can reach the stores that its cluster is set up for."""
    pyspark = sys.modules.get("pyspark")
    return (
        getattr(getattr(pyspark, "SparkContext", None), "_active_spark_context", None) is not None
    )


@contextmanager
def reading(path: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise SparkflameError(f"cannot read {path}: {error.strerror or error}") from None


@contextmanager
def replacing(path: str) -> Iterator[BinaryIO]:
    """A stream that becomes the file only if all goes well; until then an old file stays whole."""
    try:
        with file_system(path).replacing(path) as out:
            yield out
    except OSError as error:
        raise SparkflameError(f"cannot write {path}: {error.strerror or error}") from None
