"""`fsocore air`."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

import fsocore
from fsocore.air import sheets
from fsocore.air.catalogue import BUDGET, BUDGETS, estimated_s
from fsocore.cli.options import (
    aligned,
    json_option,
    link_from,
    link_options,
    models_from,
    options,
    print_json,
    scheduler_option,
    take,
)
from fsocore.cli.runs import shelf_command
from fsocore.quantities import DATE_ORDER, DECIMAL, HORIZON, JOBS, PARTICLE_UNIT, REPEATS, SEED, SOURCES

_READING = ["date_order", "decimal"]


def _table_options(written: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        command = json_option(options([DATE_ORDER, DECIMAL])(command))
        command = click.option("--out", type=Path, metavar="FILE", help=f"Write {written}.")(command)
        command = click.option("--target", metavar="COLUMN", help="The pollutant.")(command)
        return click.argument("file", type=click.Path(path_type=Path))(command)

    return decorate


def _check_out(file: Path, out: Path | None) -> None:
    from fsocore.tables.export import check_table_path

    if out:
        check_table_path(out, file)


def _say(text: str) -> None:
    click.echo(text, err=True)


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
    from fsocore.air.reading import read_hourly
    from fsocore.air.settings import Settings
    from fsocore.runs.workers import worker_count

    _check_out(file, out)
    given = take(flags, flags.keys() - _READING)
    settings, hourly = Settings(**given), read_hourly(file, target, **take(flags, _READING))
    if seconds := estimated_s(
        settings.models, BUDGETS[settings.budget], len(hourly), settings.repeats, settings.jobs or worker_count()
    ):
        _say(f"The LSTMs will take up to about {max(round(seconds / 60), 1):,} min.")
    study = fsocore.evaluate_air(hourly, say=_say, **given)
    if out:
        fsocore.write_table(study.predictions, out)
    manifest = study.manifest
    if as_json:
        print_json({"run": study.run.id, **manifest, "findings": sheets.findings(manifest)})
        return
    lines = [sheets.headline(manifest), *sheets.findings(manifest), "", sheets.data_line(manifest["data"])]
    for sheet in (sheets.scores(manifest), sheets.chosen_settings(manifest)):
        lines += ["", *aligned(sheet.text())] if sheet.rows else []
    for compared in (own for own in manifest["searches"] if own["repeats"] > 1):
        lines += ["", f"Validation RMSE {'after' if compared['separated'] else 'without'} separation."]
        lines += [*aligned(sheets.race(compared).text()), sheets.race_line(compared)]
    click.echo("\n".join([*lines, "", sheets.METHOD, f"Stored as run {study.run.id}."]))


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
        return
    lead = f"{found['verdict'].upper()}. {found['reason']}" if found["verdict"] else sheets.NO_CONVERSION
    lines = [lead, "", *aligned(sheets.outlook(found["hours"]).text()), "", "Low to high is an 80% interval."]
    click.echo("\n".join([*lines, sheets.data_line(found["data"]), *(f"Note: {own}" for own in found["caveats"])]))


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
        return
    words, sheet = sheets.separation(found)
    lines = [words, "", *aligned(sheet.text()), sheets.SCORES_MEAN]
    for name, compared in found["optimisers"].items():
        title, measure, reference = sheets.RACES[name]
        lines += ["", f"{title}: {measure.lower()}.", *aligned(sheets.race(compared).text())]
        lines.append(sheets.race_line(compared, reference))
    click.echo("\n".join([*lines, "", sheets.data_line(found["data"])]))


air.add_command(shelf_command("air"))


@air.command(hidden=True)
@click.argument("run")
def job(run: str) -> None:
    from fsocore.air.study import SHELF, run_job
    from fsocore.runs.store import shelved_run

    run_job(shelved_run(SHELF, run))
