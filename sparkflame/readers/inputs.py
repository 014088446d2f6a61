"""Finds what the user's inputs name."""

from __future__ import annotations

from collections.abc import Sequence

from sparkflame import files
from sparkflame.errors import SparkflameError
from sparkflame.readers.store import folder_of


def find_inputs(names: Sequence[str]) -> list[str]:
    """The profile folders, each once."""
    folders: dict[str, None] = {}
    for name in names:
        system = files.file_system(name)
        try:
            paths = system.match(name)
            found = [folder_of(file.path) for path in paths for file in system.walk(path)]
        except OSError as error:
            raise SparkflameError(f"cannot read {name}: {error.strerror or error}") from None
        if not paths:
            raise SparkflameError(f"{name} does not exist")
        if not any(found):
            raise SparkflameError(f"{name} holds no profile")
        folders.update(dict.fromkeys(filter(None, found)))
    return list(folders)
