"""Turns profiles and analyses into text and files."""

from __future__ import annotations

from typing import BinaryIO

from sparkflame import files
from sparkflame.errors import SparkflameError
from sparkflame.model import Profile
from sparkflame.renderers import folded


def write(profile: Profile, out: BinaryIO, format: str) -> None:
    if format != "folded":
        raise SparkflameError(f"there is no format {format!r}; the formats are folded")
    folded.write(profile, out)


def save(profile: Profile, path: str, format: str | None = None) -> None:
    with files.replacing(path) as out:
        write(profile, out, format or "folded")
