"""Reads an application's profile from its Spark UI, or from the History Server."""

from __future__ import annotations

import io
import re

from sparkflame.errors import SparkflameError
from sparkflame.model import ProfileBuilder
from sparkflame.readers.segment import read_segment
from sparkflame.text import printable

_UI_PAGE = re.compile(r"(?<!/)/(sparkflame|jobs|stages|storage|environment|executors|SQL)(/.*)?$")
_TIMEOUT_SECONDS = 60
_LONGEST_MESSAGE = 1000


def is_live(name: str) -> bool:
    return name.lower().startswith(("http://", "https://"))


def read_live(url: str, builder: ProfileBuilder, last: int | None) -> None:
    """The URL may be that of any of the UI's pages, behind a proxy too."""
    from http.client import HTTPException
    from urllib.error import HTTPError
    from urllib.request import urlopen

    base = _UI_PAGE.sub("", re.sub(r"[?#].*", "", url)).rstrip("/")
    route = f"{base}/sparkflame/api/segment" + (f"?last={last}" if last else "")
    no_tab = (
        f"{base} has no sparkflame tab: it is not the UI of a job that runs the plugin."
        " For a History Server, add /history/<app id>"
    )
    try:
        with urlopen(route, timeout=_TIMEOUT_SECONDS) as response:
            body = response.read()
    except HTTPError as error:
        if error.headers.get_content_type() == "text/plain":
            said = printable(error.read(_LONGEST_MESSAGE).decode(errors="replace")).strip()
            raise SparkflameError(f"{base} answered {error.code}: {said}") from None
        refusal = f"{base} refused the request: {error.code} {error.reason}"
        raise SparkflameError(no_tab if error.code == 404 else refusal) from None
    except (OSError, HTTPException, ValueError) as error:
        raise SparkflameError(f"cannot reach {base}: {getattr(error, 'reason', error)}") from None
    # Spark answers a path that it does not know with its own front page.
    if not body.startswith(b"\x1f\x8b"):
        raise SparkflameError(no_tab)
    own = ProfileBuilder()
    read_segment(io.BytesIO(body), route, own)
    builder.absorb(own)
