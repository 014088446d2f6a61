from __future__ import annotations

import os
import warnings

import click

from sparkflame.commands.console import print_text, say
from sparkflame.commands.reading import read
from sparkflame.commands.top import top_text
from sparkflame.times import parse_duration


@click.command()
@click.argument("pid", type=click.IntRange(1))
@click.option("--duration", default="30s", show_default=True, help="Ctrl-C ends it sooner.")
@click.option("-o", "--output", default="sparkflame-profiles", show_default=True, metavar="FOLDER")
@click.option("--sampler", type=click.Choice(["auto", "jmx", "async", "perf"]), default="auto")
@click.option("--metrics", metavar="LIST", help="Of wall, cpu, alloc and lock. Default: wall,cpu.")
@click.option("--interval", metavar="TIME", help="The shortest interval. Default: 20ms.")
@click.option("--budget", metavar="P%", help="What it may cost. Default: 1%.")
def record(pid: int, duration: str, output: str, **options: str | None) -> None:
    """Profile a JVM of yours that is already running on this machine."""
    from sparkflame import attach

    micros = parse_duration(duration)
    settings = {key: value for key, value in options.items() if value is not None}
    # The JVM has a working folder of its own.
    settings["output"] = output if ":/" in output else os.path.abspath(output)  # noqa: PTH100

    say(f"recording process {pid} for {duration}")
    caught: list[warnings.WarningMessage] = []
    try:
        with warnings.catch_warnings(record=True) as caught:
            folder = attach.record(pid, micros, settings)
            profile = read([folder])
    finally:
        # The JVM's warnings are mostly in the profile's notes too.
        for message in dict.fromkeys(str(each.message) for each in caught):
            say(f"warning: {message}")
    print_text(top_text(profile, by=[], limit=12))
    print_text(f"\nThe profile is in {folder.removeprefix('file://')}")
