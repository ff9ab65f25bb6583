"""The study's commands: `fsocore dataset`, `train` and `explain`."""

from pathlib import Path
from typing import Any

import click

import fsocore
from fsocore.cli.importing import answers_for
from fsocore.cli.options import (
    json_option,
    link_from,
    link_settings,
    options,
    print_json,
    print_report,
    say,
    shares_option,
    take,
)
from fsocore.core.errors import LinkError, ValueRangeError
from fsocore.core.quantities import LINK_RULES, VISIBILITY_KIND
from fsocore.ml.study.settings import (
    ALL_MODELS,
    ATTENUATION_DB_KM,
    QUICK_MODELS,
    ROWS,
    RUN_RULES,
    SEED,
    TARGET_KIND,
    TrainSettings,
)
from fsocore.present.report import Field, Report, Section, Sheet
from fsocore.present.results import report_of
from fsocore.tables.files import check_table_path, write_table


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
            "paper_mean_db_km": ATTENUATION_DB_KM[str(regime)][0],
        }
        for regime, rows, mean, spread in by_regime.itertuples()
    }
    caveat = "This is a synthetic replica, not the authors' data. Models trained on it are not for planning."
    if as_json:
        print_json({"rows": len(table), "regimes": regimes, "caveats": [caveat]})
        return
    fields = [Field("regime", "Regime"), Field("rows", "Rows", "{:,}".format)]
    fields += [
        Field("mean_db_km", "Mean (dB/km)", "{:.2f}".format),
        Field("paper_mean_db_km", "The paper", "{:.2f}".format),
    ]
    sheet = Sheet.of_records("regimes", fields, (own | {"regime": regime} for regime, own in regimes.items()))
    closing = f"Wrote {len(table):,} rows to {out}." if out else "Pass --out FILE.csv to keep the rows."
    print_report(Report("The paper set", caveat, sections=[Section("Regimes", lambda: [sheet])]), closing)


@click.command()
@click.option(
    "--models",
    metavar="LIST",
    help=f"Any of {', '.join(ALL_MODELS)}. [default all; with --data, {', '.join(QUICK_MODELS)}]",
)
@options(RUN_RULES, vars(TrainSettings()))
@shares_option
@click.option("--search", is_flag=True, help="Run the paper's grid searches in place of using its chosen settings.")
@click.option("--data", type=click.Path(path_type=Path), metavar="FILE", help="A log of your own measurements.")
@click.option("--target", metavar="COLUMN", help="The log's column to predict.")
@click.option("--log-target", is_flag=True, help="Learn and score the target's log10, as Cn² needs.")
@click.option("--features", metavar="LIST", help="The log's columns to learn from. [default every fit numeric one]")
@click.option("--single-rows", is_flag=True, help="Keep `best` from using earlier rows, so the planner can use it.")
@options([TARGET_KIND, VISIBILITY_KIND])
@answers_for(["time_format", "visibility_unit", "date_order", "decimal"], "--rename")
@link_settings
@json_option
def train(data: Path | None, as_json: bool, **flags: Any) -> None:
    """Train and score attenuation models, and store the run.

    Without --data this is the paper's study, which takes a few minutes. The link's settings matter only for a log:
    they give its wavelength, and turn received power into attenuation.

    Example: fsocore train --data log.csv --target attenuation_db_km --models rf,best
    """
    from fsocore.cli.runs import print_study

    if data and take(flags, ["set", "rows", "shares"]):
        raise ValueRangeError("--set, --rows and --shares describe a built-in set. Leave them out with --data.")
    if (flags["target_kind"] or "").lower() == "received-power" and not take(flags, ["length_km", "link_file"]):
        raise LinkError("Received power needs the link's length. Pass --length-km, or --link FILE.")
    link = link_from(flags) if take(flags, [*LINK_RULES, "link_file", "preset"]) else None
    settings = take(flags, ["columns", *TrainSettings.__dataclass_fields__])
    print_study(fsocore.train(data, say=say, link=link, **settings), as_json)


@click.command()
@click.option("--model", default="rf", metavar="NAME", help="rf, xgboost, lightgbm, best or planner. [default rf]")
@click.option("--run", default="paper", metavar="ID", help="From `fsocore runs`, or `latest`. [default paper]")
@click.option("--out", type=click.Path(path_type=Path), metavar="FILE", help="Where to write each row's values.")
@json_option
def explain(model: str, run: str, out: Path | None, as_json: bool) -> None:
    """Show which inputs drive a tree model, by SHAP.

    `planner` is the planner's own forest. The run `paper` is the recorded study.
    """

    if out:
        check_table_path(out)
    result = fsocore.explain(model, run)
    if out:
        import pandas as pd

        write_table(pd.DataFrame(result.records()), out)
    if as_json:
        print_json(result.as_dict())
    else:
        print_report(report_of(result))
