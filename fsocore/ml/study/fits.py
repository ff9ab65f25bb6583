"""The fits of a run: a worker's share of them, the hybrids that are made of them, and how far they have come."""

import timeit
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np

from fsocore.core.arrays import Floats
from fsocore.core.errors import ModelError, RunError
from fsocore.jobs.run import Run
from fsocore.jobs.workers import threads_here
from fsocore.ml.catalogue import MODELS
from fsocore.ml.fitting import Fit, Method, cross_validated_rmse, fit, grid, predict_held_out, uses_history
from fsocore.ml.inputs import Inputs, Split, folds
from fsocore.ml.models import fit_hybrid
from fsocore.ml.storage import StoredRows, load_rows, save_model
from fsocore.ml.study.datasets import Dataset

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
class FitResults:
    """`predicted` holds each fit's held-out predictions. `facts` describes the final fit, for the manifest."""

    predicted: dict[int, Floats] = field(default_factory=dict)
    seconds: dict[int, float] = field(default_factory=dict)
    epochs: dict[int, int] = field(default_factory=dict)
    facts: dict[str, Any] = field(default_factory=dict)

    def absorb(self, other: "FitResults") -> None:
        for name, values in vars(other).items():
            getattr(self, name).update(values)


def fit_splits(inputs: Inputs, split: Split, fold_count: int, seed: int) -> list[Split]:
    """The final fit's rows, then each fold's, which all lie among the training rows."""
    parts = folds(inputs.take(split.train), fold_count, seed)
    return [split, *(Split(split.train[part.train], split.train[part.test]) for part in parts)]


def run_task(task: FitTask) -> FitResults:
    rows, outcome = load_rows(task.run.folder), FitResults()
    task = replace(task, method=replace(task.method, threads=threads_here()))
    splits = fit_splits(rows.inputs, rows.split, task.fold_count, task.method.seed)
    settings = _search(task, rows, splits[1:]) if task.search else MODELS[task.name].settings
    for number in task.fits:
        split = splits[number]
        task.run.log_event(model=task.name, fit=number, state="started")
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
        task.run.log_event(model=task.name, fit=number, state="done")
    return outcome


def _report_epoch(task: FitTask, number: int, *losses: float) -> None:
    task.run.log_event(model=task.name, fit=number, losses=losses)


def _search(task: FitTask, rows: StoredRows, parts: list[Split]) -> Mapping[str, Any]:
    candidates, errors = grid(task.name), []
    for done, settings in enumerate(candidates):
        task.run.log_event(model=task.name, searched=[done, len(candidates)])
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


def combine(
    name: str, outcomes: Mapping[str, FitResults], dataset: Dataset, splits: list[Split], run: Run
) -> FitResults:
    members, outcome = [outcomes[member] for member in MODELS[name].members], FitResults()
    shared = [number for number in range(len(splits)) if all(number in own.predicted for own in members)]
    if FINAL not in shared or (name == "stacking" and len(shared) < len(splits)):
        needed = ", ".join(MODELS[member].label for member in MODELS[name].members)
        raise RunError(f"It needs {needed}, and not all of their fits were made.")
    for number in shared:
        # Stacking learns from out-of-fold predictions, never from the fold that it is scored on or a later one.
        others = [other for other in shared if other not in (FINAL, number)]
        if dataset.inputs.times is not None and number != FINAL:
            others = [other for other in others if other < number]
        if name == "stacking" and not others:
            continue
        learned = [np.concatenate([[], *(own.predicted[other] for other in others)]) for own in members]
        target = np.concatenate([[], *(dataset.target[splits[other].test] for other in others)])
        hybrid, held_out = fit_hybrid(name, learned, target), dataset.inputs.take(splits[number].test)
        outcome.predicted[number] = hybrid.combine([own.predicted[number] for own in members], held_out)
        if number == FINAL:
            save_model(hybrid, run.folder / "models", name)
    counted = shared if name == "stacking" else [FINAL]
    outcome.seconds[FINAL] = sum(own.seconds[number] for own in members for number in counted)
    outcome.facts = {
        "device": " and ".join(sorted({own.facts["device"] for own in members})),
        "predict_us_per_row": sum(own.facts["predict_us_per_row"] for own in members),
    }
    return outcome


@dataclass
class ModelProgress:
    """`losses` holds the training and validation loss at each epoch of the fit that reported last."""

    fits: int
    done: int = 0
    state: str = "waiting"
    losses: list[list[float]] = field(default_factory=list)
    scores: dict[str, float] = field(default_factory=dict)
    device: str = ""
    error: str = ""


def model_progress(run: Run) -> dict[str, ModelProgress]:
    """Empty until the data have been read."""
    models: dict[str, ModelProgress] = {}
    curves: dict[tuple[str, int], list[list[float]]] = {}
    for event in run.events():
        models |= {name: ModelProgress(fits) for name, fits in event.get("plan", {}).items()}
        if (model := models.get(event.get("model", ""))) is None:
            continue
        model.scores, model.device = event.get("scores", model.scores), event.get("device", model.device)
        if "error" in event:
            model.state, model.error, model.done = "failed", event["error"], model.fits
        elif "searched" in event:
            model.state = "searching, {} of {}".format(*event["searched"])
        elif "losses" in event:
            model.losses = curves.setdefault((event["model"], event["fit"]), [])
            model.losses.append(event["losses"])
            model.state = f"epoch {len(model.losses)}"
        elif "state" in event and not model.error:
            model.done = min(model.fits, model.done + (event["state"] == "done"))
            model.state = "done" if model.done == model.fits else "fitting"
    return models


def share_done(models: dict[str, ModelProgress]) -> float:
    total = sum(MODELS[name].cost for name in models) or 1.0
    return min(1.0, sum(MODELS[name].cost * model.done / model.fits for name, model in models.items()) / total)
