"""The way from Python to its JVM: one file, in a folder that only their user can enter.

Appending never waits for the reader, and what is written outlives a worker that is killed. A report
is one line of tab-separated fields, which `WorkerReport.java` reads.
"""

from __future__ import annotations

import os

from .report import Report

_MAX_UNREAD_BYTES = 16 << 20


class Channel:
    def __init__(self, folder: str) -> None:
        self._folder = folder

    def is_open(self) -> bool:
        """The JVM removes the folder when it stops listening."""
        return os.path.isdir(self._folder)

    def send(self, report: Report, worker: str, port: int) -> None:
        """Drops what cannot be written; the JVM counts the time that then has no Python frames."""
        line = encode(report, worker, port)
        flags = os.O_WRONLY | os.O_APPEND | os.O_CREAT | os.O_NOFOLLOW
        try:
            file = os.open(self._folder + "/reports", flags, 0o600)
            try:
                if os.fstat(file).st_size < _MAX_UNREAD_BYTES:
                    os.write(file, line)
            finally:
                os.close(file)
        except OSError:
            pass


def encode(report: Report, worker: str, port: int) -> bytes:
    numbers: dict[str, int] = {}
    entries = []
    for stack, line, state, samples, wall, cpu in report.entries:
        frames = " ".join([str(numbers.setdefault(frame, len(numbers))) for frame in stack])
        entries.append(f"{state} {line} {samples} {wall * 1e6:.0f} {cpu * 1e6:.0f} {frames}")
    head = (
        f"{worker} {port} {report.task} {report.start * 1e6:.0f} {report.end * 1e6:.0f}"
        f" {report.cost * 1e6:.0f} {report.stacks_cut} {report.approximate:d} {report.last:d}"
        f" {len(numbers)}"
    )
    # The leading newline ends a line that a killed worker cut; the dot proves this one whole.
    return ("\n" + "\t".join([head, *numbers, *entries, ".\n"])).encode("utf-8", "replace")
