"""An evaluation from start to manifest: the same function serves the page, the command and Python."""

import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import pandas as pd

from fsocore.core.notes import texts
from fsocore.errors import FsoError, NowcastError
from fsocore.learn.splits import thinned
from fsocore.nowcast import paper_models, store, variables
from fsocore.nowcast.examples import LEAST_HAZY, TRAIN_SHARE, Examples, in_subset, split
from fsocore.nowcast.features import LOOKS_BACK_MIN
from fsocore.nowcast.fitting import fit_forecaster
from fsocore.nowcast.results import MODELS, Evaluation
from fsocore.nowcast.scoring import LEAST_CASES, brier_skill, has_fog, score_models
from fsocore.nowcast.series import CAP_KM, FOG_KM, Series, Steps, on_its_early_clock
from fsocore.quantities import LEAD, SUBSET, Choice
from fsocore.runs import jobs
from fsocore.runs.machine import hardware, library_versions
from fsocore.runs.store import Run, new_run, writing
from fsocore.weather.archives.read import Sources, read_record
from fsocore.weather.record import Record
from fsocore.weather.record_file import record_bytes, stored_record

MODEL = Choice("models", "Models", tuple(MODELS), "Which to fit.")
MOST_PAPER_ROWS, MOST_TEST_ROWS = 60_000, 250_000
Say = Callable[[str], None]


@dataclass(frozen=True)
class Settings:
    lead_min: int = 60
    models: tuple[str, ...] = MODEL.options
    subset: str | None = None

    def __post_init__(self) -> None:
        names = self.models.split(",") if isinstance(self.models, str) else self.models
        object.__setattr__(self, "models", tuple(dict.fromkeys(map(MODEL.check, names))) or MODEL.options)
        object.__setattr__(self, "lead_min", LEAD.check(self.lead_min))
        object.__setattr__(self, "subset", None if self.subset is None else SUBSET.check(self.subset))


def evaluate_nowcast(
    weather: Record | Sources,
    lead_min: int = 60,
    models: Iterable[str] = MODEL.options,
    *,
    subset: str | None = None,
    say: Say = lambda _: None,
    **answers: str | None,
) -> Evaluation:
    settings = Settings(lead_min, models if isinstance(models, str) else tuple(models), subset)  # type: ignore[arg-type]
    record = weather if isinstance(weather, Record) else read_record(weather, **answers)
    run = _new_run(record, settings)
    with jobs.running(run, say):
        evaluate_into(run, record, settings, say)
    return Evaluation(run)


def evaluate_in_background(record: Record, settings: Settings) -> Run:
    run = _new_run(record, settings)
    with writing(run.folder):
        (run.folder / "upload").mkdir()
        (run.folder / "upload" / "record.parquet").write_bytes(record_bytes(record))
    jobs.start_in_background(run, ("nowcast", "job"))
    return run


def run_job(run: Run) -> None:
    with jobs.running(run, lambda _: None):
        record = stored_record((run.folder / "upload" / "record.parquet").read_bytes())
        asked = run.request["settings"]
        evaluate_into(run, record, Settings(asked["lead_min"], asked["models"], asked["subset"]), lambda _: None)


def _new_run(record: Record, settings: Settings) -> Run:
    """A record that cannot be used is refused before anything is stored."""
    split(on_its_early_clock(record, settings.lead_min, TRAIN_SHARE), settings.lead_min)
    asked = asdict(settings) | {"record_sha256": record.sha256}
    return new_run("nowcast", f"{record.origin.name}, {settings.lead_min} min ahead", asked, store.SHELF)


def is_run_of(record: Record, run: Run) -> bool:
    """By what the record holds. Two files can have the same name."""
    with suppress(FsoError, KeyError):
        return bool(run.request["settings"]["record_sha256"] == record.sha256)
    return False


def evaluate_into(run: Run, record: Record, settings: Settings, say: Say) -> None:
    series = on_its_early_clock(record, settings.lead_min, TRAIN_SHARE)
    examples = split(series, settings.lead_min)
    test, lead = examples.test[-MOST_TEST_ROWS:], examples.lead
    now_km, due_km = series.visibility_km[test], series.visibility_km[test + lead]
    is_scored = np.isin(test, in_subset(series, test, lead, settings.subset)) & (now_km < CAP_KM)
    table: dict[str, Any] = {
        "time_s": series.times_s(test),
        "is_scored": is_scored,
        "due_km": due_km,
        "persistence": now_km,
    }
    table["window_mean"] = paper_models.window_mean_km(series, test)
    manifest: dict[str, Any] = store.about(series, settings.lead_min) | {"subset": settings.subset, "failed": {}}
    paper = _PaperInputs(series, examples, settings.subset) if set(settings.models) - {"default"} else None

    more: dict[str, dict[str, Any]] = {}
    for place, name in enumerate(settings.models):

        def progress(share: float, place: int = place, name: str = name) -> None:
            jobs.advance(run, (place + share) / len(settings.models), f"Fitting {MODELS[name]}")

        say(f"Fitting {MODELS[name]}.")
        progress(0)
        started = time.perf_counter()
        if name == "default":
            more[name] = _ours(run, series, examples._replace(test=test), table, manifest)
        elif paper and len(paper.train) >= LEAST_HAZY:
            table[name] = paper_models.paper_forecast_km(
                name, series, paper.selected, paper.train, test, lead, progress
            )
            more[name] = {"fit_s": time.perf_counter() - started}
        else:
            manifest["failed"][name] = (
                f"it needs {LEAST_HAZY} dry training forecasts in its subset, after two unbroken hours"
            )
    if not more:
        raise NowcastError(f"No model could be fitted: {next(iter(manifest['failed'].values()))}.")

    forecasts_km = {name: table[name][is_scored] for name in (*more, "persistence", "window_mean")}
    scores = score_models(forecasts_km, due_km[is_scored], table["time_s"][is_scored])
    manifest |= {
        "models": [{"name": name, **own, **more.get(name, {})} for name, own in scores.items()],
        "rows": {"train": len(examples.train), "test": len(test), "scored": int(is_scored.sum())},
        "test_period": [time.isoformat() for time in series.local(test[[0, -1]])],
        "has_fog": has_fog(due_km),
        "notes": texts(record.origin.notes),
        "hardware": hardware(),
        "versions": library_versions("fsocore", "lightgbm", "scikit-learn", "keras"),
    } | (paper.views() if paper else {})
    pd.DataFrame(table).to_parquet(run.folder / "predictions.parquet", index=False)
    first = record.times_s.searchsorted(table["time_s"][0] - 60 * (LOOKS_BACK_MIN + 4 * series.step_min))
    (run.folder / "test.parquet").write_bytes(record_bytes(record.take(slice(first, None))))
    run.finish(manifest)


def _ours(
    run: Run, series: Series, examples: Examples, table: dict[str, Any], manifest: dict[str, Any]
) -> dict[str, Any]:
    started = time.perf_counter()
    forecaster = fit_forecaster(series, examples.train, examples.lead)
    fit_s = time.perf_counter() - started
    manifest["model"] = store.keep_forecaster(run, forecaster, series, examples.train)
    seen, due_km, is_scored = forecaster.see(series, examples.test), table["due_km"], table["is_scored"]
    table["default"], table["low_km"], table["high_km"] = forecaster.forecast(seen)
    table["fog_chance"] = forecaster.chance_under(seen, FOG_KM)
    is_inside = (table["low_km"] <= due_km) & (due_km <= table["high_km"])
    return {
        "fit_s": fit_s,
        "brier_skill": brier_skill(table["fog_chance"], seen.now_km < FOG_KM, due_km < FOG_KM),
        "coverage_pct": 100 * float(is_inside[is_scored].mean()) if is_scored.sum() >= LEAST_CASES else None,
    }


class _PaperInputs:
    """The paper's filter and its choice of variables, on training steps alone."""

    def __init__(self, series: Series, examples: Examples, subset: str | None) -> None:
        train = examples.train
        self._series, self._hazy = series, train[series.is_dry[train] & (series.visibility_km[train] < CAP_KM)]
        self._variables = variables.paper_variables(series, train)
        self._correlation = variables.correlate(self._variables, self._hazy)
        self.selected = [self._variables[label] for label in self._correlation["selected"]]
        whole: Steps = in_subset(
            series, self._hazy[paper_models.has_whole_window(series, self._hazy)], examples.lead, subset
        )
        self.train = whole[thinned(len(whole), MOST_PAPER_ROWS)]

    def views(self) -> dict[str, Any]:
        """With visibility alone, its lags stand in for the other variables."""
        series, steps, columns = (
            self._series,
            self._hazy[thinned(len(self._hazy), MOST_PAPER_ROWS)],
            list(self._variables.values()),
        )
        if len(steps) < LEAST_HAZY:
            return {}
        rows = (
            np.column_stack([own[steps] for own in columns])
            if columns[1:]
            else paper_models.lagged(series, columns, steps)
        )
        return {"correlation": self._correlation, "t_sne": variables.t_sne(rows, series.visibility_km[steps], 0)}
