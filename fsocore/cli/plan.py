"""`fsocore plan`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import click

import fsocore
from fsocore.cli.options import json_option, link_from, link_options, models_from, options, print_json, take
from fsocore.core.notes import texts
from fsocore.quantities import WEATHER_RULES
from fsocore.weather.observation import Weather
from fsocore.weather.reports import metar_notes, weather_from_metar

if TYPE_CHECKING:
    from fsocore.whatif.planner import Plan

_COLOURS = {"up": "green", "marginal": "yellow", "down": "red"}


@click.command()
@click.option("--metar", metavar="TEXT", help="A METAR to take the weather from. Flags win over it.")
@options(WEATHER_RULES)
@link_options
@json_option
def plan(metar: str | None, as_json: bool, **flags: Any) -> None:
    """Judge one link in one weather.

    Example: fsocore plan --visibility-km 2 --cause dust --length-km 1.5
    """
    link = link_from(flags)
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
        click.echo("\n".join([*_summary(result), *(f"Note: {caveat}" for caveat in caveats)]))


def _summary(result: "Plan") -> Iterator[str]:
    from fsocore.whatif import wording

    yield click.style(result.verdict.upper(), fg=_COLOURS[result.verdict], bold=True) + f": {result.reason}"
    yield f"\n{wording.situation(result)}\n"
    word = result.scenario.model_word.title()
    yield f"{'':<22}{word:>14}{'Physics':>14}"
    for label, forest, physics in wording.figures(result):
        yield f"{label:<22}{forest:>14}{physics:>14}"
    meaning = "from its test rows" if result.scenario.model else "as a fit to the physics"
    yield f"{word}'s 90% interval, {meaning}: {wording.interval(result)}"
    yield "\nBudget, by physics"
    for label, value in wording.budget_lines(result.budget):
        yield f"  {label:<22}{value:>12}"
    if result.fixes:
        yield f"\n{result.fixes.summary}"
        rows, cautions = wording.fix_table(result)
        for row in rows if result.fixes.options else ():
            yield "  " + "".join(f"{cell:<22}" for cell in row).rstrip()
        yield from (f"  {caution}" for caution in cautions)
    if result.headroom:
        yield f"\n{result.headroom.summary}"
    yield ""
