"""The `fsocore` command."""

import atexit
import gc
import io
import os
import sys

import click

from fsocore import __version__
from fsocore.cli.air import air
from fsocore.cli.app import app
from fsocore.cli.availability import availability
from fsocore.cli.dataset import dataset
from fsocore.cli.explain import explain
from fsocore.cli.network import network
from fsocore.cli.nowcast import nowcast
from fsocore.cli.plan import plan
from fsocore.cli.predict import predict
from fsocore.cli.runs import runs
from fsocore.cli.train import job, train
from fsocore.cli.underwater import underwater
from fsocore.cli.weather import weather
from fsocore.errors import FsoError


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except FsoError as error:
            click.echo(f"Error: {error}", err=True)
            ctx.exit(2)


@click.group(
    cls=_Commands,
    commands=[
        app,
        plan,
        predict,
        availability,
        network,
        nowcast,
        air,
        underwater,
        weather,
        dataset,
        train,
        explain,
        runs,
        job,
    ],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
@click.version_option(__version__, prog_name="fsocore")
def commands() -> None:
    """Plan a free-space optical link against real weather."""


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Redirected on Windows, the output cannot always hold a unit sign or a user's column name.
        sys.stdout.reconfigure(errors="replace")
    # Collecting while pandas loads, and again at exit, would take a tenth of a short command.
    if not {"app", "train", "job"} & set(sys.argv[1:2]):
        gc.set_threshold(100_000)
    # LightGBM's threads spin while they wait, which on a busy machine makes a fit of seconds take minutes.
    os.environ.setdefault("OMP_WAIT_POLICY", "passive")
    atexit.register(gc.freeze)
    commands(prog_name="fsocore")
