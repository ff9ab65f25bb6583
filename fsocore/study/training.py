"""A training run from start to manifest: the same function serves the page, the command and Python."""

import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from fsocore.errors import RunError, ValueRangeError
from fsocore.learn.catalogue import MODELS, NETWORKS
from fsocore.learn.fitting import Method
from fsocore.learn.rows_file import save_rows
from fsocore.learn.scores import scores
from fsocore.runs.jobs import describe, report, running, start_in_background
from fsocore.runs.store import Run, new_run, writing
from fsocore.runs.workers import spread
from fsocore.study.combining import combine
from fsocore.study.datasets import SET_NAMES, Dataset, built_in
from fsocore.study.fit_tasks import FINAL, FitTask, Outcome, fit_splits, run_task
from fsocore.study.measurements import measurements
from fsocore.study.results import Study
from fsocore.study.scoring import manifest
from fsocore.study.settings import ALL_MODELS, QUICK_MODELS, TrainSettings
from fsocore.tables.read import Source

Say = Callable[[str], None]
_PAPER_FOLDS = 5
_NO_PHYSICS = "It needs a visibility column, and attenuation as the target, without its logarithm."


def train(data: Source | None = None, *, say: Say = lambda _: None, **settings: Any) -> Study:
    """Train on a file, bytes or DataFrame, or else on a built-in set, and store the run."""
    chosen = TrainSettings.of(**settings)
    dataset = _dataset(data, chosen)
    run = new_run("train", dataset.name, chosen.as_dict())
    with running(run, say):
        _Training(run, dataset, chosen, say).execute()
    return Study(run)


def train_in_background(settings: TrainSettings, upload: tuple[str, bytes] | None = None) -> Run:
    """`upload` is a log's name and content."""
    run = new_run("train", upload[0] if upload else SET_NAMES[settings.set], settings.as_dict())
    if upload:
        with writing(run.folder):
            (run.folder / "upload").mkdir()
            (run.folder / "upload" / "log").write_bytes(upload[1])
    start_in_background(run)
    return run


def run_job(run: Run, say: Say) -> None:
    """The other end of `train_in_background`."""
    if run.status != "queued":
        raise RunError(f"Run {run.id} has already been started.")
    with running(run, say):
        settings, upload = TrainSettings.of(**run.request["settings"]), run.folder / "upload" / "log"
        dataset = replace(_dataset(upload if upload.exists() else None, settings), name=run.title)
        _Training(run, dataset, settings, say).execute()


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


def _can_train(name: str, dataset: Dataset) -> bool:
    return dataset.has_physics or not MODELS[name].needs_physics


class _Training:
    def __init__(self, run: Run, dataset: Dataset, settings: TrainSettings, say: Say) -> None:
        self.run, self.dataset, self.settings, self.say = run, dataset, settings, say
        default = ALL_MODELS if dataset.is_built_in else QUICK_MODELS
        self.asked = settings.models or [name for name in default if _can_train(name, dataset)]
        self.errors = {name: _NO_PHYSICS for name in self.asked if not _can_train(name, dataset)}
        wanted = [*self.asked, "physics", "mean"]
        self.names = [
            name
            for name in MODELS
            if any(name in (own, *MODELS[own].members) for own in wanted if _can_train(own, dataset))
        ]
        self.fold_count = settings.folds or _PAPER_FOLDS
        self.splits = fit_splits(dataset.inputs, dataset.split, self.fold_count, settings.seed)
        self.outcomes = {name: Outcome() for name in self.names}

    def execute(self) -> None:
        started = time.perf_counter()
        save_rows(self.dataset.inputs, self.dataset.target, self.dataset.split, self.run.folder)
        self.say(f"Training {', '.join(self.asked)} on {len(self.dataset.split.train):,} rows, as run {self.run.id}.")
        tasks = self._tasks()
        report(self.run, plan={name: len(self._fits(name)) for name in self.names if MODELS[name].cost})
        interrupted = None
        try:
            self._fit(tasks)
        except KeyboardInterrupt as interruption:
            interrupted = interruption
        for name in (name for name in self.names if MODELS[name].members):
            try:
                self.outcomes[name] = combine(name, self.outcomes, self.dataset, self.splits, self.run)
            except Exception as error:
                self.errors[name] = describe(error)
        self._store(time.perf_counter() - started, bool(interrupted) or self.run.cancel_is_asked)
        if interrupted:
            raise interrupted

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
        for task, result in spread(run_task, tasks, self.run.folder / "log.txt", lambda: self.run.cancel_is_asked):
            label = MODELS[task.name].label
            if isinstance(result, RunError):
                self.errors[task.name] = str(result)
                report(self.run, model=task.name, error=str(result))
                self.say(f"{label} failed: {result}")
                continue
            self.outcomes[task.name].absorb(result)
            if FINAL in result.predicted and (known := ~np.isnan(result.predicted[FINAL])).any():
                found = scores(self.dataset.target[self.dataset.split.test][known], result.predicted[FINAL][known])
                report(self.run, model=task.name, scores=found, device=result.facts["device"])
                self.say(f"{label}: R² {found['r2']:.4f}, RMSE {found['rmse']:.4g}, on the {result.facts['device']}")

    def _store(self, wall_s: float, was_cancelled: bool) -> None:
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
        if was_cancelled:
            self.run.mark("stopped")
        if not any(MODELS[name].cost or (name in self.asked and not was_cancelled) for name in trained):
            reasons = " ".join(f"{MODELS[name].label}: {reason}" for name, reason in self.errors.items())
            raise RunError(
                "It was cancelled before any model had finished."
                if was_cancelled
                else f"No model could be trained. {reasons}"
            )
        splits = self.splits if self.settings.folds else self.splits[:1]
        results = manifest(self.run, self.dataset, self.settings, trained, splits)
        self.run.finish({"asked": self.asked, "failed": self.errors, "wall_s": wall_s, **results})
        (self.run.folder / "events.jsonl").unlink()
