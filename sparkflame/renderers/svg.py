"""A static flame graph, with no script: hovering over a frame shows its figures."""

from __future__ import annotations

from collections.abc import Iterator
from html import escape
from itertools import groupby
from typing import BinaryIO

from sparkflame.frames import kind_of
from sparkflame.model import METRICS, Profile, Stack
from sparkflame.renderers.terminal import amount, headline
from sparkflame.text import printable

_WIDTH, _MARGIN, _ROW, _TOP = 1200, 10, 17, 30
_NARROWEST = 0.3
_CHARACTER = 6.7
_COLOURS = {
    "user": "#ffb25b",
    "python": "#f3dc86",
    "generated": "#9bdba8",
    "spark": "#a9cbf0",
    "jdk": "#d3d0ee",
    "native": "#f2b1ad",
    "marker": "#dcdfe3",
}


def _boxes(
    stacks: list[tuple[Stack, float]], least: float
) -> Iterator[tuple[str, int, float, float]]:
    """Each frame's name, depth, start and value."""
    pending = [(0, 0.0, stacks)]
    while pending:
        depth, start, group = pending.pop()
        deeper = (entry for entry in group if len(entry[0]) > depth)
        for name, entries in groupby(deeper, lambda entry: entry[0][depth]):  # noqa: B023
            below = list(entries)
            value = sum(each for _, each in below)
            if value >= least:
                yield name, depth, start, value
                pending.append((depth + 1, start, below))
            start += value


def write(profile: Profile, out: BinaryIO) -> None:
    stacks = sorted(profile.stack_totals().items())
    whole = sum(value for _, value in stacks) or 1
    scale = (_WIDTH - 2 * _MARGIN) / whole
    boxes = list(_boxes(stacks, _NARROWEST / scale))
    height = _TOP + _ROW * (max((depth for _, depth, _, _ in boxes), default=0) + 1) + _MARGIN
    title = f"{headline(profile)}; frames under {_NARROWEST / scale / whole:.2%} are not drawn"
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{_WIDTH}" height="{height}"'
        f' viewBox="0 0 {_WIDTH} {height}" font-family="monospace" font-size="11">',
        '<rect width="100%" height="100%" fill="white"/>',
        f'<text x="{_MARGIN}" y="18">{escape(printable(title))}</text>',
    ]
    for name, depth, start, value in boxes:
        x, y, width = _MARGIN + start * scale, height - _MARGIN - (depth + 1) * _ROW, value * scale
        figure = amount(value / METRICS[profile.metric].stored_per_unit, profile.unit)
        # Cleaned, shortened and only then escaped, so that no entity is cut in half.
        text, room = printable(name), int((width - 6) / _CHARACTER)
        label = "" if room < 3 else text if len(text) <= room else "…" + text[1 - room :]
        parts.append(
            f"<g><title>{escape(text)} ({figure}, {value / whole:.2%})</title>"
            f'<rect x="{x:.1f}" y="{y}" width="{width:.1f}" height="{_ROW - 1}"'
            f' fill="{_COLOURS[kind_of(name)]}" stroke="white" stroke-width="0.3"/>'
            f'<text x="{x + 3:.1f}" y="{y + 12}">{escape(label)}</text></g>'
        )
    out.write("\n".join([*parts, "</svg>\n"]).encode())
