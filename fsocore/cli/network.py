"""`fsocore network`."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import fsocore
from fsocore.cli.options import aligned, json_option, link_from, link_options, options, print_json, radio_options, take
from fsocore.cli.weather import ANSWER_FLAGS, answer_options
from fsocore.errors import quote
from fsocore.link.radio import radio_from
from fsocore.physics.attenuation import BASELINE
from fsocore.quantities import RAIN_PEAKS, TARGET, VISIBILITY_KIND

if TYPE_CHECKING:
    from fsocore.network.project import Project
    from fsocore.network.result import Network

_PATH = click.Path(path_type=Path)
_MOST_PRINTED = 20


@click.command()
@click.argument("file", required=False, type=_PATH, metavar="LINKS")
@click.option("--example", type=click.Choice(["new-york", "baghdad"]), help="A built-in network, in place of LINKS.")
@click.option("--weather", multiple=True, type=_PATH, metavar="FILE", help="A record for nearby links that name none.")
@click.option("--profile", multiple=True, type=_PATH, metavar="FILE", help="Ground and obstacles under links.")
@click.option("--from-site", metavar="NAME", help="Give every site's availability from this one.")
@click.option("--report", type=_PATH, metavar="OUT.html", help="Write the printable report.")
@click.option("--out", multiple=True, type=_PATH, metavar="FILE", help="Write .csv, .xlsx, .kml, .geojson or .fsonet.")
@options([TARGET, VISIBILITY_KIND, RAIN_PEAKS], {"target_pct": 99.9, "visibility_kind": "auto", "rain_peaks": True})
@radio_options
@answer_options
@link_options
@json_option
def network(file: Path | None, report: Path | None, out: tuple[Path, ...], as_json: bool, **flags: Any) -> None:
    """Judge many links at once, and the routes between their sites.

    LINKS is a table with name, a_lat, a_lon, b_lat, b_lon (or length_km) and weather; or lines in KML or GeoJSON;
    or a saved .fsonet project. The link, radio and target flags fill in what a row, and its preset, leave empty.

    Example: fsocore network --example new-york --report network.html
    """
    from fsocore.reports.network import DOCUMENTS
    from fsocore.reports.writing import check_endings, write_all

    if (file is None) == (flags["example"] is None) or (flags["example"] and flags["weather"]):
        raise click.UsageError("Give either a LINKS file, with any --weather, or --example.")
    outputs, project = [*filter(None, [report, *out])], _project(file, flags)
    # A project may be saved over itself: it loses nothing.
    inputs = [*flags["weather"], *flags["profile"]]
    if file:
        inputs += [file.parent / name for name in project.records] + [file] * (file.suffix.lower() != ".fsonet")
    check_endings(outputs, DOCUMENTS, inputs)
    result = fsocore.plan_network(project, flags["from_site"])
    write_all(result, outputs, DOCUMENTS)
    if as_json:
        print_json(result.as_dict())
    else:
        click.echo("\n".join([*_summary(result), *(f"Wrote {quote(path, 200)}." for path in outputs)]))


def _project(file: Path | None, flags: dict[str, Any]) -> "Project":
    from fsocore.network.examples import example
    from fsocore.network.profiles import read_profiles, with_profiles

    answers = take(flags, ANSWER_FLAGS)
    project = fsocore.open_network(file, flags["weather"], **answers) if file else example(flags["example"])
    profiles = dict(project.profiles)
    for path in flags["profile"]:
        only_link = project.rows[0].cells.get("name") if len(project.rows) == 1 else None
        profiles = with_profiles(profiles, read_profiles(path, path.name, only_link or path.stem, flags["decimal"]))
    return replace(
        project,
        profiles=profiles,
        link=link_from(flags, project.link),
        radio=radio_from(flags, project.radio),
        target_pct=TARGET.check(flags["target_pct"] or project.target_pct),
        models=replace(project.models, **take(flags, vars(BASELINE))),
        **take(flags, ["rain_peaks", "visibility_kind", "model"]),
    )


def _summary(result: "Network") -> Iterator[str]:
    from fsocore.network import sheets
    from fsocore.weather.airports import airports_near

    yield result.summary
    weakest = result.weakest_first[:_MOST_PRINTED]
    tables = (
        (sheets.ranking(result), 3),
        (sheets.paths(weakest), 2),
        (sheets.sun_seasons(weakest), 4),
        (sheets.site_to_site(result.connections.pairs), 2),
    )
    for sheet, text_columns in tables:
        if sheet.rows:
            yield ""
            yield from aligned(sheet.text(_MOST_PRINTED), text_columns)
            if len(sheet.rows) > _MOST_PRINTED:
                yield f"… and {len(sheet.rows) - _MOST_PRINTED:,} more, in --json and --out."
    yield f"\n{sheets.importance(result)}".rstrip(" ")
    for link in weakest:
        if link.verdict not in ("meets", "fails") or link.doubts or any(link.warnings()):
            yield " ".join([f"{link.name}: {link.reason}", *link.warnings()])
        if not link.weather and link.planned.route:
            [(airport, km)] = airports_near(link.planned.route.middle, 1)
            yield f"  For an airport {km:,.0f} km away: fsocore weather download {airport.icao} --keep NAME"
    yield from (f"Note: {caveat}" for caveat in result.caveats)
