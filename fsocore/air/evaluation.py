"""Fitting models on the first 80% of a record, and scoring them on the rest."""

import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from fsocore.air.catalogue import BASELINES, BUDGETS, LSTMS, MODELS
from fsocore.air.comparison import compare
from fsocore.air.features import Features
from fsocore.air.forecaster import forecast
from fsocore.air.hourly import Hourly
from fsocore.air.search import Tuner
from fsocore.air.settings import Settings
from fsocore.learn.scores import agreement, paired_p_value, rmse
from fsocore.physics.arrays import Floats
from fsocore.runs.cluster import workers

_BLOCK_HOURS = 48
_PAIRS = [
    *(("goose", "ggo-lstm", other) for other in ("lstm", "random-lstm")),
    *(("goose", "ggo-bss-lstm", other) for other in ("bss-lstm", "random-bss-lstm")),
    *(("separation", name, name.replace("bss-", "")) for name, own in LSTMS.items() if own.separated),
]


def evaluate(
    hourly: Hourly, settings: Settings, log: Path, advance: Callable[[float, str], None]
) -> tuple[dict[str, Any], pd.DataFrame]:
    """The scores, and every test forecast. Only hours measured both at issue and when due are scored."""
    horizon_h = settings.horizon_h
    test = hourly.test_hours(horizon_h)
    actual, day_before = hourly.truth[test + horizon_h], test + horizon_h - 24
    last_known = hourly.unbroken[hourly.target].to_numpy()
    table = {"actual": actual, "persistence": hourly.truth[test], "yesterday": last_known[day_before]}
    more: dict[str, dict[str, Any]] = {name: {"fit_s": 0.0} for name in BASELINES}
    if "default" in settings.models:
        advance(0, f"Fitting {MODELS['default'].lower()}")
        started = time.perf_counter()
        table["default"], table["low"], table["high"] = (own[test] for own in forecast(Features(hourly), horizon_h))
        covered = (table["low"] <= actual) & (actual <= table["high"])
        more["default"] = {"fit_s": time.perf_counter() - started, "coverage_pct": 100 * float(covered.mean())}

    lstms = [LSTMS[name] for name in settings.models if name in LSTMS]
    searches: dict[bool, dict[str, Any]] = {False: {}, True: {}}
    with ExitStack() as stack:
        spread = stack.enter_context(workers(settings.jobs, settings.scheduler, log)) if lstms else map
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
        theirs, blocks = rmse(actual, table[other]), max(len(test) // _BLOCK_HOURS, 2)
        losses: list[Floats] = [(table[own] - actual) ** 2 for own in (name, other)]
        skill = 1 - rmse(actual, table[name]) / theirs if theirs > 1e-12 else None
        return {"skill": skill, "p": None if name == other else paired_p_value(losses[0], losses[1], blocks, 0)}

    found = {
        "models": [
            {"name": name, **agreement(actual, table[name]), **against(name, "persistence"), **more[name]}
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
