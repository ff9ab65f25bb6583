"""`fsocore dataset`."""

from pathlib import Path
from typing import Any

import click

import fsocore
from fsocore.cli.options import json_option, options, print_json, shares_option, take
from fsocore.study import published
from fsocore.study.settings import ROWS, SEED, TrainSettings
from fsocore.tables.export import check_table_path, write_table


@click.command()
@options([ROWS, SEED], vars(TrainSettings()))
@shares_option
@click.option("--out", type=click.Path(path_type=Path), metavar="FILE", help="Where to write the rows.")
@json_option
def dataset(out: Path | None, as_json: bool, **flags: Any) -> None:
    """Make a replica of the attenuation paper's synthetic data.

    Without --out, only the summary is printed.
    """
    if out:
        check_table_path(out)
    table = fsocore.paper_set(**take(flags, ["rows", "seed", "shares"]))
    if out:
        write_table(table, out)
    by_regime = table.groupby("condition")["attenuation_db_km"].agg(["size", "mean", "std"])
    regimes = {
        str(regime): {
            "rows": int(rows),
            "mean_db_km": mean,
            "sd_db_km": spread,
            "paper_mean_db_km": published.ATTENUATION_DB_KM[str(regime)][0],
        }
        for regime, rows, mean, spread in by_regime.itertuples()
    }
    caveat = "This is a synthetic replica, not the authors' data. Models trained on it are not for planning."
    if as_json:
        print_json({"rows": len(table), "regimes": regimes, "caveats": [caveat]})
        return
    click.echo(f"{'Regime':<8}{'Rows':>10}{'Mean (dB/km)':>15}{'The paper':>12}")
    for regime, own in regimes.items():
        click.echo(f"{regime:<8}{own['rows']:>10,}{own['mean_db_km']:>15.2f}{own['paper_mean_db_km']:>12.2f}")
    click.echo(f"Note: {caveat}")
    click.echo(f"Wrote {len(table):,} rows to {out}." if out else "Pass --out FILE.csv to keep the rows.")
