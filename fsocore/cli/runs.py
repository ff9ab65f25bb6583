"""`fsocore runs`, and the same for the runs of `nowcast` and `air`."""

from typing import TYPE_CHECKING

import click

import fsocore
from fsocore.cli.options import json_option, print_json, print_report
from fsocore.jobs.run import Run, find_run, stored_runs
from fsocore.present.report import aligned
from fsocore.present.results import report_of

if TYPE_CHECKING:
    from fsocore.ml.study.results import Study


@click.command()
@click.argument("run", required=False)
@click.option("--cancel", is_flag=True, help="Stop RUN, keeping the models that have finished.")
@click.option("--delete", is_flag=True, help="Remove RUN and its models for good.")
@json_option
def runs(run: str | None, cancel: bool, delete: bool, as_json: bool) -> None:
    """List the stored runs, or show the results of RUN.

    RUN is an id from the list, or `latest`.
    """
    if (cancel or delete) and (run is None or cancel == delete):
        raise click.UsageError("Give a RUN, and one of --cancel and --delete.")
    if run is None:
        if as_json:
            print_json({"runs": [_listed(own) | {"error": own.error or None} for own in stored_runs()]})
        else:
            _print_runs(stored_runs())
    elif cancel or delete:
        found = find_run(run)
        if delete:
            found.delete()
        else:
            found.cancel()
        done = "deleted" if delete else "stopping" if found.is_active else found.status
        if as_json:
            print_json({"id": found.id, "status": done})
        else:
            click.echo(f"Run {found.id}: {done}.")
    else:
        print_study(fsocore.open_run(run), as_json)


def shelf_command(shelf: str) -> click.Command:
    @click.command("runs", help=f"List the stored {shelf} runs.")
    @click.option("--cancel", metavar="RUN", help="Stop this run.")
    @click.option("--delete", metavar="RUN", help="Remove this run for good.")
    @json_option
    def listing(cancel: str | None, delete: str | None, as_json: bool) -> None:
        if cancel is not None:
            find_run(cancel, shelf).cancel()
        if delete is not None:
            find_run(delete, shelf).delete()
        if as_json:
            print_json({"runs": list(map(_listed, stored_runs(shelf)))})
        else:
            _print_runs(stored_runs(shelf))

    return listing


def print_study(study: "Study", as_json: bool) -> None:
    from fsocore.present.study import duration

    if as_json:
        print_json(study.as_dict())
    else:
        print_report(report_of(study), f"Stored as run {study.run.id}. It took {duration(study.manifest['wall_s'])}.")


def _listed(run: Run) -> dict[str, str | None]:
    return {"id": run.id, "status": run.status, "title": run.title}


def _print_runs(listed: list[Run]) -> None:
    rows = [
        (run.id, run.status, run.title, run.details, run.progress[1] if run.is_active else run.error) for run in listed
    ]
    click.echo("\n".join(aligned(rows, 5)))
