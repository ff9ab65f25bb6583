"""`fsocore weather`: finding, downloading and keeping records."""

import gzip
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

import fsocore
from fsocore.cli.importing import ANSWER_FLAGS, answer_options
from fsocore.cli.options import json_option, options, print_json, take, wrote
from fsocore.core.errors import TableError, quote
from fsocore.core.notes import texts
from fsocore.core.quantities import YEARS, counted
from fsocore.present.report import aligned
from fsocore.tables.files import replacing

site_option = click.option("--site", metavar="NAME", help="A kept site, or jfk, lga, ewr or iraq, in place of files.")


def weather_from(files: Sequence[Path], site: str | None) -> Any:
    if files and site is not None:
        raise click.UsageError("Give either weather files or --site.")
    if files:
        return files
    from fsocore.weather.sites import default_site, open_site

    if (name := default_site() if site is None else site) is None:
        raise click.UsageError("Give a weather FILE, or a site such as --site jfk.")
    return open_site(name)


@click.group()
def weather() -> None:
    """Find an airport, download its reports, and keep sites."""


@weather.command(context_settings={"ignore_unknown_options": True})
@click.argument("place", nargs=-1, required=True)
@json_option
def airports(place: tuple[str, ...], as_json: bool) -> None:
    """List the airports nearest to a code, or to a latitude and longitude.

    Example: fsocore weather airports 40.71 -74.01
    """
    from fsocore.weather.airports import nearest_airports

    found = nearest_airports(" ".join(place))
    if as_json:
        print_json({"airports": [asdict(airport) | {"distance_km": km} for airport, km in found]})
    else:
        rows = [(own.icao, own.name, f"{own.city}, {own.country}".strip(", "), f"{km:,.1f} km") for own, km in found]
        click.echo("\n".join(aligned(rows, 3)))


@weather.command()
@click.argument("icao")
@options([YEARS], {"years": 10})
@click.option("--out", type=click.Path(path_type=Path), metavar="FILE", help="Where to write it: CSV, or .gz for gzip.")
@click.option("--keep", metavar="NAME", help="Keep it as a site of this name.")
@click.option("--url", metavar="ADDRESS", help="The archive service. [default $FSOCORE_IEM_URL, or else IEM's own]")
@json_option
def download(icao: str, years: str | None, out: Path | None, keep: str | None, url: str | None, as_json: bool) -> None:
    """Download an airport's reports from the Iowa Environmental Mesonet.

    Example: fsocore weather download EGLL --years 10 --out heathrow.csv
    """
    from fsocore.weather import download as iem
    from fsocore.weather import sites

    if out is None and keep is None:
        raise click.UsageError("Say where it goes: --out FILE, --keep NAME or both.")
    if out and (out.is_dir() or not out.parent.is_dir() or out.suffix.lower() in (".xlsx", ".parquet")):
        raise TableError(f"Cannot write {quote(out, 200)}. Name a .csv or .csv.gz file in a folder that exists.")
    if keep is not None:
        sites.check_new_name(keep)
    archive = iem.download(icao, years or 10, url, lambda share, words: click.echo(f"{share:4.0%} {words}", err=True))
    if keep is not None:
        keep = sites.keep_site(fsocore.read_record({f"{archive.station}.csv": archive.text}), keep)
    if out:
        with replacing(out) as draft:
            draft.write_bytes(gzip.compress(archive.text, 6) if out.suffix.lower() == ".gz" else archive.text)
    rows = archive.text.count(b"\n") - 1
    if as_json:
        facts = {"station": archive.station, "rows": rows, "years": archive.years, "empty_years": archive.empty_years}
        print_json(facts | {"out": out and str(out), "site": keep})
        return
    click.echo(f"{counted(rows, 'report')} from {archive.station}, {archive.years[0]} to {archive.years[-1]}.")
    if archive.empty_years:
        click.echo(f"The archive has none for {', '.join(map(str, archive.empty_years))}.")
    if out:
        click.echo("\n".join(wrote([out])))
    if keep:
        click.echo(f"Kept as {quote(keep, 200)}.")


@weather.command()
@click.argument("name")
@click.argument("files", nargs=-1, required=True, type=click.Path(path_type=Path), metavar="FILE...")
@click.option("--replace", is_flag=True, help="Take the place of a site of that name.")
@answer_options
@json_option
def keep(name: str, files: tuple[Path, ...], replace: bool, as_json: bool, **flags: Any) -> None:
    """Keep one station's files as a site called NAME, for --site and the dashboard."""
    from fsocore.weather import sites

    sites.check_new_name(name, replace)
    record = fsocore.read_record(files, **take(flags, ANSWER_FLAGS))
    name = sites.keep_site(record, name, replace)
    if as_json:
        print_json({"site": name, "reports": len(record), "notes": texts(record.origin.notes)})
    else:
        notes = (f"Note: {note}" for note in record.origin.notes)
        click.echo("\n".join([f"Kept {counted(len(record), 'report')} as {quote(name, 200)}.", *notes]))


@weather.command("sites")
@click.option("--default", metavar="NAME", help="Open this site by default.")
@click.option("--delete", metavar="NAME", help="Remove this site for good.")
@json_option
def list_sites(default: str | None, delete: str | None, as_json: bool) -> None:
    """List the kept and the built-in sites."""
    from fsocore.weather import sites

    if default is not None:
        sites.set_default_site(default)
    if delete is not None:
        sites.delete_site(delete)
    kept, chosen, damaged = sites.kept_sites(), sites.default_site(), sites.damaged_sites()
    if as_json:
        print_json({"kept": kept, "built_in": sites.BUILT_IN, "default": chosen, "damaged": damaged})
    else:
        about = dict.fromkeys(kept, "kept") | damaged | sites.BUILT_IN
        click.echo(
            "\n".join(
                aligned([(name, text + (", default" if name == chosen else "")) for name, text in about.items()], 2)
            )
        )
