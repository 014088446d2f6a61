"""Reads a profile folder, finished or not, from its segments alone."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Collection
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from operator import attrgetter
from typing import Any, Callable, NamedTuple

from sparkflame import files
from sparkflame.errors import SparkflameError
from sparkflame.model import Coverage, ProfileBuilder
from sparkflame.readers.segment import DamagedSegment, Header, parse_segment, read_records
from sparkflame.readers.stack_decoder import StackDecoder

_SEGMENT = re.compile(r"(.*)/segments/[^/.][^/]*\.jsonl[^/]*")
_PLACE = re.compile(r"(.+)-(\d+)-(\d+)\.jsonl\.gz")
_LAST = attrgetter("last")
_LISTINGS = 5
_READ_AHEAD = 2


class _Place(NamedTuple):
    """The range of its writer's sequence that a segment covers."""

    writer: str
    first: int
    last: int

    def lies_within(self, other: _Place) -> bool:
        is_inside = other.first <= self.first and self.last <= other.last
        return self != other and self.writer == other.writer and is_inside


def folder_of(path: str) -> str | None:
    """The profile folder that a file marks, if it is a segment."""
    match = _SEGMENT.fullmatch(path)
    return match[1] if match else None


def read_folder(
    folder: str, into: ProfileBuilder, on_read: Callable[[int], None] = lambda _: None
) -> None:
    for _ in range(_LISTINGS):
        builder = ProfileBuilder()
        # A segment that vanishes was compacted meanwhile, so the folder is listed anew.
        with files.reading(folder), suppress(FileNotFoundError):
            _read_segments(folder, builder, on_read)
            into.absorb(builder)
            return
    raise SparkflameError(f"cannot read {folder}: its segments keep vanishing")


def _place_of(path: str) -> _Place:
    match = _PLACE.fullmatch(path.rsplit("/", 1)[-1])
    return _Place(match[1], int(match[2]), int(match[3])) if match else _Place(path, 0, 0)


def _in_order(folder: str) -> list[tuple[_Place, files.File]]:
    """Of segments that start together the widest comes first, and replaces the others."""
    found = files.file_system(folder).walk(f"{folder}/segments")
    placed = [(_place_of(file.path), file) for file in found if folder_of(file.path)]
    return sorted(placed, key=lambda each: (each[0].writer, each[0].first, -each[0].last))


def _current(placed: list[tuple[_Place, files.File]]) -> list[tuple[_Place, files.File]]:
    """Those that no other replaces."""
    covered: dict[str, int] = {}
    current = []
    for place, file in placed:
        if place.last > covered.get(place.writer, -1):
            covered[place.writer] = place.last
            current.append((place, file))
    return current


def current_segments(folder: str) -> list[str]:
    with files.reading(folder):
        return [file.path for _, file in _current(_in_order(folder))]


def newer_segments(folder: str, known: Collection[str]) -> list[str]:
    """The current segments that hold anything which the known ones do not."""
    reached = _last_by_writer(known)
    with files.reading(folder):
        current = _current(_in_order(folder))
    return [file.path for place, file in current if place.last > reached.get(place.writer, 0)]


def count_absent(known: Collection[str], newer: Collection[str]) -> int:
    """How many segments were written after the known ones, and are not among the newer."""
    reached = _last_by_writer(known)
    written = sum(last - reached.get(name, 0) for name, last in _last_by_writer(newer).items())
    return written - sum(
        place.last - max(place.first - 1, reached.get(place.writer, 0))
        for place in map(_place_of, newer)
    )


def _last_by_writer(paths: Collection[str]) -> dict[str, int]:
    return {place.writer: place.last for place in sorted(map(_place_of, paths), key=_LAST)}


def _read_segments(folder: str, builder: ProfileBuilder, on_read: Callable[[int], None]) -> None:
    system = files.file_system(folder)

    def parse(path: str) -> list[Any]:
        with system.open(path) as stream:
            return parse_segment(stream, path)

    placed = _in_order(folder)
    waiting = deque(_current(placed))
    stacks = StackDecoder(builder)
    headers, damaged = [], []
    with ThreadPoolExecutor(_READ_AHEAD) as pool:
        parsing: deque[tuple[_Place, files.File, Future[list[Any]]]] = deque()
        while waiting or parsing:
            while waiting and len(parsing) <= _READ_AHEAD:
                place, file = waiting.popleft()
                parsing.append((place, file, pool.submit(parse, file.path)))
            place, file, records = parsing.popleft()
            try:
                headers.append(read_records(records.result(), file.path, builder, stacks))
            except DamagedSegment as damage:
                damaged.append(str(damage))
                # Any that it should have replaced are read in its stead.
                waiting += _current([each for each in placed if each[0].lies_within(place)])
            on_read(file.size)
    note_gaps(folder, sorted(headers), damaged, builder)


def note_gaps(
    folder: str, headers: list[Header], damaged: list[str], builder: ProfileBuilder
) -> None:
    """Says which segments are damaged or absent. Each writer's headers come in order."""
    if damaged and not headers:
        raise SparkflameError(f"{folder} has no readable segment: {damaged[0]}")
    notes = [f"skipped a segment: {damage}" for damage in damaged]
    for writer in {header.writer for header in headers}:
        own = [header for header in headers if header.writer == writer]
        absent = own[-1].last - sum(header.last - header.first + 1 for header in own)
        if absent > len(damaged):
            notes.append(
                f"{folder} lacks {absent} of its {own[-1].last} segments (expired, or deleted)"
            )
        if not own[-1].final:
            notes.append(f"{folder} is not finished: its job is still running, or was killed")
    attempts = {header.writer for header in headers if header.writer.startswith("driver-")}
    # A stored profile may have several attempts under one application id.
    if len(attempts) > len({header.application for header in headers}):
        notes.append(
            f"{folder} holds {len(attempts)} attempts, which number their stages and queries alike:"
            " a number has the samples of all, and the plan and metrics of only one"
        )
    builder.coverage.add(Coverage(notes=notes))
