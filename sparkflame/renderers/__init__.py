"""Turns profiles and analyses into text and files."""

from __future__ import annotations

import gzip
import importlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO, cast

from sparkflame import files
from sparkflame.errors import SparkflameError
from sparkflame.model import Profile

WITHOUT_LABELS = ("folded", "svg", "speedscope")

FORMATS = {
    "folded": (".folded", ".collapsed", ".txt"),
    "svg": (".svg",),
    "html": (".html", ".htm"),
    "speedscope": (".speedscope", ".json"),
    "pprof": (".pprof", ".pb", ".prof"),
    "parquet": (".parquet",),
}
"""Each has a module of its name with a `write` function, and these extensions."""


def format_for(path: str, format: str | None) -> str:
    if format is None:
        plain = path.lower().removesuffix(".gz")
        return next((name for name, ends in FORMATS.items() if plain.endswith(ends)), "folded")
    if format not in FORMATS:
        raise SparkflameError(f"there is no format {format!r}; they are {', '.join(FORMATS)}")
    return format


def write(profile: Profile, out: BinaryIO, format: str) -> None:
    importlib.import_module(f"{__name__}.{format}").write(profile, out)


@contextmanager
def output_file(path: str, format: str) -> Iterator[BinaryIO]:
    """Compressed where its name says so, as pprof is already."""
    with files.replacing(path) as out:
        if path.lower().endswith(".gz") and format != "pprof":
            with gzip.GzipFile("", "wb", fileobj=out) as packed:
                yield cast(BinaryIO, packed)
        else:
            yield out


def save(profile: Profile, path: str, format: str | None = None) -> None:
    format = format_for(path, format)
    with output_file(path, format) as out:
        write(profile, out, format)
