from __future__ import annotations

from typing import Any

import click

from sparkflame.commands.reading import inputs_argument, reading_options
from sparkflame.commands.writing import read_and_write


@click.command()
@inputs_argument
@click.option("-o", "--output", default="-", metavar="FILE", help="Default: standard output.")
@click.option(
    "--format",
    "format_name",
    metavar="F",
    help="folded, svg, html, speedscope, pprof or parquet. Default: by extension, else folded.",
)
@click.option("--master", metavar="URL", help="Parse and reduce on this Spark cluster.")
@reading_options
def merge(master: str | None, **options: Any) -> None:
    """Merge the inputs into one profile."""
    if master is None:
        read_and_write(**options)
    else:
        from sparkflame.spark.installation import own_context

        with own_context(master, "sparkflame merge") as context:
            read_and_write(spark=context, **options)
