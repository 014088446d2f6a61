"""The limits of an input, past which it is refused."""

from sparkflame.errors import SparkflameError

MAX_LINE = 4 << 20
MAX_DEPTH = 20_000

MAX_WHOLE_FILE = 1 << 30
"""For the formats that are parsed in memory, once decompressed."""

MAX_RATIO = 500
RATIO_HOLDS_FROM = 16 << 20


class Unreadable(SparkflameError):
    """The input is no profile, or a damaged one. The message continues the input's name."""


class PastLimit(SparkflameError):
    """The message continues the input's name."""


def check_depth(depth: int) -> None:
    if depth > MAX_DEPTH:
        raise PastLimit(f"has a stack of more than {MAX_DEPTH:,} frames, which is the limit")


def max_decompressed(compressed_size: int) -> int:
    return max(RATIO_HOLDS_FROM, MAX_RATIO * compressed_size)
