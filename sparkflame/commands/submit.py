import os
import sys
import warnings

import click

from sparkflame.commands.console import say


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

    folders: list[str] = []
    code = submit.submit(arguments, os.environ, on_profile=folders.append)
    try:
        for folder in folders[-1:]:
            _explain(folder)
    except (Exception, KeyboardInterrupt) as error:
        # The exit code is the job's, whatever happens here.
        say(f"could not explain the profile ({str(error) or type(error).__name__})")
    sys.exit(code)


def _explain(folder: str) -> None:
    """On standard error, since standard output is the job's."""
    from sparkflame.loading import load

    # The driver has just logged the gaps.
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        explanation = load(folder).explain()
    for line in repr(explanation).splitlines():
        say(line)
