"""`fsocore explain`."""

from pathlib import Path

import click

import fsocore
from fsocore.cli.options import json_option, print_json
from fsocore.tables.export import check_table_path, write_table


@click.command()
@click.option("--model", default="rf", metavar="NAME", help="rf, xgboost, lightgbm, best or planner. [default rf]")
@click.option("--run", default="paper", metavar="ID", help="From `fsocore runs`, or `latest`. [default paper]")
@click.option("--out", type=click.Path(path_type=Path), metavar="FILE", help="Where to write each row's values.")
@json_option
def explain(model: str, run: str, out: Path | None, as_json: bool) -> None:
    """Show which inputs drive a tree model, by SHAP.

    `planner` is the planner's own forest. The run `paper` is the recorded study.
    """
    from fsocore.study.labels import column_label

    if out:
        check_table_path(out)
    result = fsocore.explain(model, run)
    if out:
        import pandas as pd

        write_table(pd.DataFrame(result.records()), out)
    if as_json:
        print_json(result.as_dict())
        return
    click.echo(f"{result.model}. Data: {result.data}, {len(result.predicted)} test rows.\n")
    paper = result.paper_impurity
    click.echo(f"{'Feature':<30}{'SHAP':>8}{'Impurity':>10}" + f"{'The paper':>11}" * bool(paper))
    for name, share in result.importance.items():
        theirs = f"{paper[name]:>11.1%}" if name in paper else ""
        click.echo(f"{column_label(name):<30}{share:>8.1%}{result.impurity[name]:>10.1%}{theirs}")
    click.echo(
        f"\nEvery row's values add up to its prediction, to within {result.largest_gap:.1g} {result.unit}".rstrip()
        + "."
    )
    for caveat in result.caveats:
        click.echo(f"Note: {caveat}")
