from __future__ import annotations

import sys
from typing import Any

import click

from sparkflame.commands.reading import inputs_argument, read, reading_options


@click.command()
@inputs_argument
@click.option("-o", "--output", metavar="FILE", help="Default: standard output.")
@click.option("--format", "format_name", metavar="F", help="folded.")
@reading_options
def merge(
    inputs: tuple[str, ...],
    output: str | None,
    format_name: str | None,
    by: list[str] | None,
    **filters: Any,
) -> None:
    """Merge the inputs into one profile."""
    from sparkflame import renderers

    profile = read(inputs, **filters)
    if by:
        profile = profile.by(*by)
    if output in (None, "-"):
        renderers.write(profile, sys.stdout.buffer, format_name or "folded")
    else:
        renderers.save(profile, output, format_name)
