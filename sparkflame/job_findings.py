"""What a JVM runs in a child process for its findings. It needs numpy, and nothing else.

The arguments are a segment's path, a limit in seconds, one in bytes, and a view: a metric and then
any roles, with commas between them, or nothing. Work starts once standard input closes. The first
line printed is JSON, and the rest are for a log.
"""

from __future__ import annotations

import io
import json
import signal
import sys
from contextlib import suppress
from pathlib import Path

from sparkflame.analysis.explain import explain
from sparkflame.model import ProfileBuilder
from sparkflame.readers.segment import read_segment

_OUT_OF_MEMORY = 4


def _keep_within(seconds: int, growth: int) -> None:
    """The alarm ends this process even if the JVM is killed."""
    with suppress(OSError, ImportError, AttributeError, ValueError):
        import resource

        signal.alarm(seconds)
        size = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (size + growth, size + growth))
        # Should the machine run short all the same, the kernel kills this process first.
        Path("/proc/self/oom_score_adj").write_text("1000")


def main() -> None:
    segment, seconds, growth, view = sys.argv[1:]
    metric, *roles = view.split(",")
    _keep_within(int(seconds), int(growth))
    sys.stdin.read()
    builder = ProfileBuilder()
    try:
        # From memory, since a read of a file first reserves all that it is allowed to take.
        read_segment(io.BytesIO(Path(segment).read_bytes()), "the profile", builder)
        profile = builder.finish(metric or None).filter(metric=metric or None, role=roles or None)
        explanation = explain(profile)
    except MemoryError:
        sys.exit(_OUT_OF_MEMORY)
    lines = [json.dumps(explanation.document(profile)), *explanation.in_brief()]
    sys.stdout.buffer.write("\n".join(lines).encode())
