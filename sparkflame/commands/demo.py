from __future__ import annotations

from pathlib import Path

import click

from sparkflame.commands.console import print_text, say
from sparkflame.commands.reading import read
from sparkflame.commands.top import top_text


@click.command()
@click.option("--fixed", is_flag=True, help="Run the job without its two mistakes.")
def demo(fixed: bool = False) -> None:
    """Profile a bundled job on a local two-executor cluster, into the current folder."""
    from sparkflame.spark.demo import JOB, run_demo

    say("running a small job on two local executors; this takes about a minute")
    folder = run_demo(Path("sparkflame-profiles").resolve(), fixed)
    profile = read([str(folder)])
    print_text(f"{top_text(profile, by=[], limit=8)}\n\n{profile.explain()!r}")
    print_text(f"\nThe job is {JOB}\nThe profile is in {folder}")
    print_text(f"Open {folder / 'report.html'} in a browser.")
