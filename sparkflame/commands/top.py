from __future__ import annotations

import time
import warnings
from contextlib import nullcontext, suppress
from typing import TYPE_CHECKING, Any

import click

from sparkflame.commands.console import print_json, print_text, say
from sparkflame.commands.reading import inputs_argument, json_option, read, reading_options
from sparkflame.text import printable

if TYPE_CHECKING:
    from sparkflame.model import Labels, Profile


@click.command()
@inputs_argument
@click.option(
    "-n", "--limit", type=click.IntRange(0), default=20, metavar="N", help="Rows; 0 for all."
)
@click.option("--sort", type=click.Choice(["self", "total"]), default="self")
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
    **filters: Any,
) -> None:
    """Print the hottest functions, self and total."""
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
            if as_json:
                print_json(top_data(profile, by or [], limit, sort))
            else:
                print_text(top_text(profile, by or [], limit, sort))
            if not watch:
                return
            time.sleep(2)


def _groups(profile: Profile, labels: list[str]) -> list[tuple[Labels, Profile]]:
    groups: list[tuple[Any, Profile]] = [({}, profile)]
    for label in labels:
        groups = [
            ({**values, label: value}, part)
            for values, group in groups
            for value, part in group.group(label).items()
        ]
    return groups


def top_data(profile: Profile, by: list[str], limit: int, sort: str) -> dict[str, Any]:
    from sparkflame.analysis.top import top_functions

    return {
        "metric": profile.metric,
        "unit": profile.unit,
        "total": profile.total,
        "functions": [
            {**labels, **row._asdict()}
            for labels, group in _groups(profile, by)
            for row in top_functions(group, sort)[: limit or None]
        ],
        "gaps": profile.coverage.gaps(),
    }


def top_text(profile: Profile, by: list[str], limit: int, sort: str = "self") -> str:
    from sparkflame.analysis.top import top_functions
    from sparkflame.renderers.terminal import amount, function_table, headline

    lines = [headline(profile)]
    for labels, group in _groups(profile, by):
        if labels:
            title = " ".join(f"{key}={'(none)' if x is None else x}" for key, x in labels.items())
            lines.append(f"\n{printable(title)}: {amount(group.total, group.unit)}")
        lines.append(function_table(top_functions(group, sort)[: limit or None], profile.unit))
    return "\n".join(lines)
