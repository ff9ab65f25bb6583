"""Nowcast runs: each has our model, and an evaluation also has its test forecasts."""

from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from fsocore.errors import RunError
from fsocore.learn.model_files import load_model, save_model
from fsocore.nowcast.features import MEASURED, TREND
from fsocore.nowcast.forecaster import Forecaster
from fsocore.nowcast.series import Series, Steps
from fsocore.paths import MODELS_STORE
from fsocore.runs.store import Run, shelved_run, shelved_runs

SHELF = "nowcast"
RECORDED = MODELS_STORE / SHELF
_FINGERPRINT_REPORTS = 200


def nowcast_runs() -> list[Run]:
    return shelved_runs(SHELF)


def find_nowcast(run_id: str) -> Run:
    return shelved_run(SHELF, run_id)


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
