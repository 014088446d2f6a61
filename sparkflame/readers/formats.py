"""Tells a file's format by its content, and reads it."""

from __future__ import annotations

import re
from typing import BinaryIO, Callable

from sparkflame.model import ProfileBuilder
from sparkflame.readers import folded, jfr, json_documents, page, perf, thread_dump, uber
from sparkflame.readers.limits import PastLimit, Unreadable
from sparkflame.readers.segment import DAMAGE, damage_message, parse_lines, read_records
from sparkflame.readers.sink import ReadOptions, Sink
from sparkflame.readers.streams import Content

_SEGMENT = re.compile(rb'\{\s*"kind":\s*"sparkflame"')
# Python's marshal: a dictionary whose first key is a tuple of three.
_PSTATS = re.compile(rb"[{\xfb][()\xa8\xa9]\x03")
_BINARY = re.compile(rb"[\x01-\x08\x0e-\x1a]")

_NOT_READ = {
    b"PERFILE2": "is raw perf data; pass the output of `perf script`",
    b"PK\x03\x04": "is a zip archive; unpack it first",
    b"PAR1": "is Parquet, which sparkflame writes and does not read",
    b"<": "is HTML or XML; pass the profile that it was made from",
}


def read_file(
    stream: BinaryIO,
    name: str,
    options: ReadOptions,
    on_read: Callable[[int], None] = lambda _: None,
    *,
    is_named: bool = True,
) -> ProfileBuilder:
    """A page that was only found in a folder is refused: its profile is most likely there too."""
    sink = Sink(name, options)
    try:
        content = Content(stream, on_read)
        sink.size = content.size
        expected = _read(content, sink, is_named)
        return sink.finish(expected) if expected else sink.builder
    except (Unreadable, PastLimit) as error:
        raise type(error)(f"{name} {error}") from None
    except DAMAGE as error:
        raise Unreadable(damage_message(name, error)) from None


def _read(content: Content, sink: Sink, is_named: bool) -> str | None:
    """Returns what the file should hold, unless it is sparkflame's own and may be empty."""
    head = content.head
    if not head:
        raise Unreadable("is empty")
    if head.startswith(jfr.MAGIC):
        return jfr.read(content.bytes, sink)
    if _SEGMENT.match(head):
        read_records(parse_lines(content.whole(), sink.name), sink.name, sink.builder)
        return None
    if is_named and page.recognises(head) and head.startswith(b"<"):
        page.read(content.whole(), sink.name, sink.builder)
        return None
    for magic, advice in _NOT_READ.items():
        if head.startswith(magic) and (
            magic != b"<" or re.match(rb"(?i)<(!doctype|html|\?xml|svg)", head)
        ):
            raise Unreadable(advice)
    if _PSTATS.match(head):
        raise Unreadable(
            "is a pstats file of cProfile or PySpark's profiler. It holds each function's callers,"
            " but no whole stacks, so no flame graph can be made from it; `python -m pstats`"
            " reads it"
        )
    if head[257:262] == b"ustar":
        raise Unreadable("is a tar archive; unpack it first")
    # pprof's first fields hold small numbers, which no text starts with.
    if _BINARY.search(head[:32]) and head[:2] not in (b"\xff\xfe", b"\xfe\xff"):
        from sparkflame.readers import pprof

        message = pprof.parse(content.whole())
        if message is None:
            raise Unreadable("is binary, and is neither JFR nor whole pprof")
        return pprof.read(message, sink)
    encoding = content.encoding()
    if encoding is None:
        raise Unreadable("is not text, JFR or pprof")
    text = head.decode(encoding, "ignore").lstrip("\ufeff")
    if any(map(uber.begins_with, text.splitlines())):
        return uber.read(content.lines(encoding), sink)
    if json_documents.recognises(text):
        return json_documents.read(content.whole().decode(encoding, "replace"), sink)
    if perf.recognises(text):
        return perf.read(content.lines(encoding), sink)
    if any(map(thread_dump.begins_with, text.splitlines())):
        return thread_dump.read(content.lines(encoding), sink)
    return folded.read(content.lines(encoding), sink)
