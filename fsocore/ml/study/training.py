"""A training run from its start to its scores: the same job serves the page, the command and Python."""

import hashlib
import time
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations, groupby
from typing import Any

import numpy as np
import pandas as pd

from fsocore.core.arrays import Floats
from fsocore.core.errors import RunError, ValueRangeError
from fsocore.core.extras import how_to_get, require
from fsocore.core.quantities import counted
from fsocore.jobs.job import CancelledRunError, Job, Manifest, Progress, Say, describe
from fsocore.jobs.machine import hardware, library_versions
from fsocore.jobs.run import STUDY_SHELF, Run
from fsocore.jobs.workers import spread
from fsocore.ml.catalogue import MODELS, NETWORKS, missing_library
from fsocore.ml.fitting import Method
from fsocore.ml.inputs import REGIMES, Inputs, Split
from fsocore.ml.scores import bootstrap_intervals, paired_p_value, rmse, scores
from fsocore.ml.storage import save_rows, size_bytes
from fsocore.ml.stored_model import interval_scale
from fsocore.ml.study.datasets import SET_NAMES, Dataset, built_in
from fsocore.ml.study.fits import FINAL, FitResults, FitTask, combine, fit_splits, model_progress, run_task, share_done
from fsocore.ml.study.measurements import measurements
from fsocore.ml.study.results import Study
from fsocore.ml.study.settings import ALL_MODELS, QUICK_MODELS, TrainSettings
from fsocore.tables.read import Source

_PAPER_FOLDS, _MODELS_NAMED = 5, 3
_NO_PHYSICS = "It needs a visibility column, and attenuation as the target, without its logarithm."

_LIBRARIES = ("fsocore", "numpy", "scikit-learn", "xgboost", "lightgbm", "keras", "tensorflow", "jax", "torch")
_MOST_BLOCKS, _LEAST_BLOCKS = 500, 10


@dataclass(frozen=True)
class TrainRequest:
    """With no `dataset`, the job makes the built-in set that the settings name."""

    settings: TrainSettings
    dataset: Dataset | None = None

    def __post_init__(self) -> None:
        if (asked := self.settings.models) and all(map(missing_library, asked)):
            require(str(missing_library(asked[0])), MODELS[asked[0]].label)

    @property
    def title(self) -> str:
        return self.dataset.name if self.dataset else SET_NAMES[self.settings.set]

    @property
    def details(self) -> str:
        asked = self.settings.models
        models = ", ".join(asked) if 0 < len(asked) <= _MODELS_NAMED else counted(len(asked), "model") if asked else ""
        return ", ".join(filter(None, [self.settings.target, models, f"seed {self.settings.seed}"]))

    def stored(self) -> dict[str, Any]:
        return self.settings.as_dict()


def train(data: Source | None = None, *, say: Say = lambda _: None, **settings: Any) -> Study:
    """Train and score attenuation models, and store the run. XGBoost and the networks need the `study` extra.

    Args:
        data: A log as a path, bytes or a DataFrame. Without one, a built-in set is used.
        say: Called with each line of progress, such as `print`.
        settings: The command's flags by name, such as `models`, `target` and `seed`. `columns` and `shares` are
            dictionaries, and `link` is a `Link`.

    Returns:
        A result with `models` (scores by name, in the target's unit), `failed`, `caveats`, `predictions`, `run.id`
        and `.as_dict()`.

    References:
        J. Vis. Exp. 2026, doi:10.3791/73069. docs/study.md has the method.
    """
    chosen = TrainSettings.of(**settings)
    return Study(TRAINING.run(TrainRequest(chosen, _dataset(data, chosen)), say))


def _train(request: TrainRequest, progress: Progress) -> Manifest:
    return _Training(request.dataset or _dataset(None, request.settings), request.settings, progress).execute()


TRAINING = Job("train", STUDY_SHELF, _train)


def _dataset(data: Source | None, settings: TrainSettings) -> Dataset:
    for_a_log = (settings.target, settings.features, settings.rename, settings.target_kind, settings.link)
    if data is None and any(for_a_log):
        raise ValueRangeError("A target, columns or link settings need a log. Give it with --data FILE.")
    if settings.shares and (data is not None or settings.set != "paper"):
        raise ValueRangeError("Regime shares apply only to the paper set.")
    dataset = built_in(settings) if data is None else measurements(data, settings)
    if settings.models and not dataset.has_physics and all(MODELS[name].needs_physics for name in settings.models):
        raise ValueRangeError(f"{settings.models[0]} cannot be trained here. {_NO_PHYSICS}")
    return dataset


def _why_not(name: str, dataset: Dataset) -> str:
    """Empty if it can be trained."""
    if module := missing_library(name):
        return how_to_get(module, "It")
    return _NO_PHYSICS if MODELS[name].needs_physics and not dataset.has_physics else ""


class _Training:
    def __init__(self, dataset: Dataset, settings: TrainSettings, progress: Progress) -> None:
        self.run, self.dataset, self.settings, self.progress = progress.run, dataset, settings, progress
        default = ALL_MODELS if dataset.is_built_in else QUICK_MODELS
        self.asked = settings.models or [
            name for name in default if dataset.has_physics or not MODELS[name].needs_physics
        ]
        self.errors = {name: reason for name in self.asked if (reason := _why_not(name, dataset))}
        wanted = [*self.asked, "physics", "mean"]
        self.names = [
            name
            for name in MODELS
            if any(name in (own, *MODELS[own].members) for own in wanted if not _why_not(own, dataset))
        ]
        self.fold_count = settings.folds or _PAPER_FOLDS
        self.splits = fit_splits(dataset.inputs, dataset.split, self.fold_count, settings.seed)
        self.outcomes = {name: FitResults() for name in self.names}

    def execute(self) -> Manifest:
        started = time.perf_counter()
        save_rows(self.dataset.inputs, self.dataset.target, self.dataset.split, self.run.folder)
        trained = [name for name in self.asked if name not in self.errors]
        self.progress.say(
            f"Training {', '.join(trained)} on {len(self.dataset.split.train):,} rows, as run {self.run.id}."
        )
        tasks = self._tasks()
        self.run.log_event(plan={name: len(self._fits(name)) for name in self.names if MODELS[name].cost})
        try:
            # In two pools, so that only the second loads TensorFlow.
            for _, own in groupby(tasks, lambda task: task.name in NETWORKS):
                self._fit(list(own))
        except CancelledRunError:
            self.progress.save_after_cancel()
        for name in (name for name in self.names if MODELS[name].members):
            try:
                self.outcomes[name] = combine(name, self.outcomes, self.dataset, self.splits, self.run)
            except Exception as error:
                self.errors[name] = describe(error)
        return self._scores(time.perf_counter() - started, self.progress.is_saving)

    def _fits(self, name: str) -> range:
        is_stacked = "stacking" in self.names and name in ("stacking", *MODELS["stacking"].members)
        return range(len(self.splits) if self.settings.folds or is_stacked else 1)

    def _tasks(self) -> list[FitTask]:
        """The quick models first, so that results show early; then the longest, so that workers end together."""
        dataset, settings = self.dataset, self.settings
        may_use_history = dataset.has_clock and not settings.single_rows
        method = Method(settings.seed, settings.epochs, 1, dataset.kind == "log", dataset.has_physics, may_use_history)
        names = [name for name in self.names if MODELS[name].cost]
        tasks = []
        for name in sorted(names, key=lambda name: (name in NETWORKS, -MODELS[name].cost)):
            # A search's fits wait for its answer, so they stay together.
            searches, fits = settings.search and bool(MODELS[name].grid), self._fits(name)
            parts = [tuple(fits)] if searches else [(number,) for number in fits]
            tasks += [FitTask(self.run, name, part, self.fold_count, method, searches) for part in parts]
        for name in (name for name in self.names if MODELS[name].family == "Baseline"):
            self.outcomes[name] = run_task(FitTask(self.run, name, tuple(self._fits(name)), self.fold_count, method))
        return tasks

    def _fit(self, tasks: list[FitTask]) -> None:
        self._show_share()
        for task, result in spread(run_task, tasks, self.progress.log, self.progress.check):
            self._show_share()
            label = MODELS[task.name].label
            if isinstance(result, RunError):
                self.errors[task.name] = str(result)
                self.run.log_event(model=task.name, error=str(result))
                self.progress.say(f"{label} failed: {result}")
                continue
            self.outcomes[task.name].absorb(result)
            if FINAL in result.predicted and (known := ~np.isnan(result.predicted[FINAL])).any():
                found = scores(self.dataset.target[self.dataset.split.test][known], result.predicted[FINAL][known])
                self.run.log_event(model=task.name, scores=found, device=result.facts["device"])
                self.progress.say(
                    f"{label}: R² {found['r2']:.4f}, RMSE {found['rmse']:.4g}, on the {result.facts['device']}"
                )

    def _show_share(self) -> None:
        self.run.show_progress(share_done(model_progress(self.run)), "Training")

    def _scores(self, wall_s: float, was_cancelled: bool) -> Manifest:
        trained = {}
        for name, outcome in self.outcomes.items():
            if FINAL not in outcome.predicted:
                self.errors.setdefault(name, "The run was cancelled first.")
            elif np.isfinite(outcome.predicted[FINAL]).sum() < 2:
                self.errors[name] = "There are too few test rows to make its sequences."
            else:
                # A cross-validated score from only some of the folds could not be compared with the others.
                if (was_cancelled or name in self.errors) and len(outcome.predicted) < len(self._fits(name)):
                    outcome.predicted = {FINAL: outcome.predicted[FINAL]}
                trained[name] = outcome
                self.errors.pop(name, None)
        if not any(MODELS[name].cost or (name in self.asked and not was_cancelled) for name in trained):
            reasons = " ".join(f"{MODELS[name].label}: {reason}" for name, reason in self.errors.items())
            raise RunError(
                "It was cancelled before any model had finished."
                if was_cancelled
                else f"No model could be trained. {reasons}"
            )
        splits = self.splits if self.settings.folds else self.splits[:1]
        results = manifest(self.run, self.dataset, self.settings, trained, splits)
        return {"asked": self.asked, "failed": self.errors, "wall_s": wall_s, **results}


def manifest(
    run: Run, dataset: Dataset, settings: TrainSettings, trained: Mapping[str, FitResults], splits: list[Split]
) -> dict[str, Any]:
    """Also writes the test rows' predictions, to which the manifest refers."""
    tested, actual = dataset.inputs.take(dataset.split.test), dataset.target[dataset.split.test]
    predicted = {name: outcome.predicted[FINAL] for name, outcome in trained.items()}
    table = pd.DataFrame({"actual": actual, **predicted})
    if tested.strata is not None:
        table["regime"] = np.array(REGIMES)[tested.strata]
    if dataset.has_clock:
        table["time"] = tested.times
    table.to_parquet(run.folder / "predictions.parquet", compression="zstd")

    blocks = _block_count(tested, dataset.has_clock)
    models = [
        {
            "name": name,
            **_test_scores(table, name, blocks, settings.seed),
            **_cross_validation(outcome, dataset.target, splits),
            "train_s": outcome.seconds[FINAL],
            "size_bytes": size_bytes(run.folder / "models", name),
            "epochs": [outcome.epochs[number] for number in sorted(outcome.epochs)],
            **outcome.facts,
        }
        for name, outcome in trained.items()
    ]
    return {
        "settings": settings.as_dict(),
        "data": _describe(dataset),
        "libraries": library_versions(*_LIBRARIES),
        "hardware": hardware(),
        "blocks": blocks,
        "models": sorted(models, key=lambda model: model["rmse"]),
        "p_values": _p_values(actual, predicted, blocks, settings.seed),
    }


def _block_count(tested: Inputs, has_clock: bool) -> int:
    """A series is resampled in blocks of about a day, since its errors last for hours."""
    if tested.times is None:
        return min(len(tested), _MOST_BLOCKS)
    days = (tested.times[-1] - tested.times[0]) / np.timedelta64(1, "D") if has_clock else 0
    return int(min(len(tested), _MOST_BLOCKS, max(_LEAST_BLOCKS, min(days, np.sqrt(len(tested))))))


def _test_scores(table: pd.DataFrame, name: str, blocks: int, seed: int) -> dict[str, Any]:
    known = table[table[name].notna()]
    actual, predicted = known["actual"].to_numpy(), known[name].to_numpy()
    by_regime = list(known.groupby("regime")) if "regime" in known else []
    return {
        **scores(actual, predicted),
        "intervals": bootstrap_intervals(actual, predicted, blocks, seed),
        "test_rows": len(known),
        "rmse_by_regime": {
            regime: rmse(rows["actual"].to_numpy(), rows[name].to_numpy()) for regime, rows in by_regime
        },
        "error_scale": interval_scale(actual, predicted),
    }


def _cross_validation(outcome: FitResults, target: Floats, splits: list[Split]) -> dict[str, float]:
    found = []
    for number, split in enumerate(splits):
        if number != FINAL and number in outcome.predicted:
            known = ~np.isnan(outcome.predicted[number])
            if known.sum() > 1:
                found.append(scores(target[split.test][known], outcome.predicted[number][known])["r2"])
    defined = [r2 for r2 in found if not np.isnan(r2)]
    mean, spread = (float(np.mean(defined)), float(np.std(defined))) if len(defined) > 1 else (np.nan, np.nan)
    return {"cv_r2": mean, "cv_r2_sd": spread, "cv_folds": len(defined)}


def _p_values(actual: Floats, predicted: Mapping[str, Floats], blocks: int, seed: int) -> dict[str, dict[str, float]]:
    """Each pair on the rows that both predict."""
    found: dict[str, dict[str, float]] = {name: {} for name in predicted}
    for one, other in combinations(predicted, 2):
        first, second = ((predicted[name] - actual) ** 2 for name in (one, other))
        both = ~np.isnan(first + second)
        p_value = paired_p_value(first[both], second[both], blocks, seed) if both.any() else 1.0
        found[one][other] = found[other][one] = round(p_value, 5)
    return found


def _describe(dataset: Dataset) -> dict[str, Any]:
    inputs, train = dataset.inputs, dataset.split.train
    learned = pd.DataFrame(inputs.values[train], columns=list(inputs.names))
    ranges = {"wavelength_nm": [inputs.wavelength_nm] * 2}
    ranges |= {name: [float(values.min()), float(values.max())] for name, values in learned.items()}  # type: ignore[misc]
    how = "by time" if inputs.times is not None else "random" if inputs.strata is None else "stratified by regime"
    return {
        "name": dataset.name,
        "kind": dataset.kind,
        "sha256": hashlib.sha256(inputs.values.tobytes() + dataset.target.tobytes()).hexdigest(),
        "train_rows": len(train),
        "test_rows": len(dataset.split.test),
        "split": how,
        "test_from": str(inputs.times[len(train)].astype("datetime64[m]")) if dataset.has_clock else None,  # type: ignore[index]
        "features": inputs.names,
        "ranges": ranges,
        "target": dataset.target_name,
        "is_attenuation": dataset.is_attenuation,
        "log_target": dataset.log_target,
        "for_planning": dataset.kind != "paper",
        "clear_air_offset_db": dataset.clear_air_offset_db,
        "floor": dataset.floor and dataset.floor._asdict(),
        "notes": dataset.notes,
    }
