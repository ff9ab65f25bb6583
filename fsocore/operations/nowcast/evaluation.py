"""An evaluation from start to manifest: the same function serves the page, the command and Python."""

import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import pandas as pd

from fsocore.core.errors import FsoError, NowcastError
from fsocore.core.extras import how_to_get, is_installed, require
from fsocore.core.notes import texts
from fsocore.core.quantities import LEAD, SUBSET, Choice
from fsocore.jobs.job import Job, Manifest, Progress, Say
from fsocore.jobs.machine import hardware, library_versions
from fsocore.jobs.run import Run
from fsocore.ml.backtest import TRAIN_SHARE, Backtest, ForecastSteps
from fsocore.ml.inputs import thinned
from fsocore.operations.nowcast import paper_models
from fsocore.operations.nowcast.forecaster import LOOKS_BACK_MIN, SHELF, about, fit_forecaster, keep_forecaster
from fsocore.operations.nowcast.paper_models import correlate, paper_variables, t_sne
from fsocore.operations.nowcast.results import MODELS, Evaluation
from fsocore.operations.nowcast.scoring import LEAST_CASES, brier_skill, has_fog, score_models
from fsocore.operations.nowcast.series import (
    CAP_KM,
    FOG_KM,
    LEAST_HAZY,
    Series,
    Steps,
    in_subset,
    on_its_early_clock,
    split,
)
from fsocore.weather.archives.read import Sources, read_record
from fsocore.weather.record import Record
from fsocore.weather.storage import record_bytes

MODEL = Choice("models", "Models", tuple(MODELS), "Which to fit.")
MOST_PAPER_ROWS, MOST_TEST_ROWS = 60_000, 250_000


@dataclass(frozen=True)
class NowcastSettings:
    lead_min: int = 60
    models: tuple[str, ...] = MODEL.options
    subset: str | None = None

    def __post_init__(self) -> None:
        names = self.models.split(",") if isinstance(self.models, str) else self.models
        object.__setattr__(self, "models", tuple(dict.fromkeys(map(MODEL.check, names))) or MODEL.options)
        object.__setattr__(self, "lead_min", LEAD.check(self.lead_min))
        object.__setattr__(self, "subset", None if self.subset is None else SUBSET.check(self.subset))


@dataclass(frozen=True)
class NowcastRequest:
    record: Record
    settings: NowcastSettings

    def __post_init__(self) -> None:
        split(on_its_early_clock(self.record, self.settings.lead_min, TRAIN_SHARE), self.settings.lead_min)
        if self.settings.models == ("dl",):
            require("keras", "The paper's deep network")

    @property
    def title(self) -> str:
        return f"{self.record.origin.name}, {self.settings.lead_min} min ahead"

    @property
    def details(self) -> str:
        return ", ".join([*self.settings.models, *([f"subset {self.settings.subset}"] if self.settings.subset else [])])

    def stored(self) -> dict[str, Any]:
        return asdict(self.settings) | {"record_sha256": self.record.sha256}


def evaluate_nowcast(
    weather: Record | Sources,
    lead_min: int = 60,
    models: Iterable[str] = MODEL.options,
    *,
    subset: str | None = None,
    say: Say = lambda _: None,
    **answers: Any,
) -> Evaluation:
    """Fit fog nowcasts on the first 80% of a record, score them on the rest, and store the run.

    Args:
        weather: A record, or files as `read_record` takes them.
        lead_min: How far ahead to forecast, in minutes.
        models: Any of `default`, `svr`, `lsb` and `dl`. The last needs the `study` extra.
        subset: `10km` or `1km`, to score only the paper's subset.
        say: Called with each line of progress, such as `print`.
        answers: The answers that `read_record` takes.

    Returns:
        A result with `models` (scores by name, with errors in km), `predictions`, `caveats`, `run.id` and
        `.as_dict()`.

    References:
        Gultepe et al. 2024, doi:10.3389/feart.2023.1321422. docs/nowcast.md has the method.
    """
    settings = NowcastSettings(lead_min, models if isinstance(models, str) else tuple(models), subset)  # type: ignore[arg-type]
    record = weather if isinstance(weather, Record) else read_record(weather, **answers)
    return Evaluation(NOWCAST_EVALUATION.run(NowcastRequest(record, settings), say))


def is_run_of(record: Record, run: Run) -> bool:
    """By what the record holds. Two files can have the same name."""
    with suppress(FsoError, KeyError):
        return bool(run.request["settings"]["record_sha256"] == record.sha256)
    return False


def _evaluate(request: NowcastRequest, progress: Progress) -> Manifest:
    run, record, settings = progress.run, request.record, request.settings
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
    manifest: dict[str, Any] = about(series, settings.lead_min) | {"subset": settings.subset, "failed": {}}
    paper = _PaperInputs(series, examples, settings.subset) if set(settings.models) - {"default"} else None

    more: dict[str, dict[str, Any]] = {}
    for place, name in enumerate(settings.models):

        def advance(share: float, place: int = place, name: str = name) -> None:
            progress((place + share) / len(settings.models), f"Fitting {MODELS[name]}")

        advance(0)
        started = time.perf_counter()
        if name == "default":
            more[name] = _ours(run, series, examples._replace(test=test), table, manifest)
        elif name == "dl" and not is_installed("keras"):
            manifest["failed"][name] = how_to_get("keras", "it")
        elif paper and len(paper.train) >= LEAST_HAZY:
            table[name] = paper_models.paper_forecast_km(name, series, paper.selected, paper.train, test, lead, advance)
            more[name] = {"fit_s": time.perf_counter() - started}
        else:
            manifest["failed"][name] = (
                f"it needs {LEAST_HAZY} dry training forecasts in its subset, after two unbroken hours"
            )
    if not more:
        raise NowcastError(f"No model could be fitted: {next(iter(manifest['failed'].values()))}.")

    forecasts_km = {name: table[name][is_scored] for name in (*more, "persistence", "window_mean")}
    scores = score_models(Backtest(due_km[is_scored], forecasts_km), table["time_s"][is_scored])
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
    return manifest


NOWCAST_EVALUATION = Job("nowcast", SHELF, _evaluate)


def _ours(
    run: Run, series: Series, examples: ForecastSteps, table: dict[str, Any], manifest: dict[str, Any]
) -> dict[str, Any]:
    started = time.perf_counter()
    forecaster = fit_forecaster(series, examples.train, examples.lead)
    fit_s = time.perf_counter() - started
    manifest["model"] = keep_forecaster(run, forecaster, series, examples.train)
    seen, due_km, is_scored = forecaster.see(series, examples.test), table["due_km"], table["is_scored"]
    table["default"], table["low_km"], table["high_km"] = forecaster.forecast(seen)
    table["fog_chance"] = forecaster.chance_under(seen, FOG_KM)
    scored = Backtest(due_km, table).take(is_scored)
    return {
        "fit_s": fit_s,
        "brier_skill": brier_skill(table["fog_chance"], seen.now_km < FOG_KM, due_km < FOG_KM),
        "coverage_pct": scored.coverage_pct("low_km", "high_km") if is_scored.sum() >= LEAST_CASES else None,
    }


class _PaperInputs:
    """The paper's filter and its choice of variables, on training steps alone."""

    def __init__(self, series: Series, examples: ForecastSteps, subset: str | None) -> None:
        train = examples.train
        self._series, self._hazy = series, train[series.is_dry[train] & (series.visibility_km[train] < CAP_KM)]
        self._variables = paper_variables(series, train)
        self._correlation = correlate(self._variables, self._hazy)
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
        return {"correlation": self._correlation, "t_sne": t_sne(rows, series.visibility_km[steps], 0)}
