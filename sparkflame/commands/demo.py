from __future__ import annotations

from pathlib import Path

import click

from sparkflame.commands.console import print_text, say
from sparkflame.commands.reading import read
from sparkflame.commands.top import top_text


@click.command()
def demo() -> None:
    """Profile a bundled job on a local two-executor cluster, into the current folder."""
    from sparkflame.spark.demo import run_demo

    say("running a small job on two local executors; this takes about a minute")
    folder = run_demo(Path("sparkflame-profiles").resolve())
    profile = read([str(folder)])
    print_text(f"{top_text(profile, by=[], limit=12)}\n\n{profile.explain()!r}")
    print_text(f"\nThe profile is in {folder}\nOpen {folder / 'report.html'} in a browser.")
