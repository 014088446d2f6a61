"""Signals the calling thread as it touches new memory.

A line that takes memory quickly is seldom the one that a timer finds running. The kernel's count of
page faults finds it. Only faults in the program's own code count, so no system call is interrupted.
"""

from __future__ import annotations

import os
import struct
import threading
from contextlib import suppress
from operator import ge

from . import libc
from .steps import Step, call, get, when

# Not where it is used: a signal's handler may have interrupted another import.
with suppress(ImportError):
    import fcntl

_SYSTEM_CALLS = {"x86_64": 298, "aarch64": 241}
_SOFTWARE, _PAGE_FAULTS = 1, 2
_DISABLED, _EXCLUDE_KERNEL, _EXCLUDE_HYPERVISOR = 1, 1 << 5, 1 << 6
_ATTRIBUTES = struct.Struct("IIQQ16xQ16x")
_CLOSE_ON_EXEC = 8
_DISABLE, _REFRESH, _PERIOD, _ID = 0x2401, 0x2402, 0x40082404, 0x80082407
_F_SETOWN_EX, _F_OWNER_TID = 15, 0


class PageFaults:
    """It signals once, and then not until it is armed again."""

    def __init__(self) -> None:
        self._file = -1
        self._due: int | None = None
        self._has_signal_left = False

    @property
    def is_open(self) -> bool:
        return self._file >= 0

    @property
    def is_armed(self) -> bool:
        return self._due is not None

    def open(self, signal_number: int) -> None:
        """Raises OSError where the kernel does not allow it."""
        import ctypes

        number = _SYSTEM_CALLS.get(os.uname().machine) if struct.calcsize("P") == 8 else None
        with open("/proc/self/status", "rb") as status:
            # A filter may kill a process for a system call that it does not know.
            if number is None or "fcntl" not in globals() or b"Seccomp:\t2" in status.read():
                raise OSError("perf_event_open is not known to be safe")
        flags = _DISABLED | _EXCLUDE_KERNEL | _EXCLUDE_HYPERVISOR
        # With a period of 1, the kernel would ignore later ones.
        attributes = _ATTRIBUTES.pack(_SOFTWARE, _ATTRIBUTES.size, _PAGE_FAULTS, 1 << 20, flags)
        this_thread_on_any_core = map(ctypes.c_long, (0, -1, -1, _CLOSE_ON_EXEC))
        file = libc.function("syscall", releases_gil=True)(
            ctypes.c_long(number), attributes, *this_thread_on_any_core
        )
        if file < 0:
            raise OSError("perf_event_open failed")
        try:
            fcntl.fcntl(file, fcntl.F_SETSIG, signal_number)
            owner = struct.pack("ii", _F_OWNER_TID, threading.get_native_id())
            fcntl.fcntl(file, _F_SETOWN_EX, owner)
            fcntl.fcntl(file, fcntl.F_SETFL, os.O_ASYNC)
        except OSError:
            os.close(file)
            raise
        self._number = ctypes.c_uint64()
        self._at_number = ctypes.byref(self._number)
        self._file = file

    def arm(self, faults: int) -> None:
        """Signals after that many more."""
        self.disarm()
        self._number.value = faults
        if self._control(_PERIOD, self._at_number):
            self._due = self._count() + faults
            # The argument adds to the signals that it may send.
            self._control(_REFRESH, int(not self._has_signal_left))
            self._has_signal_left = True

    def disarm(self) -> None:
        if self._due is not None:
            self._control(_DISABLE, 0)
            self._has_signal_left = not self.has_fired()
            self._due = None

    def disarm_step(self) -> Step:
        file = get(self, "_file")
        return when(call(ge, file, 0), call(libc.function("ioctl"), file, _DISABLE, 0))

    def has_fired(self) -> bool:
        return self._due is not None and self._count() >= self._due

    def close(self) -> None:
        if self.is_open:
            os.close(self._file)
            self._file, self._due = -1, None

    def _count(self) -> int:
        # Should the job have closed the file, its number may by now be that of one of its own.
        if not self._control(_ID, self._at_number):
            return 0
        libc.function("read")(self._file, self._at_number, 8)
        return self._number.value

    def _control(self, request: int, argument: object) -> bool:
        return bool(libc.function("ioctl")(self._file, request, argument) == 0)
