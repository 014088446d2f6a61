"""Reads a user's own categories: lines of `name = regular expression`."""

from __future__ import annotations

import os
import re

from sparkflame import files
from sparkflame.errors import SparkflameError
from sparkflame.readers.limits import PastLimit, Unreadable
from sparkflame.readers.streams import Content

_MOST_RULES = 1000


def read_categories(path: str | os.PathLike[str] | None) -> list[tuple[str, re.Pattern[str]]]:
    if path is None:
        return []
    name = os.fspath(path)
    rules = []
    try:
        with files.reading(name), files.file_system(name).open(name) as stream:
            content = Content(stream, lambda _: None)
            encoding = content.encoding()
            if encoding is None:
                raise Unreadable("is not text")
            for number, line in enumerate(content.lines(encoding), 1):
                if line.strip() and not line.lstrip().startswith("#"):
                    rules.append(_rule(line, number))
                if len(rules) > _MOST_RULES:
                    raise PastLimit(f"has more than the limit of {_MOST_RULES} categories")
        if not rules:
            raise Unreadable("has no line of the form `name = regular expression`")
    except (Unreadable, PastLimit) as error:
        raise SparkflameError(f"{name} {error}") from None
    return rules


def _rule(line: str, number: int) -> tuple[str, re.Pattern[str]]:
    category, _, pattern = map(str.strip, line.partition("="))
    if not (category and pattern):
        raise Unreadable(f"has no `name = regular expression` in line {number}")
    try:
        return category, re.compile(pattern)
    except (re.error, OverflowError, RecursionError) as error:
        raise Unreadable(f"has a bad regular expression in line {number}: {error}") from None
