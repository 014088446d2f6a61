from __future__ import annotations

from typing import Any

import click

from sparkflame.commands.reading import inputs_argument, reading_options
from sparkflame.commands.writing import read_and_write


@click.command()
@inputs_argument
@click.option("-o", "--output", default="-", metavar="FILE", help="Default: standard output.")
@click.option("--format", "format_name", metavar="F", help="folded or html. Default: by extension.")
@reading_options
def merge(**options: Any) -> None:
    """Merge the inputs into one profile."""
    read_and_write(**options)
