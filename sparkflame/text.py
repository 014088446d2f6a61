"""Makes users' text safe to print."""

import re

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """Control characters could end a line, steer a terminal, or make XML invalid."""
    return _CONTROL.sub(" ", text)


def clean_frame(frame: str) -> str:
    """As a folded file can hold it."""
    return printable(frame.replace(";", ","))
