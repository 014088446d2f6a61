"""The command line: one thin file a verb. Heavy imports wait until a verb runs."""

from __future__ import annotations

import gc
import os
import sys
import warnings
from typing import Any

import click

from sparkflame.commands import demo, diff, explain, jar, merge, record, report, submit, top
from sparkflame.commands.console import say
from sparkflame.errors import SparkflameError, SparkflameWarning


class _Sparkflame(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        # A command builds millions of small objects and no cycles; collecting would only cost time.
        gc.set_threshold(1_000_000)
        with warnings.catch_warnings():
            warnings.simplefilter("default", SparkflameWarning)
            warnings.showwarning = lambda message, *_, **__: say(f"warning: {message}")
            try:
                return super().invoke(ctx)
            except SparkflameError as error:
                say(f"error: {error}")
                ctx.exit(2)
            except BrokenPipeError:
                # As if by SIGPIPE: click would exit with 1, which is diff's word for a regression.
                os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
                ctx.exit(141)


@click.group(cls=_Sparkflame, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="sparkflame")
def main() -> None:
    """One flame graph of a whole Spark application."""


for _module in (demo, jar, submit, top, merge, record, report, diff, explain):
    main.add_command(getattr(_module, _module.__name__.rpartition(".")[2]))
