"""Reads JFR recordings, the JDK's and async-profiler's."""

from __future__ import annotations

import math
from contextlib import suppress
from functools import cache
from typing import Any, BinaryIO

from sparkflame.errors import SparkflameError
from sparkflame.model.terms import BARE
from sparkflame.readers.jfr_chunk import HEADER, Chunk
from sparkflame.readers.limits import MAX_WHOLE_FILE, PastLimit, Unreadable
from sparkflame.readers.sink import Sink, thread_labels
from sparkflame.times import parse_duration

MAGIC = b"FLR\0"

_EXECUTION = "jdk.ExecutionSample"
_WALL = "profiler.WallClockSample"
_CPU_TIME = "jdk.CPUTimeSample"
_NATIVE = "jdk.NativeMethodSample"
_TRACE = "jdk.types.StackTrace"
_LOST = "jdk.CPUTimeSamplesLost"
_ALLOCATION_SAMPLE = "jdk.ObjectAllocationSample"
_NEW_BUFFER = "jdk.ObjectAllocationInNewTLAB"
_OUTSIDE_BUFFER = "jdk.ObjectAllocationOutsideTLAB"
_LOCK = "jdk.JavaMonitorEnter"
_PARK = "jdk.ThreadPark"
_ALLOCATION_SIZES = {
    _ALLOCATION_SAMPLE: "weight",
    _NEW_BUFFER: "tlabSize",
    _OUTSIDE_BUFFER: "allocationSize",
}
_EVENTS = {_EXECUTION, _WALL, _CPU_TIME, _NATIVE, _LOCK, _LOST, *_ALLOCATION_SIZES}

# Kinds that measure the same thing. The first that a chunk has replaces those beside it.
_RIVALS = (
    [(_CPU_TIME, {_EXECUTION, _NATIVE})],
    [(_NEW_BUFFER, {_ALLOCATION_SAMPLE}), (_ALLOCATION_SAMPLE, {_NEW_BUFFER, _OUTSIDE_BUFFER})],
)

_STATES = {"STATE_SLEEPING": "waiting", "STATE_RUNNABLE": "running", "STATE_DEFAULT": "running"}
_NATIVE_FRAMES = ("Native", "C++", "Kernel")

# What async-profiler uses where its recording says 0.
_DEFAULT_MICROS = {"cpu": 10_000, "wall": 50_000}
_SAME_MOMENT_MICROS = 1000


def read(stream: BinaryIO, sink: Sink) -> str:
    settings: dict[str, str] = {}
    chunks = 0
    previous_end = -math.inf
    while header := stream.read(HEADER.size):
        is_whole = len(header) == HEADER.size and header.startswith(MAGIC)
        _, major, _, size, *_ = HEADER.unpack(header) if is_whole else (MAGIC, 2, 0, 0)
        if major != 2:
            raise Unreadable(
                f"is JFR version {major}; sparkflame reads version 2 (JDK 11 and 8u262 on)"
            )
        if size > MAX_WHOLE_FILE:
            raise PastLimit("has a JFR chunk of more than 1 GiB, which is the limit")
        data = header + stream.read(max(0, size - HEADER.size))
        if size <= HEADER.size or len(data) < size:
            if not chunks:
                raise Unreadable("is a JFR recording that was cut before its first chunk ended")
            sink.note(f"it is cut; only its {chunks} whole chunks were read")
            break
        chunk = Chunk(data)
        # async-profiler writes its settings once. A recording's chunks follow with no gap.
        if abs(chunk.start_micros - previous_end) > _SAME_MOMENT_MICROS:
            settings = {}
        previous_end = chunk.end_micros
        _Reader(chunk, settings, sink).read()
        chunks += 1
    return "samples; the recording needs execution samples turned on"


class _Reader:
    def __init__(self, chunk: Chunk, settings: dict[str, str], sink: Sink) -> None:
        self._chunk = chunk
        self._sink = sink
        self._settings = settings
        self._stack = cache(self._stack_of)
        self._frame = cache(self._frame_of)
        for _, setting in chunk.events({"jdk.ActiveSetting"}):
            name, value = chunk.text(setting["name"]), chunk.text(setting["value"])
            settings[f"{chunk.type_names.get(setting['id'])}#{name}"] = settings[name] = value

    def read(self) -> None:
        chunk = self._chunk
        replaced = self._replaced()
        # async-profiler records a park only for a lock. The JDK records idle threads' too.
        for name, event in chunk.events(_EVENTS | {_PARK} if "lock" in self._settings else _EVENTS):
            name = _LOCK if name == _PARK else name
            if name in replaced:
                self._sink.left_out[f"{name} events, since {replaced[name]} covers the same"] += 1
                continue
            if name == _LOST:
                self._sink.left_out["CPU samples that the JVM lost"] += event["lostSamples"]
                continue
            if name == _NATIVE:
                self._sink.left_out["samples of threads in native code, which may be waits"] += 1
                continue
            state = chunk.constant("jdk.types.ThreadState", event.get("state", -1))
            state_name = chunk.text(state["name"]) if state else ""
            thread_key = event.get("sampledThread", event.get("eventThread", -1))
            thread = chunk.constant("java.lang.Thread", thread_key) or {}
            thread_name = chunk.text(thread.get("javaName") or thread.get("osName"))
            metric, value = self._weigh(name, event, state_name)
            self._sink.add(
                self._stack(event["stackTrace"]),
                metric,
                value,
                event.get("samples", 1),
                thread_labels(thread_name, "blocked" if name == _LOCK else _STATES.get(state_name)),
                chunk.epoch_micros(event["startTime"]),
            )

    def _replaced(self) -> dict[str, str]:
        """The kinds of event that would count something twice, each with the kind that is read."""
        replaced: dict[str, str] = {}
        for rivals in _RIVALS:
            for name, others in rivals:
                events = self._chunk.events({name})
                if any(self._chunk.constant(_TRACE, x["stackTrace"]) for _, x in events):
                    replaced |= dict.fromkeys(others, name)
                    break
        return replaced

    def _weigh(self, name: str, event: dict[str, Any], state: str) -> tuple[str, float]:
        settings = self._settings
        if name in _ALLOCATION_SIZES:
            return "alloc", event[_ALLOCATION_SIZES[name]]
        if name == _LOCK:
            return "lock", self._chunk.micros(event["duration"])
        if name == _CPU_TIME:
            return "cpu", self._chunk.micros(event["samplingPeriod"])
        if "interval" not in settings and "wall" not in settings:
            with suppress(SparkflameError):
                return "cpu", parse_duration(settings.get(f"{_EXECUTION}#period", ""))
            return BARE, 1
        # async-profiler batches the wall samples of a thread that has not moved.
        sampled = settings.get("event", "")
        if name == _WALL or sampled == "wall" or ("wall" in settings and state != "STATE_DEFAULT"):
            nanos = int(settings.get("wall", 0)) or (
                int(settings.get("interval", 0)) * (sampled == "wall")
            )
            return "wall", event.get("samples", 1) * (nanos / 1000 or _DEFAULT_MICROS["wall"])
        if sampled in ("", "cpu", "cpu-clock", "itimer", "ctimer"):
            return "cpu", int(settings["interval"]) / 1000 or _DEFAULT_MICROS["cpu"]
        return BARE, 1

    def _stack_of(self, key: int) -> int | None:
        trace = self._chunk.constant(_TRACE, key) or {"frames": []}
        frames = [self._frame(frame["method"], frame["type"]) for frame in trace["frames"]]
        if trace.get("truncated"):
            frames.append("[truncated]")
            self._sink.builder.coverage.counters["stacks_cut"] += 1
        return self._sink.stack(reversed(frames))

    def _frame_of(self, method_key: int, type_key: int) -> str:
        chunk = self._chunk
        method = chunk.constant("jdk.types.Method", method_key)
        if method is None:
            return "[unknown]"
        name = self._symbol(method["name"])
        owner = chunk.constant("java.lang.Class", method["type"])
        owner_name = self._symbol(owner["name"]) if owner else ""
        kind = chunk.text(
            (chunk.constant("jdk.types.FrameType", type_key) or {}).get("description")
        )
        # For native code async-profiler gives a library as the class, and no Java descriptor.
        if kind in _NATIVE_FRAMES and self._symbol(method["descriptor"]) in ("", "()L;", "(Lk;)L;"):
            return f"{name}_[k]" if kind == "Kernel" else name
        return f"{owner_name.replace('/', '.')}.{name}" if owner_name else name

    def _symbol(self, key: int) -> str:
        return self._chunk.text((self._chunk.constant("jdk.types.Symbol", key) or {}).get("string"))
