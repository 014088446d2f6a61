from __future__ import annotations

from typing import Any

import click

from sparkflame.commands.reading import categories_option, inputs_argument, read, reading_options
from sparkflame.commands.writing import check_output, opened


@click.command()
@inputs_argument
@click.option("-o", "--output", required=True, metavar="FILE.html", help="- is standard output.")
@categories_option
@reading_options
def report(
    inputs: tuple[str, ...],
    output: str,
    by: list[str] | None,
    categories: str | None = None,
    **options: Any,
) -> None:
    """Write the flame graph viewer, with the findings, as one offline page."""
    from sparkflame.readers.categories import read_categories
    from sparkflame.renderers import html

    rules = read_categories(categories)
    profile = read(inputs, check_output(output), **options)
    with opened(output) as out:
        out.write(html.page(profile.by(*by) if by else profile, rules).encode())
