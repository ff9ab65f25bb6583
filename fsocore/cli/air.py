"""`fsocore air`."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

import fsocore
from fsocore.cli.importing import answers_for
from fsocore.cli.options import (
    json_option,
    link_from,
    link_options,
    models_from,
    options,
    print_json,
    print_report,
    say,
    scheduler_option,
    take,
)
from fsocore.cli.runs import shelf_command
from fsocore.core.quantities import HORIZON, JOBS, PARTICLE_UNIT, REPEATS, SEED, SOURCES
from fsocore.operations.air.settings import BUDGET, BUDGETS, estimated_s
from fsocore.present.results import report_of

_READING = ["columns", "time_column", "time_format", "date_order", "decimal", "saved_mapping"]


def _table_options(written: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        command = json_option(answers_for(_READING)(command))
        command = click.option("--out", type=Path, metavar="FILE", help=f"Write {written}.")(command)
        command = click.option("--target", metavar="COLUMN", help="The pollutant.")(command)
        return click.argument("file", type=click.Path(path_type=Path))(command)

    return decorate


def _check_out(file: Path, out: Path | None) -> None:
    from fsocore.tables.files import check_table_path

    if out:
        check_table_path(out, file)


@click.group()
def air() -> None:
    """Forecast air quality from an hourly sensor table, and what haze and dust will cost a link."""


@air.command()
@_table_options("every test forecast")
@click.option(
    "--models",
    metavar="A,B",
    help="Of default, lstm, ggo-lstm, pso-lstm, gwo-lstm, woa-lstm and random-lstm; the same after separation, such as "
    "bss-lstm and ggo-bss-lstm; or all. The baselines are always scored. [default default]",
)
@options(
    [HORIZON, BUDGET, REPEATS, SEED, JOBS, PARTICLE_UNIT], {"horizon_h": 6, "budget": "quick", "repeats": 1, "seed": 0}
)
@scheduler_option
@click.option("--full", is_flag=True, help="Also store the next day's outlook and the sources, for the dashboard.")
def evaluate(file: Path, target: str | None, out: Path | None, as_json: bool, **flags: Any) -> None:
    """Fit models on the first 80% of a record, and score them on the rest.

    Example: fsocore air evaluate station.csv --target pm2.5 --horizon-h 6 --models default,ggo-lstm
    """
    from fsocore.jobs.workers import worker_count
    from fsocore.operations.air.reading import read_hourly
    from fsocore.operations.air.settings import AirSettings
    from fsocore.present.air import findings

    _check_out(file, out)
    given = take(flags, flags.keys() - _READING)
    settings, hourly = AirSettings(**given), read_hourly(file, target, **take(flags, _READING))
    if seconds := estimated_s(
        settings.models, BUDGETS[settings.budget], len(hourly), settings.repeats, settings.jobs or worker_count()
    ):
        say(f"The LSTMs will take up to about {max(round(seconds / 60), 1):,} min.")
    study = fsocore.evaluate_air(hourly, say=say, **given)
    if out:
        fsocore.write_table(study.predictions, out)
    if as_json:
        print_json({"run": study.run.id, **study.manifest, "findings": findings(study.manifest)})
    else:
        print_report(report_of(study), f"Stored as run {study.run.id}.")


@air.command()
@_table_options("the 24 hours")
@options([PARTICLE_UNIT])
@link_options
def forecast(file: Path, target: str | None, out: Path | None, as_json: bool, **flags: Any) -> None:
    """The 24 hours after a record's last reading. For PM2.5, PM10 or dust, also the link's margin.

    Example: fsocore air forecast station.csv --target pm2.5 --length-km 4
    """
    import pandas as pd

    _check_out(file, out)
    found = fsocore.forecast_air(
        file, target, link_from(flags), models_from(flags), **take(flags, ["model", "unit", *_READING])
    )
    if out:
        fsocore.write_table(pd.DataFrame(found["hours"]), out)
    if as_json:
        print_json(found)
    else:
        print_report(report_of(found))


@air.command()
@_table_options("each hour's sources and denoised columns")
@options([SOURCES, REPEATS], {"repeats": 10})
def separate(file: Path, target: str | None, out: Path | None, as_json: bool, **flags: Any) -> None:
    """Find a record's sources and its copula, and compare the optimisers at both.

    Example: fsocore air separate station.csv --target pm2.5 --out sources.csv
    """
    _check_out(file, out)
    found = fsocore.separate_air(file, target, **take(flags, flags))
    table = found.pop("table")
    if out:
        fsocore.write_table(table, out)
    if as_json:
        print_json(found)
    else:
        print_report(report_of(found))


air.add_command(shelf_command("air"))
