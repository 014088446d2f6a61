"""Turns files into a `Profile`."""

from __future__ import annotations

import sys
from typing import Callable

from sparkflame import files
from sparkflame.errors import SparkflameError
from sparkflame.model import ProfileBuilder
from sparkflame.readers.formats import read_file
from sparkflame.readers.inputs import Inputs
from sparkflame.readers.limits import Unreadable
from sparkflame.readers.live import read_live
from sparkflame.readers.sink import ReadOptions
from sparkflame.readers.store import read_folder

SKIPPED = "skipped a file: "


def read_inputs(
    inputs: Inputs,
    options: ReadOptions,
    builder: ProfileBuilder,
    last: int | None = None,
    on_read: Callable[[int], None] = lambda _: None,
) -> None:
    """Reads them on this machine, and tells `on_read` of the bytes as they go by."""
    for url in inputs.urls:
        read_live(url, builder, last)
    for folder in inputs.folders:
        read_folder(folder, builder, on_read)
    if inputs.has_stdin:
        builder.absorb(read_file(sys.stdin.buffer, "standard input", options))
    for file, is_named in inputs.files.items():
        try:
            with files.reading(file.path), files.file_system(file.path).open(file.path) as stream:
                builder.absorb(read_file(stream, file.path, options, on_read, is_named=is_named))
        except Unreadable as error:
            if is_named:
                raise
            builder.coverage.notes.append(skipped(error))


def skipped(error: SparkflameError) -> str:
    return f"{SKIPPED}{error}"
