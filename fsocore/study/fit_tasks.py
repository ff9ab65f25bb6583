"""A worker's share of a run: one fit of one model, or its search and all of its fits."""

import timeit
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np

from fsocore.errors import ModelError
from fsocore.learn.catalogue import MODELS
from fsocore.learn.fitting import Fit, Method, cross_validated_rmse, fit, grid, predict_held_out, uses_history
from fsocore.learn.inputs import Inputs
from fsocore.learn.model_files import save_model
from fsocore.learn.rows_file import StoredRows, load_rows
from fsocore.learn.splits import Split, folds
from fsocore.physics.arrays import Floats
from fsocore.runs.jobs import report
from fsocore.runs.store import Run
from fsocore.runs.workers import threads_here

# The fit on all training rows, beside folds 1 and up.
FINAL = 0
_TIMED_ROWS = 1000


@dataclass(frozen=True)
class FitTask:
    run: Run
    name: str
    fits: tuple[int, ...]
    fold_count: int
    method: Method
    search: bool = False


@dataclass
class Outcome:
    """`predicted` holds each fit's held-out predictions. `facts` describes the final fit, for the manifest."""

    predicted: dict[int, Floats] = field(default_factory=dict)
    seconds: dict[int, float] = field(default_factory=dict)
    epochs: dict[int, int] = field(default_factory=dict)
    facts: dict[str, Any] = field(default_factory=dict)

    def absorb(self, other: "Outcome") -> None:
        for name, values in vars(other).items():
            getattr(self, name).update(values)


def fit_splits(inputs: Inputs, split: Split, fold_count: int, seed: int) -> list[Split]:
    """The final fit's rows, then each fold's, which all lie among the training rows."""
    parts = folds(inputs.take(split.train), fold_count, seed)
    return [split, *(Split(split.train[part.train], split.train[part.test]) for part in parts)]


def run_task(task: FitTask) -> Outcome:
    rows, outcome = load_rows(task.run.folder), Outcome()
    task = replace(task, method=replace(task.method, threads=threads_here()))
    splits = fit_splits(rows.inputs, rows.split, task.fold_count, task.method.seed)
    settings = _search(task, rows, splits[1:]) if task.search else MODELS[task.name].settings
    for number in task.fits:
        split = splits[number]
        report(task.run, model=task.name, fit=number, state="started")
        try:
            fitted = fit(
                task.name,
                rows.inputs.take(split.train),
                rows.target[split.train],
                replace(task.method, seed=task.method.seed + number),
                settings,
                partial(_report_epoch, task, number),
            )
        except ModelError:
            # A fold too short for this model costs only its cross-validated score.
            if number == FINAL:
                raise
        else:
            outcome.predicted[number] = predict_held_out(fitted.model, rows.inputs, split)
            outcome.seconds[number], outcome.epochs[number] = fitted.seconds, len(fitted.losses)
            if number == FINAL:
                save_model(fitted.model, task.run.folder / "models", task.name)
                outcome.facts = _facts(fitted, rows) | {"settings": dict(settings)}
        report(task.run, model=task.name, fit=number, state="done")
    return outcome


def _report_epoch(task: FitTask, number: int, *losses: float) -> None:
    report(task.run, model=task.name, fit=number, losses=losses)


def _search(task: FitTask, rows: StoredRows, parts: list[Split]) -> Mapping[str, Any]:
    candidates, errors = grid(task.name), []
    for done, settings in enumerate(candidates):
        report(task.run, model=task.name, searched=[done, len(candidates)])
        errors.append(cross_validated_rmse(task.name, rows.inputs, rows.target, parts, task.method, settings))
    return candidates[int(np.argmin(errors))]


def _facts(fitted: Fit, rows: StoredRows) -> dict[str, Any]:
    timed = rows.inputs.take(rows.split.test[:_TIMED_ROWS])
    seconds = min(timeit.repeat(lambda: fitted.model.predict(timed), number=1, repeat=3))
    return {
        "device": fitted.device,
        "fitted_rows": fitted.rows,
        "predict_us_per_row": 1e6 * seconds / len(timed),
        "uses_history": uses_history(fitted.model),
        "losses": [[float(f"{loss:.5g}") for loss in pair] for pair in fitted.losses],
    }
