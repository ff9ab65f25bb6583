"""Fitting models on the first 80% of a record, and scoring them on the rest."""

import time
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

import numpy as np
import pandas as pd

from fsocore.jobs.job import Progress
from fsocore.jobs.workers import workers
from fsocore.ml.backtest import NAIVE, Backtest
from fsocore.ml.scores import agreement
from fsocore.operations.air.forecaster import Features, forecast
from fsocore.operations.air.hourly import Hourly
from fsocore.operations.air.search import Tuner
from fsocore.operations.air.settings import BASELINES, BUDGETS, LSTMS, MODELS, AirSettings
from fsocore.operations.air.sources import compare

_BLOCK_HOURS = 48
_PAIRS = [
    *(("goose", "ggo-lstm", other) for other in ("lstm", "random-lstm")),
    *(("goose", "ggo-bss-lstm", other) for other in ("bss-lstm", "random-bss-lstm")),
    *(("separation", name, name.replace("bss-", "")) for name, own in LSTMS.items() if own.separated),
]


def evaluate(
    hourly: Hourly, settings: AirSettings, progress: Progress, advance: Callable[[float, str], None]
) -> tuple[dict[str, Any], pd.DataFrame]:
    """The scores, and every test forecast. Only hours measured both at issue and when due are scored."""
    horizon_h = settings.horizon_h
    test = hourly.forecast_hours(horizon_h).test
    actual, day_before = hourly.truth[test + horizon_h], test + horizon_h - 24
    last_known = hourly.unbroken[hourly.target].to_numpy()
    table = {"actual": actual, "persistence": hourly.truth[test], "yesterday": last_known[day_before]}
    tested = Backtest(actual, table)
    more: dict[str, dict[str, Any]] = {name: {"fit_s": 0.0} for name in BASELINES}
    if "default" in settings.models:
        advance(0, f"Fitting {MODELS['default'].lower()}")
        started = time.perf_counter()
        table["default"], table["low"], table["high"] = (own[test] for own in forecast(Features(hourly), horizon_h))
        more["default"] = {"fit_s": time.perf_counter() - started, "coverage_pct": tested.coverage_pct("low", "high")}

    lstms = [LSTMS[name] for name in settings.models if name in LSTMS]
    searches: dict[bool, dict[str, Any]] = {False: {}, True: {}}
    with ExitStack() as stack:
        spread = (
            stack.enter_context(workers(settings.jobs, settings.scheduler, progress.log, progress.check))
            if lstms
            else map
        )
        tuner = Tuner(hourly, horizon_h, BUDGETS[settings.budget], spread)
        for place, model in enumerate(lstms):

            def advance_one(share: float, place: int = place, label: str = model.label) -> None:
                advance((place + share) / len(lstms), f"Fitting {label}")

            advance_one(0)
            tuned = tuner.tune(model, settings.seed, settings.repeats, advance_one)
            table[model.name] = tuned.forecasts
            more[model.name] = {"fit_s": tuned.fit_s, "validation_rmse": tuned.validation_rmse, **tuned.shape._asdict()}
            if tuned.searches:
                searches[model.separated][model.method] = tuned.searches

    def against(name: str, other: str) -> dict[str, float | None]:
        blocks = max(len(test) // _BLOCK_HOURS, 2)
        return {"skill": tested.skill(name, other), "p": None if name == other else tested.p_value(name, other, blocks)}

    found = {
        "models": [
            {"name": name, **agreement(actual, table[name]), **against(name, NAIVE), **more[name]}
            for name in MODELS
            if name in more
        ],
        "contrasts": [
            {"of": what, "name": name, "against": other, **against(name, other)}
            for what, name, other in _PAIRS
            if {name, other} <= more.keys()
        ],
        "searches": [compare(own) | {"separated": separated} for separated, own in searches.items() if own],
        "test_forecasts": len(test),
    }
    times = {"issued": hourly.times[test], "due": hourly.times[test] + np.timedelta64(horizon_h, "h")}
    return found, pd.DataFrame(times | table)
