"""`fsocore availability`."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import fsocore
from fsocore.cli.options import (
    aligned,
    json_option,
    link_from,
    link_options,
    models_from,
    options,
    print_json,
    radio_options,
    take,
)
from fsocore.cli.weather import ANSWER_FLAGS, answer_options, site_option, weather_from
from fsocore.errors import quote
from fsocore.link.radio import radio_from
from fsocore.quantities import PLACE, RAIN_PEAKS, TARGET, VISIBILITY_KIND

if TYPE_CHECKING:
    from fsocore.availability.result import Availability

_COLOURS = {"meets": "green", "fails": "red"}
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
    from fsocore.reports.availability import DOCUMENTS
    from fsocore.reports.writing import check_endings, write_all

    link, models, outputs = link_from(flags), models_from(flags), [*filter(None, [report, out])]
    check_endings(outputs, DOCUMENTS, files)
    settings = take(flags, ["target_pct", "visibility_kind", "model", "rain_peaks", *PLACE, *ANSWER_FLAGS])
    result = fsocore.site_availability(weather_from(files, site), link, models, radio=radio_from(flags), **settings)
    write_all(result, outputs, DOCUMENTS)
    if as_json:
        print_json(result.as_dict())
    else:
        click.echo("\n".join([*_summary(result), *(f"Wrote {quote(path, 200)}." for path in outputs)]))


def _summary(result: "Availability") -> Iterator[str]:
    from fsocore.availability import data_sheets, sheets

    yield (
        click.style(result.verdict.upper(), fg=_COLOURS.get(result.verdict, "yellow"), bold=True) + f": {result.reason}"
    )
    yield f"\n{data_sheets.record_line(result)}\n"
    yield from (f"{label:<30}{value:>10}   {beside}" for label, value, beside in sheets.headline(result))
    yield f"\n{sheets.outage_summary(result)}"
    makers = sheets.causes, sheets.goals, sheets.spread, sheets.years, data_sheets.quality, data_sheets.skipped
    for rows in (make(result).text() for make in (sheets.service, sheets.radio_budget, *makers)):
        if rows[1:]:
            yield ""
            yield from aligned(rows)
    yield ""
    yield from (f"Note: {caveat}" for caveat in result.caveats)
