"""The `fsocore` command."""

import errno
import io
import os
import sys
from pkgutil import resolve_name

import click

import fsocore
from fsocore.core.errors import FsoError, did_you_mean, quote
from fsocore.core.insides import collect_less_often
from fsocore.jobs.machine import calm_threads, share_one_allocator

# Each command's module. A command loads only its own.
_MODULE_OF = {
    **{name: name for name in ("equipment", "network", "nowcast", "air", "underwater", "weather", "runs")},
    **dict.fromkeys(["availability", "compare"], "availability"),
    **dict.fromkeys(["plan", "predict"], "plan"),
    **dict.fromkeys(["dataset", "train", "explain"], "study"),
    "import": "importing",
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted([*self.commands, *_MODULE_OF])

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULE_OF:
            return super().get_command(ctx, cmd_name)
        function = "import_step" if cmd_name == "import" else cmd_name
        command: click.Command = resolve_name(f"fsocore.cli.{_MODULE_OF[cmd_name]}:{function}")
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in self.list_commands(ctx) and not args[0].startswith("-") and not ctx.resilient_parsing:
            ctx.fail(f"No such command {quote(args[0])}.{did_you_mean(args[0], self.list_commands(ctx))}")
        return super().resolve_command(ctx, args)

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except FsoError as error:
            click.echo(f"Error: {error}", err=True)
            ctx.exit(2)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(fsocore.__version__, prog_name="fsocore")
def commands() -> None:
    """Plan a free-space optical link against real weather."""


@commands.command()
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


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Redirected on Windows, the output cannot always hold a unit sign or a user's column name.
        sys.stdout.reconfigure(errors="replace")
    calm_threads()
    share_one_allocator()
    collect_less_often()
    try:
        commands(prog_name="fsocore")
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        # What is left in the buffer would fail again as Python exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        click.echo(
            f"Error: Cannot write the output: {error.strerror}. Free some space, or write it elsewhere.", err=True
        )
        sys.exit(2)
