"""Results go to standard output; everything else goes to standard error."""

import json

import click

from sparkflame.text import printable


def say(message: str) -> None:
    click.echo(f"sparkflame: {printable(message)}", err=True)


def print_text(text: str) -> None:
    # As bytes, since a console's own encoding may lack the characters of a frame.
    click.echo(text.encode(errors="replace"))


def print_json(data: object) -> None:
    click.echo(json.dumps(data, indent=2))
