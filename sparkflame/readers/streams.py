"""From a file's bytes to its content: decompressed, within limits, and as lines."""

from __future__ import annotations

import bz2
import gzip
import io
import lzma
import zlib
from collections.abc import Iterator
from typing import Any, BinaryIO, Callable, cast

from sparkflame.readers import limits
from sparkflame.readers.limits import PastLimit, Unreadable

HEAD = 1 << 16
_BUFFER = 1 << 20
_CHUNK = 1 << 17

# The likeliest first: frames are no language, so a guess by language would be a poor one.
_ENCODINGS = ["utf_8", "utf_32", "utf_16", "cp1252", "utf_16_le", "utf_16_be"]


def _arrow(codec: str) -> Callable[[Any], Any]:
    def open_stream(stream: Any) -> Any:
        import pyarrow

        return pyarrow.CompressedInputStream(stream, codec)

    return open_stream


_DECOMPRESSORS: dict[bytes, Callable[[Any], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ\x00": lzma.open,
    b"\x28\xb5\x2f\xfd": _arrow("zstd"),
    b"\x04\x22\x4d\x18": _arrow("lz4"),
}


class _Source(io.RawIOBase):
    """Counts what is read, and can show its first bytes without using them up."""

    def __init__(self, stream: Any, on_read: Callable[[int], None]) -> None:
        self._stream = stream
        self._on_read = on_read
        self.count = 0
        self.head = self._unread = self.read_on(HEAD)

    def read_on(self, size: int) -> bytes:
        data: bytes = self._stream.read(size)
        self.count += len(data)
        self._on_read(len(data))
        return data

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._unread[: len(buffer)] or self.read_on(len(buffer))
        self._unread = self._unread[len(data) :]
        buffer[: len(data)] = data
        return len(data)


class _Chunks(io.BufferedIOBase):
    """Hands a source's bytes on as they come, since every layer of buffering is another copy."""

    def __init__(self, source: _Source) -> None:
        self._source = source
        self._head = source.head

    def readable(self) -> bool:
        return True

    def read1(self, _size: int | None = -1, /) -> bytes:
        head, self._head = self._head, b""
        return head or self._source.read_on(_CHUNK)


class _Decompressed(_Source):
    def __init__(self, compressed: _Source, decompress: Callable[[Any], Any]) -> None:
        self._compressed = compressed
        super().__init__(decompress(io.BufferedReader(compressed, HEAD)), self._check)

    def read_on(self, size: int) -> bytes:
        try:
            return super().read_on(size)
        except (EOFError, OSError, zlib.error, lzma.LZMAError) as error:
            raise Unreadable(f"is a cut or damaged archive ({error})") from None

    def _check(self, _: int) -> None:
        if self.count > limits.max_decompressed(self._compressed.count):
            raise PastLimit(
                f"grows more than {limits.MAX_RATIO} times when decompressed, which is the limit;"
                " if you trust it, decompress it first"
            )


class Content:
    """A file's content, to be read once."""

    def __init__(self, stream: BinaryIO, on_read: Callable[[int], None]) -> None:
        source = _Source(stream, on_read)
        for magic, decompress in _DECOMPRESSORS.items():
            if source.head.startswith(magic):
                source = _Decompressed(source, decompress)
                break
        self._source = source
        self.head = source.head
        self.bytes = io.BufferedReader(source, _BUFFER)

    def size(self) -> int:
        """The bytes that have been read so far."""
        return self._source.count

    def whole(self) -> bytes:
        parts = [self.head]
        # Straight from the source, since every layer of buffering is another copy.
        while part := self._source.read_on(4 * _BUFFER):
            parts.append(part)
            if self._source.count > limits.MAX_WHOLE_FILE:
                raise PastLimit("holds more than 1 GiB, which is the limit for its format")
        return b"".join(parts)

    def encoding(self) -> str | None:
        """None if it is not text."""
        import charset_normalizer

        # The head may end in the middle of a character.
        sample = self.head if len(self.head) < HEAD else self.head.rstrip(bytes(range(128, 256)))
        matches = charset_normalizer.from_bytes(sample, cp_isolation=_ENCODINGS, threshold=2)
        return min((match.encoding for match in matches), key=_ENCODINGS.index, default=None)

    def lines(self, encoding: str) -> Iterator[str]:
        text = io.TextIOWrapper(cast(BinaryIO, _Chunks(self._source)), encoding, errors="replace")
        number = 0
        while line := text.readline(limits.MAX_LINE + 1):
            number += 1
            if len(line) > limits.MAX_LINE:
                raise PastLimit(f"has a line longer than the limit of 4 MiB (line {number})")
            # Files that were joined with `cat` have a byte-order mark each.
            yield line.lstrip("\ufeff")
