"""The viewer's files, joined into pages. The jar's build runs this file by itself."""

from __future__ import annotations

import json
import re
from pathlib import Path

DATA = "@SPARKFLAME_DATA@"
"""Stands for a segment's bytes, in base64, in the offline page."""

FINDINGS = "@SPARKFLAME_FINDINGS@"
"""The same for the JSON of its findings."""

_HOME = Path(__file__).resolve().parent
_IMPORT = re.compile(r'^import [^;]*?"\./([\w-]+\.js)";\n', re.MULTILINE)
_NO_NETWORK = (
    "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:"
)


def _read(name: str) -> str:
    return (_HOME / name).read_text("utf-8")


def script() -> str:
    """The modules as one script, each after those that it imports. They share one scope."""
    bodies: dict[str, str] = {}

    def add(name: str) -> None:
        if name not in bodies:
            source = _read(name)
            for imported in _IMPORT.findall(source):
                add(imported)
            bodies[name] = re.sub(r"(?m)^export ", "", _IMPORT.sub("", source))

    add("main.js")
    return "\n".join(bodies.values())


def _rules(element: str, file: str) -> str:
    lines = _read(f"../rules/{file}").splitlines()
    rows = json.dumps([line.split("\t") for line in lines if not line.startswith("#")])
    safe = rows.replace("<", "\\u003c")
    return f'<script type="application/json" id="{element}">{safe}</script>'


def _page(head: str, scripts: str) -> str:
    rules = _rules("kinds", "frame-kinds.tsv") + _rules("shared", "shared.tsv")
    page = _read("page.html").replace("<!--head-->", f"{head}<style>{_read('style.css')}</style>")
    return page.replace("<!--scripts-->", rules + scripts)


def offline_page() -> str:
    policy = f'<meta http-equiv="Content-Security-Policy" content="{_NO_NETWORK}">'
    data = f'<script type="text/plain" id="data">{DATA}</script>'
    findings = f'<script type="text/plain" id="found">{FINDINGS}</script>'
    return _page(policy, f'{findings}{data}<script type="module">{script()}</script>')


def live_page() -> str:
    """Spark's Content-Security-Policy allows no inline script."""
    return _page("", '<script type="module" src="viewer.js"></script>')
