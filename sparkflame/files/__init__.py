"""Files wherever they are: on this machine, or on a Hadoop file system."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO

from sparkflame.errors import SparkflameError
from sparkflame.files.base import File, FileSystem
from sparkflame.files.local import LocalFiles

__all__ = ["File", "FileSystem", "file_system", "replacing"]


def scheme_of(path: str) -> str:
    match = re.match(r"([a-zA-Z][a-zA-Z0-9+.-]+):/", path)
    return match[1].lower() if match else "file"


def file_system(path: str) -> FileSystem:
    if scheme_of(path) == "file":
        return LocalFiles()
    from sparkflame.files.hadoop import HadoopFiles

    return HadoopFiles()


@contextmanager
def replacing(path: str) -> Iterator[BinaryIO]:
    """A stream that becomes the file only if all goes well; until then an old file stays whole."""
    try:
        with file_system(path).replacing(path) as out:
            yield out
    except OSError as error:
        raise SparkflameError(f"cannot write {path}: {error.strerror or error}") from None
