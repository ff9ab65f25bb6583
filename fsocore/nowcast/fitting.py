"""Fitting our own model, on training steps alone."""

from bisect import bisect_left
from dataclasses import replace
from typing import Any

import numpy as np

from fsocore.learn.fitted import TreeEnsemble
from fsocore.learn.scaling import Scaling
from fsocore.learn.splits import thinned
from fsocore.learn.tree_import import from_lightgbm
from fsocore.nowcast.features import features, log_km
from fsocore.nowcast.forecaster import INTERVAL_PCT, Forecaster, Seen, bounded
from fsocore.nowcast.scoring import LEAST_FOGGY
from fsocore.nowcast.series import CAP_KM, FOG_KM, Series, Steps
from fsocore.physics.arrays import Flags, Floats

_MOST_ROWS, _LIMITS, _MOST_LIMITS_A_ROW, _HAZY_WEIGHT = 120_000, 200_000, 24, 5
# Every fifth of so many stretches is held back, to calibrate on all seasons.
_STRETCHES, _HELD_EVERY = 60, 5
_SEASONS_FROM_DAYS = 300
_SHARED = {"verbose": -1, "deterministic": True, "force_col_wise": True, "lambda_l2": 10, "feature_fraction": 0.5}
_SHARED |= {"bagging_fraction": 0.7, "bagging_freq": 1, "max_bin": 63, "num_leaves": 16}


def fit_forecaster(series: Series, steps: Steps, lead: int, seed: int = 0) -> Forecaster:
    knows_season = bool((steps[-1] - steps[0]) * series.step_min >= _SEASONS_FROM_DAYS * 1440)
    steps = steps[thinned(len(steps), _MOST_ROWS, seed)]
    columns = features(series, steps, knows_season)
    filling = Scaling.standard(columns)
    columns = filling.filled(columns)
    used = np.ptp(columns, axis=0) > 0
    seen, due_km = (
        Seen(columns[:, used].astype(np.float32), series.reported_km[steps], series.is_upper_bound(steps)),
        series.visibility_km[steps + lead],
    )

    stretch = np.arange(len(steps)) * _STRETCHES // len(steps)
    is_held = stretch % _HELD_EVERY == _HELD_EVERY // 2
    # A forecast that falls due in a held stretch would give it away.
    is_fitted = ~is_held & ~is_held[np.minimum(steps.searchsorted(steps + lead), len(steps) - 1)]
    # Neighbouring minutes are nearly the same case, so a leaf needs more of them.
    shared = _SHARED | {
        "seed": seed,
        "min_data_in_leaf": int(np.clip(15 * 60 / series.step_min, 30, len(steps) / 20 + 30)),
    }

    def trees(rows: Floats, targets: Floats, count: int, **settings: Any) -> TreeEnsemble:
        import lightgbm

        booster = lightgbm.train(shared | settings, lightgbm.Dataset(rows, targets), count)
        return TreeEnsemble(*from_lightgbm(booster), booster.feature_importance("gain"))

    def odds_trees(rows: Flags) -> TreeEnsemble:
        asked, is_under = _with_limits(seen.take(rows), due_km[rows], seed)
        rising = {"monotone_constraints": [1, 1, *[0] * seen.columns.shape[1]], "max_bin": 255, "feature_fraction": 0.7}
        least = shared["min_data_in_leaf"] * len(asked) // len(steps)
        return trees(
            asked,
            is_under,
            max(rounds // 2, 80),
            objective="binary",
            learning_rate=0.06,
            min_data_in_leaf=least,
            **rising,
        )

    rounds = int(np.clip(np.count_nonzero(seen.now_km < CAP_KM) / 20, 100, 700))
    change = trees(seen.columns, due_km - seen.now_km, rounds, objective="l2", learning_rate=0.025)
    log_change = (log_km(due_km) - log_km(seen.now_km))[is_fitted]
    low, high = (
        trees(
            seen.columns[is_fitted],
            log_change,
            150,
            objective="quantile",
            alpha=0.5 + side * INTERVAL_PCT / 200,
            learning_rate=0.08,
        )
        for side in (-1, 1)
    )
    fitted = Forecaster(
        knows_season, float(np.sort(seen.now_km)[LEAST_FOGGY]), filling, used, change, low, high, odds_trees(is_fitted)
    )
    # Fog is rare, so once calibrated, the chance is learned again from all of it.
    return replace(
        _calibrated(fitted, seen.take(is_held), due_km[is_held], seed), under=odds_trees(np.ones(len(steps), bool))
    )


def _with_limits(seen: Seen, due_km: Floats, seed: int) -> tuple[Floats, Floats]:
    """Each moment several times, asked each time whether visibility will be under another limit."""
    rng, weights = np.random.default_rng(seed), np.where(seen.now_km < CAP_KM, _HAZY_WEIGHT, 1)
    repeats = np.clip(np.round(_LIMITS * weights / weights.sum()), 1, _MOST_LIMITS_A_ROW)
    rows = np.repeat(np.arange(len(due_km)), repeats.astype(int))
    near_km = seen.now_km[rows] * np.exp(rng.laplace(0, 0.4, len(rows)))
    anywhere_km = np.exp(rng.triangular(np.log(0.02), np.log(FOG_KM), np.log(CAP_KM), len(rows)))
    # Observers report round numbers, so a limit exactly on one is a case of its own.
    kinds = [near_km, anywhere_km, rng.choice(np.unique(due_km), len(rows)), seen.now_km[rows]]
    limits_km = np.choose(rng.choice(len(kinds), len(rows), p=[0.3, 0.5, 0.13, 0.07]), kinds)
    limits_km = np.where(limits_km > CAP_KM, anywhere_km, limits_km)
    return seen.take(rows).beside(limits_km).astype(np.float32), (due_km[rows] < limits_km).astype(float)


def _calibrated(fitted: Forecaster, held: Seen, due_km: Floats, seed: int) -> Forecaster:
    from sklearn.linear_model import LogisticRegression

    rows, is_under = _with_limits(held, due_km, seed)
    kept = thinned(len(rows), _LIMITS // 2, seed)
    if len(np.unique(is_under[kept])) == 2:
        platt = LogisticRegression().fit(fitted.under.predict(rows[kept])[:, None], is_under[kept])
        fitted = replace(fitted, slope=max(float(platt.coef_[0, 0]), 0.1), shift=float(platt.intercept_[0]))
    if not (is_hazy := held.now_km < CAP_KM).any():
        return fitted
    hazy, due_km = held.take(is_hazy), due_km[is_hazy]
    expected_km = fitted.forecast(hazy).visibility_km
    low, high = (log_km(hazy.now_km) + trees.predict(hazy.columns) for trees in (fitted.low, fitted.high))

    def covers(widening: float) -> bool:
        _, low_km, high_km = bounded(expected_km, low, high, widening)
        return bool(np.mean((low_km <= due_km) & (due_km <= high_km)) >= INTERVAL_PCT / 100)

    widenings = np.linspace(-1, 2, 30_001).tolist()
    return replace(fitted, widening=widenings[min(bisect_left(widenings, True, key=covers), len(widenings) - 1)])
