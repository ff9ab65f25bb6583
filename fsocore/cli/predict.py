"""`fsocore predict`."""

from pathlib import Path
from typing import Any

import click

import fsocore
from fsocore.cli.options import json_option, link_from, link_options, models_from, options, print_json, take
from fsocore.errors import quote
from fsocore.quantities import DATE_ORDER, DECIMAL, VISIBILITY_KIND, VISIBILITY_UNIT
from fsocore.tables.export import check_table_path, write_table

_READING_RULES = (VISIBILITY_KIND, VISIBILITY_UNIT, DECIMAL, DATE_ORDER)


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
@click.option("--out", type=click.Path(path_type=Path), metavar="FILE", help="Where to write every row's result.")
@options(_READING_RULES)
@link_options
@json_option
def predict(file: Path, out: Path | None, as_json: bool, **flags: Any) -> None:
    """Predict the attenuation for each row of a table.

    FILE is CSV, TSV, xlsx or Parquet, gzipped or not, with a visibility column or as downloaded from
    the Iowa Environmental Mesonet. Without --out, only the summary is printed.
    """
    if out:
        check_table_path(out, file)
    reading = {rule.name: rule.check(flags[rule.name]) for rule in _READING_RULES if take(flags, [rule.name])}
    result = fsocore.predict(file, link_from(flags), models_from(flags), model=flags["model"], **reading)
    if out:
        write_table(result.table, out)
    summary = result.as_dict()
    if as_json:
        print_json(summary)
        return
    click.echo(f"Rows: {summary['rows']:,} read, {result.predicted:,} predicted, {summary['skipped']:,} skipped.")
    click.echo("The link is " + ", ".join(f"{word} in {count:,}" for word, count in summary["verdicts"].items()) + ".")
    for reason, count in result.skipped.items():
        click.echo(f"  {count:>9,}  skipped: {reason}")
    for note, count in result.notes.items():
        click.echo(f"  {count:>9,}  with a caveat: {note}")
    click.echo("Columns used: " + ", ".join(map(quote, result.columns.values())))
    word = "Model" if flags["model"] else "Forest"
    click.echo(
        f"{word} against physics: median difference {summary['median_difference_pct']:.2f}%, "
        f"95th percentile {summary['p95_difference_pct']:.2f}%."
    )
    for caveat in result.caveats:
        click.echo(f"Note: {caveat}")
    click.echo(f"Wrote {quote(out, 200)}." if out else "Pass --out FILE.csv to keep each row's result.")
