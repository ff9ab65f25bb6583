"""`fsocore app`."""

import click

import fsocore


@click.command()
@click.option("--port", type=click.IntRange(1, 65535), help="[default: 8501, or the next that is free]")
@click.option(
    "--address",
    default="127.0.0.1",
    show_default=True,
    help="Any other lets other machines in, without a sign-in.",
)
@click.option("--allow-host", multiple=True, metavar="NAME", help="A further name that browsers reach it by.")
def app(port: int | None, address: str, allow_host: tuple[str, ...]) -> None:
    """Serve the dashboard."""
    fsocore.serve(port, address, allow_host)
