from __future__ import annotations

from typing import Any

import click

from sparkflame.commands.reading import inputs_argument, reading_options
from sparkflame.commands.writing import read_and_write


@click.command()
@inputs_argument
@click.option("-o", "--output", required=True, metavar="FILE.html", help="- is standard output.")
@reading_options
def report(**options: Any) -> None:
    """Write the flame graph viewer as one offline page."""
    read_and_write(format_name="html", **options)
