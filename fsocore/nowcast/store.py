"""Nowcast runs: each has our model, and an evaluation also has its test forecasts."""

from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from fsocore.errors import RunError, quote
from fsocore.learn.model_files import load_model, save_model
from fsocore.nowcast.features import MEASURED, TREND
from fsocore.nowcast.forecaster import Forecaster
from fsocore.nowcast.series import Series, Steps
from fsocore.paths import MODELS_STORE
from fsocore.runs.store import Run, own_runs

SHELF = "nowcast"
RECORDED = MODELS_STORE / SHELF
_FINGERPRINT_REPORTS = 200


def nowcast_runs() -> list[Run]:
    """The user's, newest first, and then the shipped examples."""
    return [*own_runs(SHELF), *(Run(path.parent) for path in sorted(RECORDED.glob("*/manifest.json")))]


def find_nowcast(run_id: str) -> Run:
    """`latest` is the newest of the user's own that has finished."""
    runs = [run for run in own_runs(SHELF) if run.has_results][:1] if run_id == "latest" else nowcast_runs()
    if found := next((run for run in runs if run_id in ("latest", run.id)), None):
        return found
    raise RunError(f"There is no nowcast run {quote(run_id)}. `fsocore nowcast runs` lists them.")


def keep_forecaster(run: Run, forecaster: Forecaster, series: Series, train: Steps) -> dict[str, Any]:
    """Returns what the manifest says of it. The fingerprint is its last reports, by which a longer file is known."""
    save_model(forecaster, run.folder / "models", "default")
    last, record = train[-_FINGERPRINT_REPORTS:], series.record
    if not np.ptp(series.reported_km[last]):  # Any station has clear days.
        last = train[series.reported_km[train] != series.reported_km[last[0]]][-_FINGERPRINT_REPORTS:]
    rows = series.rows[last]
    return {
        "variables": [name for name in (*MEASURED, TREND) if not np.isnan(series.column(name)[train]).all()],
        "fingerprint": [record.times_s[rows].tolist(), record.conditions.visibility_km[rows].tolist()],
    }


def forecaster_of(run: Run) -> Forecaster:
    if not run.manifest.get("model"):
        raise RunError(f"Run {run.id} has no default model. Evaluate again with it, or leave --model out.")
    return _load(run.folder)


@lru_cache(maxsize=8)
def _load(folder: Path) -> Forecaster:
    forecaster: Forecaster = load_model(folder / "models", "default", Forecaster)
    return forecaster


def about(series: Series, lead_min: int) -> dict[str, Any]:
    origin = series.origin
    return {
        "site": origin.name,
        "kind": origin.kind,
        "place": origin.place,
        "zone": origin.zone,
        "step_min": series.step_min,
        "lead_min": lead_min,
    }
