"""The Monte Carlo check of one link, as a background job. A finished check serves anyone who asks for the same."""

from contextlib import suppress
from typing import Any

from fsocore.errors import FsoError
from fsocore.runs import jobs
from fsocore.runs.store import Run, new_run, own_runs
from fsocore.underwater.link import BUDGET_RULES, UnderwaterLink
from fsocore.underwater.planning import simulate_point
from fsocore.version import __version__

SHELF = "underwater"
_KEPT = 30


def _question(settings: dict[str, Any]) -> dict[str, Any]:
    """The budget does not change what the photons do."""
    return {key: value for key, value in settings.items() if key not in {rule.name for rule in BUDGET_RULES}}


def start_check(settings: dict[str, Any]) -> Run:
    for old in own_runs(SHELF)[_KEPT:]:
        with suppress(FsoError):
            old.delete()
    run = new_run("underwater", f"Check, version {__version__}", _question(settings), SHELF)
    jobs.start_in_background(run, ("underwater", "job"))
    return run


def find_check(settings: dict[str, Any]) -> Run | None:
    """The newest."""
    for run in own_runs(SHELF):
        with suppress(FsoError):
            if (run.request.get("settings"), run.title) == (_question(settings), f"Check, version {__version__}"):
                return run
    return None


def run_check(run: Run) -> None:
    with jobs.running(run, lambda _: None):
        link = UnderwaterLink.of(**run.request["settings"])
        run.finish(
            {"point": simulate_point(link, on_progress=lambda share: jobs.advance(run, share, "Sending photons"))}
        )
