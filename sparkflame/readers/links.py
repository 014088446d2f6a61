"""A link to the page: the place that it names, and the filters that it holds."""

from __future__ import annotations

import os
import re
from typing import Any
from urllib.parse import parse_qsl

from sparkflame.errors import SparkflameError, warn
from sparkflame.model.terms import LABELS, NO_VALUE, NUMERIC_LABELS
from sparkflame.shared_rules import SHARED

_LINK = re.compile(r"([^?#]*\.html|(?i:https?)://[^?#]*/sparkflame/?)(?:\?([^#]*))?(?:#(.*))?")
_PASSED_AS_TEXT = ("metric", "since", "until", "focus", "ignore", *SHARED["text_labels"].split())
_NO_FILTERS = f"{SHARED['view_keys']} {SHARED['foreign_parameters']}".split()


def split_link(name: str) -> tuple[str, dict[str, Any]]:
    """The filters are arguments for `Profile.filter`. Any other name has none."""
    link = _LINK.fullmatch(name)
    # A file may have such a name. Path.exists would raise for one as long as a link.
    if not link or os.path.exists(name):  # noqa: PTH110
        return name, {}
    given = dict(parse_qsl(f"{link[2] or ''}&{link[3] or ''}"))
    for key in sorted(given.keys() & {"zoom", "search"}):
        warn(f"the link's {key} is no filter, so it is not applied; --focus keeps matching stacks")
    # The page's name for all roles but the driver, which is the default here too.
    if given.get("role") == "executors":
        del given["role"]
    return link[1], {key: _value(key, x) for key, x in given.items() if key not in _NO_FILTERS}


def _value(key: str, text: str) -> Any:
    # The page's picker chooses one thread, by its whole name.
    if key == "thread" and text != NO_VALUE:
        return f"={text}"
    if key in _PASSED_AS_TEXT:
        return text
    if key == "last":
        return _number(key, text)
    if key not in LABELS:
        raise SparkflameError(f"the link has {key}={text}, and there is no such filter")
    choices = [each.strip() for each in text.split(",")]
    return [_number(key, x) if key in NUMERIC_LABELS and x != NO_VALUE else x for x in choices]


def _number(key: str, text: str) -> int:
    if not re.fullmatch(r"[0-9]{1,18}", text):
        raise SparkflameError(f"the link has {key}={text}, which is not a whole number")
    return int(text)
