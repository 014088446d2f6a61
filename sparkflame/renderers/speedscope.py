"""speedscope's own JSON."""

from __future__ import annotations

import json
from typing import BinaryIO

from sparkflame.model import METRICS, Profile

_UNITS = {"ms": "milliseconds", "bytes": "bytes", "samples": "none"}


def write(profile: Profile, out: BinaryIO) -> None:
    totals = sorted(profile.stack_totals().items())
    frames = sorted({frame for stack, _ in totals for frame in stack})
    number_of = {frame: number for number, frame in enumerate(frames)}.__getitem__
    weights = [value / METRICS[profile.metric].stored_per_unit for _, value in totals]
    sampled = {
        "type": "sampled",
        "name": profile.metric,
        "unit": _UNITS[profile.unit],
        "startValue": 0,
        "endValue": sum(weights),
        "samples": [list(map(number_of, stack)) for stack, _ in totals],
        "weights": weights,
    }
    document = {
        "$schema": "https://www.speedscope.app/file-format-schema.json",
        "exporter": "sparkflame",
        "shared": {"frames": [{"name": frame} for frame in frames]},
        "profiles": [sampled],
    }
    out.write(json.dumps(document, separators=(",", ":")).encode() + b"\n")
