"""Turns profiles and analyses into text and files."""

from __future__ import annotations

import importlib
from typing import BinaryIO

from sparkflame import files
from sparkflame.errors import SparkflameError
from sparkflame.model import Profile

WITHOUT_LABELS = ("folded", "svg", "speedscope")

FORMATS = {
    "folded": (".folded", ".collapsed", ".txt"),
    "svg": (".svg",),
    "html": (".html", ".htm"),
    "speedscope": (".speedscope", ".json"),
    "pprof": (".pprof", ".pb.gz", ".pb", ".prof"),
    "parquet": (".parquet",),
}
"""Each has a module of its name with a `write` function, and these extensions."""


def format_for(path: str, format: str | None) -> str:
    if format is None:
        by_extension = (name for name, ends in FORMATS.items() if path.lower().endswith(ends))
        return next(by_extension, "folded")
    if format not in FORMATS:
        raise SparkflameError(f"there is no format {format!r}; they are {', '.join(FORMATS)}")
    return format


def write(profile: Profile, out: BinaryIO, format: str) -> None:
    importlib.import_module(f"{__name__}.{format}").write(profile, out)


def save(profile: Profile, path: str, format: str | None = None) -> None:
    format = format_for(path, format)
    with files.replacing(path) as out:
        write(profile, out, format)
