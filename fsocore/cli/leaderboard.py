"""A run's leaderboard on the terminal."""

from typing import TYPE_CHECKING

import click

from fsocore.cli.options import print_json

if TYPE_CHECKING:
    from fsocore.study.results import Study


def print_study(study: "Study", as_json: bool) -> None:
    from fsocore.study import wording

    if as_json:
        print_json(study.as_dict())
        return
    click.echo(f"{wording.headline(study)}\n{wording.data_line(study)}\n")
    rows = wording.leaderboard(study)
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for name, *cells in rows:
        click.echo("  ".join([name.ljust(widths[0]), *map(str.rjust, cells, widths[1:])]).rstrip())
    click.echo()
    for name, reason in study.failed.items():
        click.echo(f"Not trained: {name}. {reason}")
    for caveat in study.caveats:
        click.echo(f"Note: {caveat}")
    click.echo(f"Stored as run {study.run.id}. It took {wording.duration(study.manifest['wall_s'])}.")
