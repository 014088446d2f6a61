"""Turns files into a `Profile`."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import Union

from sparkflame.model import Profile, ProfileBuilder
from sparkflame.readers.inputs import find_inputs
from sparkflame.readers.live import is_live, read_live
from sparkflame.readers.store import read_folder

Location = Union[str, "os.PathLike[str]"]


def load(paths: Location | Iterable[Location], *, last: int | None = None) -> Profile:
    """Reads profile folders, folders of them, globs, Hadoop URLs and live Spark UIs as one profile.

    `last` asks a live UI for only that many of its newest windows.
    """
    given = [paths] if isinstance(paths, (str, os.PathLike)) else paths
    names = [os.fspath(name) for name in given]
    builder = ProfileBuilder()
    for url in filter(is_live, names):
        read_live(url, builder, last)
    for folder in find_inputs([name for name in names if not is_live(name)]):
        read_folder(folder, builder)
    return builder.build()
