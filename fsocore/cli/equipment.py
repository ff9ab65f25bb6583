"""`fsocore equipment`."""

from pathlib import Path

import click

from fsocore.cli.options import catalogue_option, given_catalogue, json_option, print_json, print_report, wrote
from fsocore.link.catalogue import change_kept, kept_path, whole
from fsocore.present.equipment import catalogue_report
from fsocore.tables.files import check_spares, replacing


@click.command()
@catalogue_option
@click.option("--keep", is_flag=True, help="Keep that file's entries, so that every command and page has them.")
@click.option("--out", type=click.Path(path_type=Path), metavar="OUT.toml", help="Write the whole catalogue.")
@json_option
def equipment(keep: bool, out: Path | None, as_json: bool, **flags: str | None) -> None:
    """List the terminals and radios of the catalogue, and check or keep a file of your own.

    Example: fsocore equipment --catalogue ours.toml --keep
    """
    own, written = given_catalogue(flags), []
    if keep and not own:
        raise click.UsageError("Give the file to keep as --catalogue FILE.")
    catalogue = whole(own)
    if out:
        check_spares(out, [kept_path(), *map(Path, filter(None, [flags["catalogue"]]))])
        with replacing(out) as draft:
            draft.write_text(catalogue.toml(), encoding="utf-8")
        written.append(out)
    if keep:
        change_kept(lambda kept: kept | own)
        written.append(kept_path())
    if as_json:
        print_json(catalogue.as_dict())
    else:
        print_report(catalogue_report(catalogue), *wrote(written))
