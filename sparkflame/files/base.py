"""What sparkflame needs of a file system. Failures are `OSError`s."""

from __future__ import annotations

from contextlib import AbstractContextManager
from typing import BinaryIO, NamedTuple, Protocol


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
