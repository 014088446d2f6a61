"""Reads a file of JSON documents, such as repeated answers of one API, each by its shape."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import Any

from sparkflame.readers import flink, json_dumps, speedscope, uber
from sparkflame.readers.limits import PastLimit, Unreadable
from sparkflame.readers.segment import read_coverage, read_records
from sparkflame.readers.sink import Sink

_START = r'(?:\{\s*"|\[\s*[{\]])'
_AT_START = re.compile(rf"\s*{_START}")
_NEXT = re.compile(rf"(?m)(?:^\ufeff?|(?<=\]))(?={_START})")
_KNOWN_KEY = re.compile(r'"(stackTrace|threadDump|endTimestamp|endValue)" ?:')
_LOG_LINE = re.compile(r'\{.{0,200}"level": ?"[A-Z]+"')
_BLANKS = re.compile(r"[\s\ufeff]*")
_MOST_DAMAGED = 100


def recognises(head: str) -> bool:
    """A loop that saves dumps may print the date before each."""
    return bool(_KNOWN_KEY.search(head) or _AT_START.match(head)) and not _LOG_LINE.match(head)


def read(text: str, sink: Sink) -> str | None:
    """Returns what the file should hold, unless it is sparkflame's own and may be empty."""
    expected = None
    seen: set[int] = set()
    for document in _documents(text, sink):
        expected = _read_one(document, sink, seen) or expected
    return expected


def _read_one(document: Any, sink: Sink, seen: set[int]) -> str | None:
    if isinstance(document, list) or "stackTrace" in document:
        return json_dumps.read_rest(document, sink)
    if "threadDump" in document:
        return json_dumps.read_jcmd(document, sink)
    if "stacktrace" in document:
        return uber.read_record(document, sink)
    if "endTimestamp" in document:
        return flink.read(document, sink, seen)
    if "profiles" in document and "shared" in document:
        return speedscope.read(document, sink)
    if "windows" not in document:
        raise Unreadable("is JSON, but no thread dump or profile that sparkflame knows")
    for window in document["windows"]:
        read_records(window["records"], sink.name, sink.builder)
    sink.builder.coverage.add(read_coverage(document.get("coverage", {}), sink.name))
    return None


def _documents(text: str, sink: Sink) -> Iterator[Any]:
    """What lies between them, or is cut, is skipped and counted."""
    decoder = json.JSONDecoder()
    errors: list[ValueError] = []
    position = counted = found = 0
    line = 1
    while (position := _BLANKS.match(text, position).end()) < len(text):  # type: ignore[union-attr]
        if _AT_START.match(text, position):
            try:
                document, position = decoder.raw_decode(text, position)
            except json.JSONDecodeError as error:
                errors.append(error)
            except RecursionError:
                raise PastLimit("is JSON that is nested too deeply to be read") from None
            else:
                found += 1
                yield document
                continue
        if len(errors) > _MOST_DAMAGED:
            raise errors[0]
        following = _NEXT.search(text, position + 1)
        end = following.end() if following else len(text)
        line, counted = line + text.count("\n", counted, position), position
        sink.skip(line, text[position:end].rstrip().count("\n") + 1)
        position = end
    if not found:
        raise errors[0] if errors else ValueError("no JSON starts a line")
