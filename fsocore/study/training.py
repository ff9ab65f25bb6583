"""A training run from start to manifest: the same function serves the page, the command and Python."""

import math
import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from fsocore.errors import RunError, ValueRangeError
from fsocore.learn.catalogue import MODELS, NETWORKS
from fsocore.learn.fitting import Method
from fsocore.learn.hybrids import fit_hybrid
from fsocore.learn.model_files import save_model
from fsocore.learn.scores import scores
from fsocore.runs.jobs import describe, report, running, start_in_background
from fsocore.runs.store import Run, new_run, writing
from fsocore.runs.workers import spread, worker_count
from fsocore.study.datasets import SET_NAMES, Dataset, built_in
from fsocore.study.fit_tasks import FINAL, FitTask, Outcome, fit_splits, run_task
from fsocore.study.measurements import measurements
from fsocore.study.results import Study
from fsocore.study.rows_file import save_rows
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
    if data is None and (settings.target or settings.features or settings.rename or settings.target_kind):
        raise ValueRangeError("A target, features or renamed columns need a log. Give it with --data FILE.")
    dataset = built_in(settings) if data is None else measurements(data, settings)
    if settings.models and not dataset.has_physics and all(MODELS[name].needs_physics for name in settings.models):
        raise ValueRangeError(f"{settings.models[0]} cannot be trained here. {_NO_PHYSICS}")
    return dataset


def _can_train(name: str, dataset: Dataset) -> bool:
    return dataset.has_physics or not MODELS[name].needs_physics


class _Training:
    def __init__(self, run: Run, dataset: Dataset, settings: TrainSettings, say: Say) -> None:
        self.run, self.dataset, self.settings, self.say = run, dataset, settings, say
        default = ALL_MODELS if dataset.name in SET_NAMES.values() else QUICK_MODELS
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
        save_rows(self.dataset, self.run.folder)
        tasks = self._tasks()
        report(self.run, plan={name: len(self._fits(name)) for name in self.names if MODELS[name].cost})
        interrupted = None
        try:
            self._fit(tasks)
        except KeyboardInterrupt as interruption:
            interrupted = interruption
        for name in (name for name in self.names if MODELS[name].members):
            try:
                self._combine(name)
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
        total_cost, tasks = sum(MODELS[name].cost for name in names), []
        for name in sorted(names, key=lambda name: (name in NETWORKS, -MODELS[name].cost)):
            searches, fits = settings.search and bool(MODELS[name].grid), self._fits(name)
            # A model that is more than one worker's share of the run is parted by fold.
            parts = 1 if searches else min(len(fits), math.ceil(1.5 * worker_count() * MODELS[name].cost / total_cost))
            tasks += [
                FitTask(self.run, name, tuple(fits[part::parts]), self.fold_count, method, searches)
                for part in range(parts)
            ]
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

    def _combine(self, name: str) -> None:
        """A hybrid is made from its members' predictions, with no further fitting of theirs."""
        members, outcome = {member: self.outcomes[member] for member in MODELS[name].members}, self.outcomes[name]
        shared = [number for number in self._fits(name) if all(number in own.predicted for own in members.values())]
        if FINAL not in shared or (name == "stacking" and len(shared) < len(self.splits)):
            raise RunError(
                f"It needs {', '.join(MODELS[member].label for member in members)}, and not all were trained."
            )
        for number in shared:
            # Stacking learns from out-of-fold predictions, and never from the fold that it is scored on.
            others = [other for other in shared if other not in (FINAL, number)]
            if self.dataset.inputs.times is not None and number != FINAL:
                others = [other for other in others if other < number]
            if name == "stacking" and not others:
                continue
            learned = [np.concatenate([[], *(own.predicted[other] for other in others)]) for own in members.values()]
            target = np.concatenate([[], *(self.dataset.target[self.splits[other].test] for other in others)])
            hybrid = fit_hybrid(name, dict.fromkeys(members), learned, target)  # type: ignore[arg-type]
            held_out = self.dataset.inputs.take(self.splits[number].test)
            outcome.predicted[number] = hybrid.combine([own.predicted[number] for own in members.values()], held_out)
            if number == FINAL:
                save_model(hybrid, self.run.folder / "models", name)
        counted = shared if name == "stacking" else [FINAL]
        outcome.seconds[FINAL] = sum(own.seconds[number] for own in members.values() for number in counted)
        outcome.facts = {
            "device": " and ".join(sorted({own.facts["device"] for own in members.values()})),
            "predict_us_per_row": sum(own.facts["predict_us_per_row"] for own in members.values()),
        }

    def _store(self, wall_s: float, was_cancelled: bool) -> None:
        trained = {}
        for name, outcome in self.outcomes.items():
            if FINAL not in outcome.predicted:
                self.errors.setdefault(name, "The run was cancelled first.")
            elif np.isfinite(outcome.predicted[FINAL]).sum() < 2:
                self.errors[name] = "There are too few test rows to make its sequences."
            else:
                # A cross-validated score from only some of the folds could not be compared with the others.
                if was_cancelled and len(outcome.predicted) < len(self._fits(name)):
                    outcome.predicted = {FINAL: outcome.predicted[FINAL]}
                trained[name] = outcome
                self.errors.pop(name, None)
        if was_cancelled:
            self.run.mark("stopped")
        if not trained.keys() - ({"physics", "mean"} - set(self.asked)):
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
