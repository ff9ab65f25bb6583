"""`fsocore availability`, and `fsocore compare`, which asks the same of all the equipment in the catalogue."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

import fsocore
from fsocore.cli.importing import ANSWER_FLAGS, answer_options
from fsocore.cli.options import (
    Command,
    given_catalogue,
    json_option,
    link_from,
    link_options,
    models_from,
    options,
    print_json,
    print_report,
    radio_options,
    take,
    target_options,
    wrote,
)
from fsocore.cli.weather import site_option, weather_from
from fsocore.core.quantities import PLACE
from fsocore.link.catalogue import whole
from fsocore.link.equipment import chosen_radio
from fsocore.present.results import report_of

_PATH = click.Path(path_type=Path)


def _at_a_site(command: Command) -> Command:
    decorators: list[Callable[[Command], Command]] = [
        click.argument("files", nargs=-1, type=_PATH, metavar="FILE..."),
        site_option,
        click.option("--report", type=_PATH, metavar="OUT.html", help="Write the printable report."),
        click.option("--out", type=_PATH, metavar="OUT.xlsx", help="Write every table, as .xlsx or .csv."),
        *(target_options, options(PLACE.values()), radio_options, answer_options, link_options, json_option),
    ]
    for decorate in reversed(decorators):
        command = decorate(command)
    return command


@click.command()
@_at_a_site
def availability(**flags: Any) -> None:
    """How much of the time a link is up, from one station's weather.

    Each FILE is a weather archive or a table with a time and a visibility, and its format is told by its
    content. With no FILE and no --site, your default site is used.

    Example: fsocore availability --site jfk --length-km 0.8 --report link.html
    """
    _answer(fsocore.site_availability, flags)


@click.command()
@click.option("--terminals", metavar="NAME,NAME", help="Try only these terminals, or none.")
@click.option("--radios", metavar="NAME,NAME", help="Try only these radios, or none.")
@_at_a_site
def compare(**flags: Any) -> None:
    """Judge a link with every terminal, radio and pair in the catalogue, the cheapest that passes first.

    The weather is given as for `fsocore availability`.

    Example: fsocore compare --site jfk --length-km 1 --mount building --rate-gbps 10 --target-pct 99
    """
    _answer(fsocore.compare, flags, "terminals", "radios")


def _answer(function: Callable[..., Any], flags: dict[str, Any], *more: str) -> None:
    from fsocore.present.documents import check_endings, write_all

    outputs = [*filter(None, [flags["report"], flags["out"]])]
    settings = take(flags, ["target_pct", "rate_gbps", "targets", "visibility_kind", "model", "rain_peaks", *more])
    own = given_catalogue(flags)
    settings |= take(flags, [*PLACE, *ANSWER_FLAGS]) | {"catalogue": own, "link": link_from(flags, own=own)}
    settings |= {"models": models_from(flags), "radio": chosen_radio(flags, None, whole(own))}
    check_endings(outputs, inputs=flags["files"])
    result = function(weather_from(flags["files"], flags["site"]), **settings)
    if outputs:
        write_all(report_of(result), outputs)
    if flags["as_json"]:
        print_json(result.as_dict())
    else:
        print_report(report_of(result), *wrote(outputs))
