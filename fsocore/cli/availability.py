"""`fsocore availability`."""

from pathlib import Path
from typing import Any

import click

import fsocore
from fsocore.cli.importing import ANSWER_FLAGS, answer_options
from fsocore.cli.options import (
    json_option,
    link_from,
    link_options,
    models_from,
    options,
    print_json,
    print_report,
    radio_options,
    take,
    wrote,
)
from fsocore.cli.weather import site_option, weather_from
from fsocore.core.quantities import PLACE, RAIN_PEAKS, TARGET, VISIBILITY_KIND
from fsocore.link.radio import radio_from
from fsocore.present.results import report_of

_PATH = click.Path(path_type=Path)


@click.command()
@click.argument("files", nargs=-1, type=_PATH, metavar="FILE...")
@site_option
@click.option("--report", type=_PATH, metavar="OUT.html", help="Write the printable report.")
@click.option("--out", type=_PATH, metavar="OUT.xlsx", help="Write every table, as .xlsx or .csv.")
@options([TARGET, VISIBILITY_KIND, RAIN_PEAKS], {"target_pct": 99.9, "visibility_kind": "auto", "rain_peaks": True})
@options(PLACE.values())
@radio_options
@answer_options
@link_options
@json_option
def availability(
    files: tuple[Path, ...], site: str | None, report: Path | None, out: Path | None, as_json: bool, **flags: Any
) -> None:
    """How much of the time a link is up, from one station's weather.

    Each FILE is a weather archive or a table with a time and a visibility, and its format is told by its
    content. With no FILE and no --site, your default site is used.

    Example: fsocore availability --site jfk --length-km 0.8 --report link.html
    """
    from fsocore.present.documents import check_endings, write_all

    link, models, outputs = link_from(flags), models_from(flags), [*filter(None, [report, out])]
    check_endings(outputs, inputs=files)
    settings = take(flags, ["target_pct", "visibility_kind", "model", "rain_peaks", *PLACE, *ANSWER_FLAGS])
    result = fsocore.site_availability(weather_from(files, site), link, models, radio=radio_from(flags), **settings)
    if outputs:
        write_all(report_of(result), outputs)
    if as_json:
        print_json(result.as_dict())
    else:
        print_report(report_of(result), *wrote(outputs))
