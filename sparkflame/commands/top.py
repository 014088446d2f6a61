from __future__ import annotations

import time
import warnings
from contextlib import nullcontext, suppress
from typing import TYPE_CHECKING, Any

import click

from sparkflame.commands.console import print_json, print_text, say
from sparkflame.commands.grouping import groups, title_of
from sparkflame.commands.reading import inputs_argument, json_option, read, reading_options
from sparkflame.text import printable

if TYPE_CHECKING:
    from sparkflame.model import Profile


@click.command()
@inputs_argument
@click.option(
    "-n", "--limit", type=click.IntRange(0), default=20, metavar="N", help="Rows; 0 for all."
)
@click.option("--sort", type=click.Choice(["self", "total"]), default="self")
@click.option("--callers", metavar="F", help="Split this function's time by who calls it.")
@click.option("--callees", metavar="F", help="Split this function's time by what it calls.")
@click.option("--watch", is_flag=True, help="Refresh every two seconds, until Ctrl-C.")
@json_option
@reading_options
def top(
    inputs: tuple[str, ...],
    limit: int,
    sort: str,
    watch: bool,
    as_json: bool,
    by: list[str] | None,
    callers: str | None = None,
    callees: str | None = None,
    **filters: Any,
) -> None:
    """Print the hottest functions, self and total."""
    if callers is not None and callees is not None:
        raise click.UsageError("give either --callers or --callees")
    if watch and "-" in inputs:
        raise click.UsageError("--watch cannot read standard input again")
    with suppress(KeyboardInterrupt) if watch else nullcontext():
        while True:
            with warnings.catch_warnings(record=True) as caught:
                profile = read(inputs, **filters)
            if watch:
                click.clear()
            for warning in caught:
                say(f"warning: {warning.message}")
            if callers is not None or callees is not None:
                _print_neighbours(profile, by or [], limit, as_json, callers, callees)
            elif as_json:
                print_json(top_data(profile, by or [], limit, sort))
            else:
                print_text(top_text(profile, by or [], limit, sort))
            if not watch:
                return
            time.sleep(2)


def top_data(profile: Profile, by: list[str], limit: int, sort: str) -> dict[str, Any]:
    from sparkflame.analysis.top import top_functions
    from sparkflame.analysis.uncertainty import about_metric, sample_count

    return {
        "metric": profile.metric,
        "unit": profile.unit,
        "total": profile.total,
        "samples": sample_count(profile),
        "functions": [
            {**labels, **row._asdict()}
            for labels, group in groups(profile, by)
            for row in top_functions(group, sort)[: limit or None]
        ],
        "notes": about_metric(profile),
        "gaps": profile.coverage.gaps(),
    }


def top_text(profile: Profile, by: list[str], limit: int, sort: str = "self") -> str:
    from sparkflame.analysis.top import top_functions
    from sparkflame.analysis.uncertainty import about_metric
    from sparkflame.renderers.terminal import function_table, headline, table_notes

    lines = [headline(profile)]
    shown = []
    for labels, group in groups(profile, by):
        if labels:
            lines.append(f"\n{title_of(labels, group)}")
        rows = top_functions(group, sort)[: limit or None]
        lines.append(function_table(rows, profile.unit))
        shown += rows
    return "\n".join(lines + table_notes(shown, profile.unit) + about_metric(profile))


def _print_neighbours(
    profile: Profile,
    by: list[str],
    limit: int,
    as_json: bool,
    callers: str | None,
    callees: str | None,
) -> None:
    from sparkflame.analysis.neighbours import find_function, neighbours
    from sparkflame.renderers.terminal import headline, share_table

    function = find_function(profile, callers or callees or "")
    side = "callees" if callers is None else "callers"
    parts = [
        (labels, group, neighbours(group, function, callers=side == "callers")[: limit or None])
        for labels, group in groups(profile, by)
    ]
    if as_json:
        rows = [{**labels, **row._asdict()} for labels, _, found in parts for row in found]
        about = {"metric": profile.metric, "unit": profile.unit, "function": function}
        print_json({**about, side: rows, "gaps": profile.coverage.gaps()})
        return
    print_text(f"{headline(profile)}\n{side} of {printable(function)}, as shares of its total")
    for labels, group, found in parts:
        if found:
            title = f"\n{title_of(labels, group)}\n" if labels else ""
            print_text(title + share_table(found, profile.unit, "function"))
