"""Reads the profile that a report.html holds."""

from __future__ import annotations

import base64
import io
import re

from sparkflame.model import ProfileBuilder
from sparkflame.readers.limits import Unreadable
from sparkflame.readers.segment import read_segment

_DATA = re.compile(rb'<script type="text/plain" id="data">([^<]*)</script>')
_COMPARISON = "side"


def recognises(head: bytes) -> bool:
    return b'<span class="brand">sparkflame</span>' in head


def read(page: bytes, name: str, builder: ProfileBuilder) -> None:
    data = _DATA.search(page)
    if not data:
        raise Unreadable("is sparkflame's page with no profile in it; pass the tab's address")
    read_segment(io.BytesIO(base64.b64decode(data[1])), name, builder)
    if any(_COMPARISON in labels for labels in builder.build().label_sets):
        raise Unreadable("compares two profiles; pass one of them")
