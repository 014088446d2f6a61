import os
import sys

import click


class _PassThrough(click.Command):
    """Leaves every argument to spark-submit, unless the first asks for help."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        asks_for_help = args[:1] in (["-h"], ["--help"])
        return super().parse_args(ctx, args[:1] if asks_for_help else ["--", *args])


@click.command(cls=_PassThrough, options_metavar="")
@click.argument("arguments", metavar="ARGS...", nargs=-1, required=True, type=click.UNPROCESSED)
def submit(arguments: tuple[str, ...]) -> None:
    """Run spark-submit with the profiler added.

    ARGS are spark-submit's own. Your jars and plugins are kept, and the exit code is the job's.
    Choose where the profile goes with --conf spark.sparkflame.output=PATH.
    """
    from sparkflame.spark import submit

    sys.exit(submit.submit(arguments, os.environ))
