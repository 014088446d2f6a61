"""Reads a profile folder, finished or not, from its segments alone."""

from __future__ import annotations

import re
from collections import defaultdict
from typing import NamedTuple

from sparkflame import files
from sparkflame.errors import SparkflameError
from sparkflame.model import ProfileBuilder
from sparkflame.readers.segment import DamagedSegment, Header, read_segment

_SEGMENT = re.compile(r"(.*)/segments/[^/.][^/]*\.jsonl[^/]*")
_PLACE = re.compile(r"(.+)-(\d+)-(\d+)\.jsonl\.gz")
_LISTINGS = 5


class _Place(NamedTuple):
    """The range of its writer's sequence that a segment covers."""

    writer: str
    first: int
    last: int


def folder_of(path: str) -> str | None:
    """The profile folder that a file marks, if it is a segment."""
    match = _SEGMENT.fullmatch(path)
    return match[1] if match else None


def read_folder(folder: str, into: ProfileBuilder) -> None:
    for _ in range(_LISTINGS):
        builder = ProfileBuilder()
        try:
            _read_segments(folder, builder)
        except FileNotFoundError:
            continue  # Its writer compacted it meanwhile.
        except OSError as error:
            raise SparkflameError(f"cannot read {folder}: {error.strerror or error}") from None
        into.absorb(builder)
        return
    raise SparkflameError(f"cannot read {folder}: its segments keep vanishing")


def _place_of(path: str) -> _Place:
    match = _PLACE.fullmatch(path.rsplit("/", 1)[-1])
    return _Place(match[1], int(match[2]), int(match[3])) if match else _Place(path, 0, 0)


def _read_segments(folder: str, builder: ProfileBuilder) -> None:
    system = files.file_system(folder)
    paths = [file.path for file in system.walk(f"{folder}/segments") if folder_of(file.path)]
    headers: dict[str, list[Header]] = defaultdict(list)
    damaged = []
    covered: dict[str, int] = {}
    # Of segments that start together the widest comes first, and replaces the others.
    for path in sorted(paths, key=lambda path: (*_place_of(path)[:2], -_place_of(path).last)):
        place = _place_of(path)
        if place.last > covered.get(place.writer, -1):
            try:
                with system.open(path) as stream:
                    header = read_segment(stream, path, builder)
                headers[header.writer].append(header)
                covered[place.writer] = place.last
            except DamagedSegment as damage:
                damaged.append(str(damage))
    if damaged and not headers:
        raise SparkflameError(f"{folder} has no readable segment: {damaged[0]}")
    builder.coverage.notes += [f"skipped a segment: {damage}" for damage in damaged]
    for own in headers.values():
        absent = own[-1].last - sum(header.last - header.first + 1 for header in own)
        if absent > len(damaged):
            builder.coverage.notes.append(
                f"{folder} lacks {absent} of its {own[-1].last} segments (expired, or deleted)"
            )
        if not own[-1].final:
            builder.coverage.notes.append(
                f"{folder} is not finished: its job is still running, or was killed"
            )
