"""`fsocore nowcast`."""

from pathlib import Path
from typing import Any

import click

import fsocore
from fsocore.cli.importing import ANSWER_FLAGS, answer_options
from fsocore.cli.options import (
    json_option,
    link_from,
    link_settings,
    models_from,
    options,
    print_json,
    print_report,
    say,
    take,
)
from fsocore.cli.runs import shelf_command
from fsocore.cli.weather import site_option, weather_from
from fsocore.core.quantities import ALERT, LEAD, SUBSET, VISIBILITY_KIND
from fsocore.physics.attenuation import BASELINE, MODEL_CHOICES
from fsocore.present.results import report_of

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
    from fsocore.operations.nowcast.results import USUAL_ALERT_PCT
    from fsocore.planning.judge import Judge
    from fsocore.present.nowcast import evaluation_report

    judge = Judge(link_from(flags), models_from(flags), flags["visibility_kind"] or "auto", flags["attenuation_model"])
    alert_pct = ALERT.check(flags["alert_pct"] or USUAL_ALERT_PCT)
    settings = take(flags, ["lead_min", "models", "subset", *ANSWER_FLAGS])
    result = fsocore.evaluate_nowcast(weather_from(files, site), say=say, **settings)
    if as_json:
        print_json(result.as_dict(judge, alert_pct))
    else:
        print_report(evaluation_report(result, judge, alert_pct), f"Stored as run {result.run.id}.")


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

    if flags["refit"] and flags["model"]:
        raise click.UsageError("Give either --model or --refit.")
    settings = take(flags, ["lead_min", "model", "refit", "visibility_kind", "attenuation_model", *ANSWER_FLAGS])
    result = fsocore.predict_nowcast(weather_from(files, site), link_from(flags), models_from(flags), **settings)
    if as_json:
        print_json(result.as_dict())
    else:
        print_report(report_of(result))


nowcast.add_command(shelf_command("nowcast"))
