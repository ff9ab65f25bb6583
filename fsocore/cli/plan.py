"""`fsocore plan` and `fsocore predict`."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import click

import fsocore
from fsocore.cli.importing import ANSWER_FLAGS, answers_for
from fsocore.cli.options import (
    json_option,
    link_from,
    link_options,
    models_from,
    options,
    print_json,
    print_report,
    take,
    wrote,
)
from fsocore.core.errors import LinkError
from fsocore.core.notes import texts
from fsocore.core.quantities import RATE, VISIBILITY_KIND, WEATHER_RULES
from fsocore.present.results import report_of
from fsocore.tables.files import check_table_path, write_table
from fsocore.weather.observation import Weather, metar_notes, weather_from_metar


@click.command()
@click.option("--metar", metavar="TEXT", help="A METAR to take the weather from. Flags win over it.")
@options([*WEATHER_RULES, replace(RATE, help="Judge the link at this rate, and not at its full rate.")])
@link_options
@json_option
def plan(metar: str | None, as_json: bool, **flags: Any) -> None:
    """Judge one link in one weather.

    Example: fsocore plan --visibility-km 2 --cause dust --length-km 1.5
    """
    link = link_from(flags)
    if flags["rate_gbps"] is not None:
        if not (slower := link.at_rate(rate_gbps := RATE.check(flags["rate_gbps"]))):
            raise LinkError(f"rate_gbps is {rate_gbps:g}, but the link's full rate is {link.bit_rate_gbps:g} Gbit/s.")
        link = slower
    stated = take(flags, [rule.name for rule in WEATHER_RULES])
    if metar is not None:
        weather = weather_from_metar(metar, stated.get("month")).changed(**stated)
    elif "visibility_km" in stated:
        weather = Weather(**stated)
    else:
        raise click.UsageError("Give the weather: --visibility-km V or --metar TEXT.")
    result = fsocore.plan(weather, link, models_from(flags), model=flags["model"])
    caveats = [*result.caveats, *texts(metar_notes(metar or ""))]
    if as_json:
        print_json(result.as_dict() | {"caveats": caveats})
    else:
        print_report(replace(report_of(result), notes=caveats))


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
@click.option("--out", type=click.Path(path_type=Path), metavar="FILE", help="Where to write every row's result.")
@options([VISIBILITY_KIND])
@answers_for(set(ANSWER_FLAGS) - {"station", "time_zone"})
@link_options
@json_option
def predict(file: Path, out: Path | None, as_json: bool, **flags: Any) -> None:
    """Predict the attenuation for each row of a table.

    FILE is CSV, TSV, xlsx or Parquet, in a gzip or a zip or not, with a visibility column or as downloaded from
    the Iowa Environmental Mesonet. Without --out, only the summary is printed.
    """
    if out:
        check_table_path(out, file)
    reading = take(flags, [VISIBILITY_KIND.name, *ANSWER_FLAGS])
    result = fsocore.predict(file, link_from(flags), models_from(flags), model=flags["model"], **reading)
    if out:
        write_table(result.table, out)
    if as_json:
        print_json(result.as_dict())
    else:
        print_report(report_of(result), *(wrote([out]) if out else ["Pass --out FILE.csv to keep each row's result."]))
