"""Applies the rule files that Python shares with the jar and the viewer."""

from __future__ import annotations

import pkgutil
import re
from functools import cache, lru_cache

EXPRESSION = " (expression)"
"""Ends the frame of a SQL expression. The rest is the user's text, and may look like anything."""

_LONGEST_NAME = 2000

# Other tools may add a line, a place or a signature to a JVM's method. A script is no method.
_WITH_DETAIL = re.compile(
    r"(?!/)([^\s:(]+\.(?!(?:py|rb|js|php|go)[:(])[\w$<>]+)"
    r"(:-?\d+|\([^()]*\)[^\s(]*?)(?:_\[[ji01]\])*"
)


def read_rules(name: str) -> list[list[str]]:
    text = (pkgutil.get_data("sparkflame", f"rules/{name}") or b"").decode()
    return [line.split("\t") for line in text.splitlines() if not line.startswith("#")]


@cache
def _name_rules() -> list[tuple[str, re.Pattern[str], str]]:
    # ASCII, as Java reads \w and \d.
    return [
        (trigger, re.compile(pattern, re.ASCII), "".join(replacement))
        for trigger, pattern, *replacement in read_rules("frame-names.tsv")
    ]


def normalise(frame: str) -> str:
    """The name that the frame has in every JVM."""
    if len(frame) > _LONGEST_NAME:
        return frame
    if detailed := _WITH_DETAIL.fullmatch(frame):
        return normalise(detailed[1]) + detailed[2]
    if " " in frame or ":" in frame:
        return frame
    name = frame
    for trigger, pattern, replacement in _name_rules():
        if trigger in name:
            name = pattern.sub(replacement, name)
    # One rule may uncover work for an earlier one.
    return frame if name in ("", frame) else normalise(name)


@cache
def _kind_rules() -> list[tuple[str, bool, re.Pattern[str]]]:
    rules = read_rules("frame-kinds.tsv")
    return [(kind, bool(glue), re.compile(pattern)) for kind, glue, pattern in rules]


@lru_cache(maxsize=100_000)
def kind_of(frame: str) -> str:
    """Whose code it is: user, python, generated, spark, jdk, native, or marker."""
    return next((kind for kind, _, pattern in _kind_rules() if pattern.search(frame)), "user")


@lru_cache(maxsize=100_000)
def is_glue(frame: str) -> bool:
    """Whether it only passes a call on."""
    return next((glue for _, glue, pattern in _kind_rules() if pattern.search(frame)), False)
