"""`fsocore nowcast`."""

from pathlib import Path
from typing import Any

import click

import fsocore
from fsocore.cli.options import aligned, json_option, link_from, link_settings, models_from, options, print_json, take
from fsocore.cli.runs import shelf_command
from fsocore.cli.weather import ANSWER_FLAGS, answer_options, site_option, weather_from
from fsocore.physics.attenuation import BASELINE, MODEL_CHOICES
from fsocore.quantities import ALERT, LEAD, SUBSET, VISIBILITY_KIND

_files = click.argument("files", nargs=-1, type=click.Path(path_type=Path), metavar="FILE...")
_physics = options([VISIBILITY_KIND, *MODEL_CHOICES], vars(BASELINE) | {"visibility_kind": "auto"})
_learned = click.option(
    "--attenuation-model", default="", metavar="RUN/NAME", help="A stored model in place of the planner's forest."
)


@click.group()
def nowcast() -> None:
    """Forecast visibility, and the chance that a link is down, within the hour."""


@nowcast.command()
@_files
@site_option
@click.option("--models", metavar="A,B", help="Of default, svr, lsb and dl. [default all]")
@options([LEAD, SUBSET, ALERT], {"lead_min": 60, "alert_pct": 30})
@_physics
@_learned
@answer_options
@link_settings
@json_option
def evaluate(files: tuple[Path, ...], site: str | None, as_json: bool, **flags: Any) -> None:
    """Fit models on the first 80% of a record, and score them on the rest.

    Example: fsocore nowcast evaluate --site jfk --lead-min 60 --models default,lsb
    """
    from fsocore.nowcast import sheets
    from fsocore.nowcast.results import USUAL_ALERT_PCT
    from fsocore.whatif.judge import Judge

    judge = Judge(link_from(flags), models_from(flags), flags["visibility_kind"] or "auto", flags["attenuation_model"])
    alert_pct = ALERT.check(flags["alert_pct"] or USUAL_ALERT_PCT)
    settings = take(flags, ["lead_min", "models", "subset", *ANSWER_FLAGS])
    result = fsocore.evaluate_nowcast(
        weather_from(files, site), say=lambda text: click.echo(text, err=True), **settings
    )
    if as_json:
        print_json(result.as_dict(judge, alert_pct))
        return
    lines = [sheets.headline(result), "", sheets.data_line(result)]
    for sheet in (sheets.scores(result), sheets.by_density(result)):
        lines += ["", *aligned(sheet.text())]
    lines += ["", sheets.METHOD]
    if ours := result.models.get("default"):
        lines += (
            [f"The 80% interval holds {ours['coverage_pct']:.0f}% of the outcomes."] if ours["coverage_pct"] else []
        )
        lines.append(f"For the {judge.link.length_km:g} km link: {sheets.alert_line(result.outlook(judge), alert_pct)}")
    click.echo(
        "\n".join(
            [*lines, *(f"Note: {caveat}" for caveat in result.caveats_for(judge)), f"Stored as run {result.run.id}."]
        )
    )


@nowcast.command()
@_files
@site_option
@click.option("--model", metavar="RUN", help="A stored run. [default this station's, fitted on the first call]")
@click.option("--refit", is_flag=True, help="Fit and store a new model, on the whole record.")
@options([LEAD], {"lead_min": 60})
@_physics
@_learned
@answer_options
@link_settings
@json_option
def predict(files: tuple[Path, ...], site: str | None, as_json: bool, **flags: Any) -> None:
    """Forecast from the last report of a record.

    Example: fsocore nowcast predict sensor.csv --lead-min 30 --length-km 1.2 --json
    """
    from fsocore.core import numbers
    from fsocore.nowcast.sheets import chance

    if flags["refit"] and flags["model"]:
        raise click.UsageError("Give either --model or --refit.")
    settings = take(flags, ["lead_min", "model", "refit", "visibility_kind", "attenuation_model", *ANSWER_FLAGS])
    result = fsocore.predict_nowcast(weather_from(files, site), link_from(flags), models_from(flags), **settings)
    if as_json:
        print_json(result.as_dict())
        return
    low, high = map(numbers.visibility, result.interval_km)
    observed_at, valid_at = (time[:16].replace("T", " ") for time in (result.observed_at, result.valid_at))
    lines = [
        *(f"NOT APPROVED. {note}" for note in result.assessment.of_checks("link") if note.severity),
        f"Chance that the link is down at {valid_at} ({result.times}): {chance(result.outage_probability)}.",
        f"Visibility then: {numbers.visibility(result.visibility_km)}, and 80% likely {low} to {high}.",
        f"Last observation: {numbers.visibility(result.observed_visibility_km)} at {observed_at}, "
        f"{numbers.duration(max(result.observation_age_min, 0) / 60)} old. "
        f"The link was {result.state}.",
        f"Model: run {result.model}.",
    ]
    click.echo("\n".join([*lines, *(f"Note: {caveat}" for caveat in result.caveats)]))


nowcast.add_command(shelf_command("nowcast"))


@nowcast.command(hidden=True)
@click.argument("run")
def job(run: str) -> None:
    from fsocore.nowcast.evaluation import run_job
    from fsocore.nowcast.store import find_nowcast

    run_job(find_nowcast(run))
