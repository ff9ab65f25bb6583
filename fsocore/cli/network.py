"""`fsocore network`."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import fsocore
from fsocore.cli.importing import ANSWER_FLAGS, answer_options
from fsocore.cli.options import (
    given_catalogue,
    json_option,
    link_from,
    link_options,
    print_json,
    print_report,
    radio_options,
    take,
    target_options,
    wrote,
)
from fsocore.link.catalogue import whole
from fsocore.link.equipment import chosen_radio
from fsocore.physics.attenuation import BASELINE
from fsocore.present.results import report_of

if TYPE_CHECKING:
    from fsocore.planning.network.project import Project

_PATH = click.Path(path_type=Path)


@click.command()
@click.argument("files", nargs=-1, type=_PATH, metavar="LINKS")
@click.option("--sites", multiple=True, type=_PATH, metavar="FILE", help="A table of the sites that the links name.")
@click.option("--example", type=click.Choice(["new-york", "baghdad"]), help="A built-in network, in place of LINKS.")
@click.option(
    "--weather",
    multiple=True,
    type=_PATH,
    metavar="FILE",
    help="A record, or a stored site such as jfk, for nearby links that name none.",
)
@click.option("--skip-bad-rows", is_flag=True, help="Judge the other links, and list the rows that cannot be used.")
@click.option("--profile", multiple=True, type=_PATH, metavar="FILE", help="Ground and obstacles under links.")
@click.option("--from-site", metavar="NAME", help="Give every site's availability from this one.")
@click.option("--report", type=_PATH, metavar="OUT.html", help="Write the printable report.")
@click.option("--out", multiple=True, type=_PATH, metavar="FILE", help="Write .csv, .xlsx, .kml, .geojson or .fsonet.")
@click.option("--choose-equipment", is_flag=True, help="Give each link the cheapest equipment that passes.")
@target_options
@radio_options
@answer_options
@link_options
@json_option
def network(files: tuple[Path, ...], report: Path | None, out: tuple[Path, ...], as_json: bool, **flags: Any) -> None:
    """Judge many links at once, and the routes between their sites.

    LINKS is a table with name, a_lat, a_lon, b_lat, b_lon (or length_km) and weather; or a table of from
    and to, given with a table of sites; or lines and pins in KML or GeoJSON; or a saved .fsonet project. The link,
    radio and target flags fill in what a row, and its preset, leave empty.

    Example: fsocore network --example new-york --report network.html
    """
    from fsocore.present.documents import check_endings, write_all
    from fsocore.present.network import MORE_ENDINGS

    files += flags["sites"]
    if bool(files) != (flags["example"] is None) or (flags["example"] and flags["weather"]):
        raise click.UsageError("Give either a LINKS file, with any --weather, or --example.")
    outputs, project = [*filter(None, [report, *out])], _project(files, flags)
    # A project may be saved over itself: it loses nothing.
    inputs = [*flags["weather"], *flags["profile"]]
    for file in files:
        inputs += [file.parent / name for name in project.records]
        inputs += [] if file.suffix.lower() == ".fsonet" else [file]
    check_endings(outputs, MORE_ENDINGS, inputs)
    if flags["choose_equipment"]:
        project = fsocore.choose_equipment(project)
    result = fsocore.plan_network(project, flags["from_site"])
    if outputs:
        write_all(report_of(result), outputs)
    if as_json:
        print_json(result.as_dict())
    else:
        print_report(report_of(result), *wrote(outputs))


def _project(files: tuple[Path, ...], flags: dict[str, Any]) -> "Project":
    from fsocore.planning.availability.result import targets_from, targets_text
    from fsocore.planning.network.profiles import read_profiles, with_profiles
    from fsocore.planning.network.project import example

    answers = take(flags, ANSWER_FLAGS)
    project = (
        fsocore.open_network(files, flags["weather"], skip_bad_rows=flags["skip_bad_rows"], **answers)
        if files
        else example(flags["example"])
    )
    profiles = dict(project.profiles)
    for path in flags["profile"]:
        only_link = project.rows[0].cells.get("name") if len(project.rows) == 1 else None
        profiles = with_profiles(profiles, read_profiles(path, path.name, only_link or path.stem, flags["decimal"]))
    keys = "target_pct", "rate_gbps", "targets"
    # A list of targets takes the place of all the project's.
    wanted = {key: None if flags["targets"] else getattr(project, key) for key in keys} | take(flags, keys)
    *further, last = targets_from(*wanted.values())
    own = project.catalogue | given_catalogue(flags)
    return replace(
        project,
        profiles=profiles,
        link=link_from(flags, project.link, own),
        radio=chosen_radio(flags, project.radio, whole(own)),
        catalogue=own,
        target_pct=last.target_pct,
        rate_gbps=last.rate_gbps or None,
        targets=targets_text(further),
        models=replace(project.models, **take(flags, vars(BASELINE))),
        **take(flags, ["rain_peaks", "visibility_kind", "model"]),
    )
