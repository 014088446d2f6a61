"""The limits of an input, past which it is refused."""

from sparkflame.errors import SparkflameError

MAX_LINE = 4 << 20
MAX_DEPTH = 20_000
MAX_VALUE = 1e200

MAX_WHOLE_FILE = 1 << 30
"""For the formats that are parsed in memory, once decompressed."""

MAX_FRAMES = 100_000_000
"""In all the stacks of one segment, where a stack of any depth can take a few bytes."""

FRAMES_PER_BYTE = 100
FRAMES_HOLD_FROM = 10_000_000

MAX_RATIO = 500
RATIO_HOLDS_FROM = 16 << 20


class Unreadable(SparkflameError):
    """The input is no profile, or a damaged one. The message continues the input's name."""


class PastLimit(SparkflameError):
    """The message continues the input's name."""


def check_depth(depth: int) -> None:
    if depth > MAX_DEPTH:
        raise PastLimit(f"has a stack of more than {MAX_DEPTH:,} frames, which is the limit")


def check_frames(frames: int, size: int) -> None:
    """For formats in which stacks share their frames."""
    if frames > FRAMES_HOLD_FROM and frames > FRAMES_PER_BYTE * size:
        raise PastLimit(f"has more than {FRAMES_PER_BYTE} frames for each byte, which is the limit")


def max_decompressed(compressed_size: int) -> int:
    return max(RATIO_HOLDS_FROM, MAX_RATIO * compressed_size)
