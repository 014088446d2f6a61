"""The way from Python to its JVM: one file, in a folder that only their user can enter.

Appending never waits for the reader, and what is written outlives a worker that is killed. A report
is one line of tab-separated fields, which `WorkerReport.java` reads.
"""

from __future__ import annotations

import os
from binascii import b2a_base64
from operator import add, ge, lt

from . import libc
from .report import Report
from .sampler import is_own_error
from .steps import Step, call, get, in_order, put, step, when

_MAX_UNREAD_BYTES = 16 << 20
_APPEND = os.O_WRONLY | os.O_APPEND | os.O_CREAT | os.O_NOFOLLOW | os.O_CLOEXEC


class Channel:
    def __init__(self, folder: str) -> None:
        self._folder = folder
        self._file = -1
        self._line = b""

    def is_open(self) -> bool:
        """The JVM removes the folder when it stops listening."""
        return os.path.isdir(self._folder)

    def send(self, report: Report, worker: str, port: int) -> None:
        """Drops what cannot be written; the JVM counts the time that then has no Python frames."""
        self._append(encode(report, worker, port))

    def send_fields(self, fields: list[str]) -> None:
        self._append(_line_of(fields))

    def _append(self, line: bytes) -> None:
        try:
            file = os.open(self._folder + "/reports", _APPEND, 0o600)
            try:
                if os.fstat(file).st_size < _MAX_UNREAD_BYTES:
                    os.write(file, line)
            finally:
                os.close(file)
        except OSError as error:
            if not is_own_error(error):
                raise

    def send_raw_step(self, data: Step) -> Step:
        """`send` for the watcher. Its line is `!` and the data in base 64."""
        try:
            import ctypes
        except ImportError:
            return step(None)
        open_file = libc.function("open")
        # Apple's processors pass the further arguments of such a function in another way.
        open_file.argtypes = [ctypes.c_char_p, ctypes.c_int]
        file, line = get(self, "_file"), get(self, "_line")
        size = call(libc.function("lseek"), file, ctypes.c_long(0), os.SEEK_END)
        text = call(add, call(add, b"\n!", call(bytes.rstrip, call(b2a_base64, data))), b"\t.\n")
        write = call(libc.function("write"), file, line, call(len, line))
        append = in_order(
            put(self, "_line", text),
            when(call(lt, size, _MAX_UNREAD_BYTES), write),
            call(libc.function("close"), file),
        )
        path = os.fsencode(self._folder + "/reports")
        return in_order(
            put(self, "_file", call(open_file, path, _APPEND, 0o600)),
            when(call(ge, file, 0), append),
        )


def encode(report: Report, worker: str, port: int) -> bytes:
    numbers: dict[str, int] = {}
    entries = []
    for stack, line, state, samples, wall, cpu, source, code, memory in report.entries:
        texts = [str(numbers.setdefault(each, len(numbers))) for each in (source, code, *stack)]
        figures = f"{line} {samples} {wall * 1e6:.0f} {cpu * 1e6:.0f} {memory}"
        entries.append(" ".join([state, figures, *texts]))
    head = (
        f"{worker} {port} {report.task} {report.start * 1e6:.0f} {report.end * 1e6:.0f}"
        f" {report.cost * 1e6:.0f} {report.stacks_cut} {report.approximate:d} {report.last:d}"
        f" {len(numbers)} {report.size} {report.peak}"
    )
    return _line_of([head, *numbers, *entries, report.note])


def _line_of(fields: list[str]) -> bytes:
    # The leading newline ends a line that a killed worker cut; the dot proves this one whole.
    return ("\n" + "\t".join([*fields, ".\n"])).encode("utf-8", "replace")
