"""What sparkflame needs of a file system. Failures are `OSError`s."""

from __future__ import annotations

import tempfile
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import BinaryIO, Callable, NamedTuple, Protocol


class File(NamedTuple):
    path: str
    """In its one canonical spelling, with `/` between the parts."""
    size: int


class FileSystem(Protocol):
    def canonical(self, path: str) -> str: ...

    def match(self, pattern: str) -> list[str]:
        """The canonical paths that a path or a glob names."""

    def walk(self, path: str) -> list[File]:
        """The file itself, or all the files below the folder."""

    def open(self, path: str) -> AbstractContextManager[BinaryIO]: ...

    def replacing(self, path: str) -> AbstractContextManager[BinaryIO]: ...


@contextmanager
def staged(publish: Callable[[str], None]) -> Iterator[BinaryIO]:
    """A local file whose name is passed on once it has been written whole."""
    with tempfile.NamedTemporaryFile(prefix="sparkflame-") as local:
        yield local  # type: ignore[misc]
        local.flush()
        publish(local.name)
