"""Durations and moments as users write them, in the store's microseconds."""

from __future__ import annotations

import re
import time
from datetime import datetime
from typing import Union

from sparkflame.errors import SparkflameError

Moment = Union[str, float, datetime]

MICROS = {"ns": 1e-3, "us": 1, "ms": 1e3, "s": 1e6, "m": 6e7, "min": 6e7, "h": 36e8, "d": 864e8}

_DURATION = re.compile(rf"(\d+(?:\.\d+)?) ?({'|'.join(MICROS)})")


def parse_duration(text: str) -> float:
    match = _DURATION.fullmatch(text.strip())
    if not match or not float(match[1]):
        raise SparkflameError(f"{text!r} is not a duration such as 10ms, 30s, 5min or 2h")
    return float(match[1]) * MICROS[match[2]]


def parse_moment(moment: Moment) -> float:
    """Takes ISO 8601 (local time without an offset), seconds since the epoch, or a time ago."""
    if isinstance(moment, datetime):
        return moment.timestamp() * 1e6
    text = str(moment).strip()
    if re.fullmatch(r"\d+(\.\d*)?", text):
        return float(text) * 1e6
    if _DURATION.fullmatch(text):
        return time.time() * 1e6 - parse_duration(text)
    try:
        return datetime.fromisoformat(text.replace("Z", "+00:00")).timestamp() * 1e6
    except (ValueError, OverflowError):
        raise SparkflameError(
            f"{text!r} is not a time such as 2026-03-01T14:30:00, seconds since the epoch,"
            " or 10min (ago)"
        ) from None
