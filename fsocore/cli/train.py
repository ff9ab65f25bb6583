"""`fsocore train`, and the hidden `fsocore job` that runs one for the dashboard."""

from functools import partial
from pathlib import Path
from typing import Any

import click

import fsocore
from fsocore.cli.leaderboard import print_study
from fsocore.cli.options import json_option, link_from, link_settings, options, pairs, shares_option, take
from fsocore.errors import LinkError, ValueRangeError
from fsocore.quantities import LINK
from fsocore.study.settings import ALL_MODELS, LOG_RULES, QUICK_MODELS, RUN_RULES, TrainSettings

_say = partial(click.echo, err=True)


@click.command()
@click.option(
    "--models",
    metavar="LIST",
    help=f"Any of {', '.join(ALL_MODELS)}. [default all; with --data, {', '.join(QUICK_MODELS)}]",
)
@options(RUN_RULES, vars(TrainSettings()))
@shares_option
@click.option("--search", is_flag=True, help="Run the paper's grid searches in place of using its chosen settings.")
@click.option("--data", type=click.Path(path_type=Path), metavar="FILE", help="A log of your own measurements.")
@click.option("--target", metavar="COLUMN", help="The log's column to predict.")
@click.option("--log-target", is_flag=True, help="Learn and score the target's log10, as Cn² needs.")
@click.option("--features", metavar="LIST", help="The log's columns to learn from. [default every fit numeric one]")
@click.option(
    "--rename",
    metavar="OLD=NEW",
    multiple=True,
    callback=pairs,
    help="Read a column under a name that is understood, such as Sicht=visibility_m or Stamp=time. Repeatable.",
)
@click.option("--single-rows", is_flag=True, help="Keep `best` from using earlier rows, so the planner can use it.")
@options(LOG_RULES)
@link_settings
@json_option
def train(data: Path | None, as_json: bool, **flags: Any) -> None:
    """Train and score attenuation models, and store the run.

    Without --data this is the paper's study, which takes a few minutes. The link's settings matter only for a log:
    they give its wavelength, and turn received power into attenuation.

    Example: fsocore train --data log.csv --target attenuation_db_km --models rf,best
    """
    if data and take(flags, ["set", "rows", "shares"]):
        raise ValueRangeError("--set, --rows and --shares describe a built-in set. Leave them out with --data.")
    if (flags["target_kind"] or "").lower() == "received-power" and not take(flags, ["length_km", "link_file"]):
        raise LinkError("Received power needs the link's length. Pass --length-km, or --link FILE.")
    link = link_from(flags) if take(flags, [*LINK, "link_file", "preset"]) else None
    settings = take(flags, TrainSettings.__dataclass_fields__)
    print_study(fsocore.train(data, say=_say, link=link, **settings), as_json)


@click.command(hidden=True)
@click.argument("run")
def job(run: str) -> None:
    from fsocore.runs.store import find_run
    from fsocore.study.training import run_job

    run_job(find_run(run), _say)
