"""Turns files into a `Profile`."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import Union

from sparkflame.model import Profile, ProfileBuilder
from sparkflame.readers.inputs import find_inputs
from sparkflame.readers.store import read_folder

Location = Union[str, "os.PathLike[str]"]


def load(paths: Location | Iterable[Location]) -> Profile:
    """Reads profile folders, folders of them, globs or Hadoop URLs as one profile."""
    names = [paths] if isinstance(paths, (str, os.PathLike)) else paths
    builder = ProfileBuilder()
    for folder in find_inputs([os.fspath(name) for name in names]):
        read_folder(folder, builder)
    return builder.build()
