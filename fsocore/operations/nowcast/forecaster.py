"""Our own model: what it sees, its visibility and chance of fog, its fitting on training steps, and its storage.

Class and field names are the stored format.
"""

from bisect import bisect_left
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fsocore.core.arrays import Flags, Floats, Numbers
from fsocore.core.errors import RunError
from fsocore.jobs.run import Run
from fsocore.ml.inputs import Scaling, thinned
from fsocore.ml.models import TreeEnsemble
from fsocore.ml.storage import load_model, save_model
from fsocore.ml.trees import from_lightgbm
from fsocore.operations.nowcast.scoring import LEAST_FOGGY
from fsocore.operations.nowcast.series import CAP_KM, FOG_KM, Series, Steps
from fsocore.physics.conditions import ANY_RAIN, Cause
from fsocore.weather.record import DAY_S

MEASURED = ("temperature_c", "humidity_pct", "wind_m_s", "pressure_hpa")
TREND = "trend_visibility_km"
LOOKS_BACK_MIN = 720
_CHANGES_MIN = (5, 10, 20, 30, 60, 90, 120, 180, 360, LOOKS_BACK_MIN)
_WINDOWS_MIN, _POINTS_A_WINDOW = (30, 60, 120, 360), 30
_LEAST_KM = 0.03
_YEAR_DAYS = 365.2422

INTERVAL_PCT = 80
_LASTING_CHANCE = 0.95

_MOST_ROWS, _LIMITS, _MOST_LIMITS_A_ROW, _HAZY_WEIGHT = 120_000, 200_000, 24, 5
# Every fifth of so many stretches is held back, to calibrate on all seasons.
_STRETCHES, _HELD_EVERY = 60, 5
_SEASONS_FROM_DAYS = 300
_SHARED = {"verbose": -1, "deterministic": True, "force_col_wise": True, "lambda_l2": 10, "feature_fraction": 0.5}
_SHARED |= {"bagging_fraction": 0.7, "bagging_freq": 1, "max_bin": 63, "num_leaves": 16}

SHELF = "nowcast"
_FINGERPRINT_REPORTS = 200


def log_km(visibility_km: Floats) -> Floats:
    return np.asarray(np.log(np.maximum(visibility_km, _LEAST_KM)))


def features(series: Series, steps: Steps, knows_season: bool) -> Floats:
    """NaN where the record lacks a variable. The first column is the logarithm of the visibility."""
    logs = log_km(series.reported_km)
    now = logs[steps]
    columns = [now, np.minimum(steps - series.run_start[steps], series.steps_in(LOOKS_BACK_MIN))]
    columns += [
        now - logs[series.back(steps, count)] for count in sorted({1, 2, 3, *map(series.steps_in, _CHANGES_MIN)})
    ]
    for count in sorted({*map(series.steps_in, _WINDOWS_MIN)} - {1}):
        lags = np.unique(np.linspace(0, count, _POINTS_A_WINDOW + 1).round().astype(np.intp))
        window = logs[series.back(steps[:, None], lags)] - now[:, None]
        columns += [window.mean(axis=1), window.min(axis=1), window.max(axis=1), np.abs(np.diff(window)).mean(axis=1)]
    last_change = np.maximum.accumulate(np.where(np.diff(logs, prepend=np.nan) != 0, np.arange(len(logs)), 0))
    columns.append(np.minimum(steps - last_change[steps], series.steps_in(LOOKS_BACK_MIN)))
    return np.column_stack([*columns, *_clock(series, steps, knows_season), *_weather(series, steps, now)])


def _clock(series: Series, steps: Steps, knows_season: bool) -> list[Floats]:
    """From less than a year, the date would only name the days that were foggy."""
    days = series.times_s(steps) / DAY_S
    turn, year = 2 * np.pi * (days % 1), 2 * np.pi * (days + 10) / _YEAR_DAYS
    winter, spring = knows_season * np.cos(year), knows_season * np.sin(year)
    # Dawn and dusk move with the season, one each way.
    return [
        turn,
        np.sin(turn),
        np.cos(turn),
        winter,
        spring,
        *((turn + side * 0.4 * winter) % (2 * np.pi) for side in (1, -1)),
    ]


def _weather(series: Series, steps: Steps, log_now: Floats) -> list[Floats]:
    weather = series.weather(steps)
    columns = [weather.has(cause).astype(float) for cause in (Cause.FOG, Cause.DUST, ANY_RAIN, Cause.SNOW)]
    for name in MEASURED:
        values = series.latest(name)
        earlier = (values[series.back(steps, series.steps_in(minutes))] for minutes in (30, 60, 180))
        columns += [values[steps], *(values[steps] - own for own in earlier)]
    direction = np.radians(series.column("wind_direction_deg")[steps])
    trend = log_km(series.column(TREND)[steps]) - log_now
    return [*columns, np.nan_to_num(weather.rain_mm_h), np.sin(direction), np.cos(direction), np.nan_to_num(trend)]


class Seen(NamedTuple):
    """The moments at which forecasts are issued, as the trees take them."""

    columns: Floats
    reported_km: Floats
    is_upper_bound: NDArray[np.bool_]

    @property
    def now_km(self) -> Floats:
        return np.minimum(self.reported_km, CAP_KM)

    def take(self, rows: Steps | NDArray[np.bool_]) -> "Seen":
        return Seen(self.columns[rows], self.reported_km[rows], self.is_upper_bound[rows])

    def beside(self, limit_km: Numbers) -> Floats:
        """With a limit of visibility, and how far it is from the present one, as the first two columns."""
        limit = log_km(np.broadcast_to(limit_km, self.now_km.shape))
        return np.column_stack([limit, limit - log_km(self.now_km), self.columns])


class VisibilityForecast(NamedTuple):
    visibility_km: Floats
    low_km: Floats
    high_km: Floats


@dataclass(frozen=True)
class Forecaster:
    """`change` is in km; `low` and `high` are changes of the logarithm; `under` is a log-odds.

    Trees cannot reach beyond what they have seen, so fog under `densest_km` is taken to last.
    """

    knows_season: bool
    densest_km: float
    filling: Scaling
    used: NDArray[np.bool_]
    change: TreeEnsemble
    low: TreeEnsemble
    high: TreeEnsemble
    under: TreeEnsemble
    widening: float = 0.0
    slope: float = 1.0
    shift: float = 0.0

    def see(self, series: Series, steps: Steps) -> Seen:
        columns = self.filling.filled(features(series, steps, self.knows_season))
        return Seen(columns[:, self.used].astype(np.float32), series.reported_km[steps], series.is_upper_bound(steps))

    def forecast(self, seen: Seen) -> VisibilityForecast:
        expected_km = np.clip(seen.now_km + self.change.predict(seen.columns), 0.01, CAP_KM)
        expected_km = np.where(seen.now_km < self.densest_km, np.clip(seen.now_km, 0.01, expected_km), expected_km)
        low, high = (log_km(seen.now_km) + trees.predict(seen.columns) for trees in (self.low, self.high))
        return bounded(expected_km, low, np.where(seen.now_km < CAP_KM, high, np.inf), self.widening)

    def chance_under(self, seen: Seen, limit_km: Numbers) -> Floats:
        """Nothing clearer than the cap is forecast, so between it and a higher limit the present is taken to last."""
        log_odds = self.slope * self.under.predict(seen.beside(np.minimum(limit_km, CAP_KM))) + self.shift
        is_unknown = seen.is_upper_bound | (seen.now_km < self.densest_km) | np.greater(limit_km, CAP_KM)
        least = _LASTING_CHANCE * (is_unknown & (seen.reported_km < limit_km))
        return np.asarray(np.maximum(np.greater(limit_km, 0) / (1 + np.exp(-log_odds)), least))


def bounded(expected_km: Floats, log_low: Floats, log_high: Floats, widening: float) -> VisibilityForecast:
    low_km, high_km = np.exp(log_low - widening), np.exp(log_high + widening)
    return VisibilityForecast(expected_km, np.minimum(low_km, expected_km), np.clip(high_km, expected_km, CAP_KM))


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


def keep_forecaster(run: Run, forecaster: Forecaster, series: Series, train: Steps) -> dict[str, Any]:
    """Returns what the manifest says of it. The fingerprint is its last reports, by which a longer file is known."""
    save_model(forecaster, run.folder / "models", "default")
    last, record = train[-_FINGERPRINT_REPORTS:], series.record
    if not np.ptp(series.reported_km[last]):  # Any station has clear days.
        last = train[series.reported_km[train] != series.reported_km[last[0]]][-_FINGERPRINT_REPORTS:]
    rows = series.rows[last]
    return {
        "variables": [name for name in (*MEASURED, TREND) if not np.isnan(series.column(name)[train]).all()],
        "fingerprint": [record.times_s[rows].tolist(), record.conditions.visibility_km[rows].tolist()],
    }


def forecaster_of(run: Run) -> Forecaster:
    if not run.manifest.get("model"):
        raise RunError(f"Run {run.id} has no default model. Evaluate again with it, or leave --model out.")
    return _load(run.folder)


@lru_cache(maxsize=8)
def _load(folder: Path) -> Forecaster:
    forecaster: Forecaster = load_model(folder / "models", "default", Forecaster)
    return forecaster


def about(series: Series, lead_min: int) -> dict[str, Any]:
    origin = series.origin
    return {
        "site": origin.name,
        "kind": origin.kind,
        "place": origin.place,
        "zone": origin.zone,
        "step_min": series.step_min,
        "lead_min": lead_min,
    }
