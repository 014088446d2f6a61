from __future__ import annotations

import json
import re
import sys
from typing import TYPE_CHECKING, Any, BinaryIO

import click

from sparkflame.commands.console import say
from sparkflame.commands.reading import json_option, read, reading_options
from sparkflame.commands.writing import check_output, opened

if TYPE_CHECKING:
    from sparkflame.analysis.diff import FunctionChange
    from sparkflame.model import Profile

_EXTENSIONS = {".json": "json", ".folded": "folded", ".html": "html"}


def _percentage(_context: object, _option: object, text: str | None) -> float | None:
    if text is not None and not re.fullmatch(r"\d*\.?\d+%", text):
        raise click.BadParameter("expected a percentage, such as 10%")
    return None if text is None else float(text[:-1]) / 100


@click.command()
@click.argument("before")
@click.argument("after")
@click.option("-o", "--output", default="-", metavar="FILE", help="Default: standard output.")
@click.option(
    "--format",
    "format_name",
    type=click.Choice(["table", "json", "folded", "html"]),
    help="Default: by extension, else table.",
)
@click.option(
    "-n", "--limit", type=click.IntRange(0), default=20, metavar="N", help="Table rows; 0 for all."
)
@click.option(
    "--fail-over",
    metavar="P%",
    callback=_percentage,
    help="Exit with 1 if the total, or a function beyond noise, grew by this share of BEFORE.",
)
@json_option
@reading_options
def diff(
    before: str,
    after: str,
    output: str,
    format_name: str | None,
    limit: int,
    fail_over: float | None,
    as_json: bool,
    by: list[str] | None,
    **options: Any,
) -> None:
    """Print what grew and what shrank."""
    from sparkflame.analysis.diff import comparable, function_changes, is_judged, regression

    plain = output.removesuffix(".gz")
    by_extension = next((name for end, name in _EXTENSIONS.items() if plain.endswith(end)), "table")
    form = "json" if as_json else format_name or by_extension
    check = check_output(output)
    sides = [read([name], check, **options) for name in (before, after)]
    old, new = comparable(*(side.by(*by) if by else side for side in sides))
    rows = function_changes(old, new)
    with opened(output, form) as out:
        if form == "html":
            from sparkflame.renderers.html import comparison_page

            out.write(comparison_page(old, new, rows, [_title(before), _title(after)]).encode())
        else:
            _write(old, new, rows, form, limit, out)
    if fail_over is not None and not is_judged(old, new):
        say("warning: with no sample counts, --fail-over judges only the total; see --interval")
    if fail_over is not None and (grown := regression(rows, old.total, new.total, fail_over)):
        say(f"{grown}, which is over {fail_over * 100:g}%")
        sys.exit(1)


def _title(name: str) -> str:
    """A page is passed around, and a URL may hold a password."""
    return re.sub(r"(?<=://)[^/]*@", "", name)


def _write(
    old: Profile, new: Profile, rows: list[FunctionChange], form: str, limit: int, out: BinaryIO
) -> None:
    from sparkflame.renderers import folded, terminal

    if form == "folded":
        folded.write_pair(old, new, out)
    elif form == "json":
        totals = {"metric": old.metric, "unit": old.unit, "before": old.total, "after": new.total}
        document = {**totals, "functions": [row._asdict() for row in rows]}
        out.write(json.dumps(document, indent=2).encode() + b"\n")
    else:
        out.write(terminal.change_table(old, new, rows, limit).encode() + b"\n")
