import click

from sparkflame.jar import jar_path


@click.command()
def jar() -> None:
    """Print the jar's path."""
    click.echo(jar_path())
