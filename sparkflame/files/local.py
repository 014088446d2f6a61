"""This machine's files."""

from __future__ import annotations

import glob
import os
import shutil
import stat
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO
from urllib.parse import unquote, urlparse

from sparkflame.files.base import File


def _local(path: str) -> Path:
    return Path(unquote(urlparse(path).path) if path.startswith("file:") else path).expanduser()


def _is_stream(path: Path) -> bool:
    return path.exists() and not path.is_file() and not path.is_dir()


def _fail(error: OSError) -> None:
    raise error


class LocalFiles:
    def canonical(self, path: str) -> str:
        return _local(path).resolve().as_posix()

    def match(self, pattern: str) -> list[str]:
        path = _local(pattern)
        if _is_stream(path):
            return [str(path)]
        names = [str(path)] if path.exists() else glob.glob(str(path), recursive=True)  # noqa: PTH207
        return sorted(Path(name).resolve().as_posix() for name in names)

    def walk(self, path: str) -> list[File]:
        if not Path(path).is_dir():
            return [File(path, Path(path).stat().st_size)]
        found = []
        for folder, _, names in os.walk(path, onerror=_fail):
            for file in (Path(folder, name) for name in names):
                # A running job renames and compacts its files.
                with suppress(FileNotFoundError):
                    status = file.stat()
                    # Opening a pipe waits for a writer, and none may come.
                    if stat.S_ISREG(status.st_mode):
                        found.append(File(file.as_posix(), status.st_size))
        return sorted(found)

    def open(self, path: str) -> BinaryIO:
        return Path(path).open("rb")

    @contextmanager
    def replacing(self, path: str) -> Iterator[BinaryIO]:
        if _is_stream(_local(path)):
            with _local(path).open("wb") as out:
                yield out
            return
        target = _local(path).resolve()
        target.parent.mkdir(parents=True, exist_ok=True)
        partial = target.with_name(f".{uuid.uuid4().hex}.tmp")
        try:
            with partial.open("wb") as out:
                yield out
            if target.exists():
                shutil.copymode(target, partial)
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)
