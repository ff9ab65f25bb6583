"""`fsocore runs`."""

import click

from fsocore.cli.leaderboard import print_study
from fsocore.cli.options import aligned, json_option, print_json


@click.command()
@click.argument("run", required=False)
@click.option("--cancel", is_flag=True, help="Stop RUN, keeping the models that have finished.")
@click.option("--delete", is_flag=True, help="Remove RUN and its models for good.")
@json_option
def runs(run: str | None, cancel: bool, delete: bool, as_json: bool) -> None:
    """List the stored runs, or show the results of RUN.

    RUN is an id from the list, or `latest`.
    """
    from fsocore.runs.store import find_run, own_runs, recorded_runs
    from fsocore.study.results import open_run

    if (cancel or delete) and (run is None or cancel == delete):
        raise click.UsageError("Give a RUN, and one of --cancel and --delete.")
    if run is None:
        listed = [
            {"id": own.id, "status": own.status, "title": own.title, "error": own.error or None}
            for own in (*own_runs(), *recorded_runs())
        ]
        if as_json:
            print_json({"runs": listed})
            return
        for own in listed:
            click.echo(f"{own['id']:<22}{own['status']:<11}{own['title']}  {own['error'] or ''}".rstrip())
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
        print_study(open_run(run), as_json)


def shelf_command(shelf: str) -> click.Command:
    @click.command("runs", help=f"List the stored {shelf} runs.")
    @click.option("--delete", metavar="RUN", help="Remove this run for good.")
    @json_option
    def listing(delete: str | None, as_json: bool) -> None:
        from fsocore.runs.store import shelved_run, shelved_runs

        if delete is not None:
            shelved_run(shelf, delete).delete()
        listed = [{"id": run.id, "status": run.status, "title": run.title} for run in shelved_runs(shelf)]
        if as_json:
            print_json({"runs": listed})
        else:
            click.echo("\n".join(aligned([list(own.values()) for own in listed], 3)))

    return listing
