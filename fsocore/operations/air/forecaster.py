"""Our own forecast, a ridge regression and a booster averaged, and the next day's outlook by it.

Every input at an hour uses only that hour and earlier ones.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import lightgbm
import numpy as np
import pandas as pd
from sklearn.linear_model import Ridge

from fsocore.core.arrays import Floats
from fsocore.jobs.workers import worker_count, workers
from fsocore.ml.backtest import NAIVE, Backtest
from fsocore.operations.air.hourly import Hourly, particles_of
from fsocore.operations.air.reading import check_length

MOST_HORIZON_H = 24
_MOST_INPUTS = 16

INTERVAL_PCT = 80
_MOST_ROWS, _RECENT_ERRORS, _HALF_LIFE_H = 40_000, 1000, 168
# How much these matter depends on the time of day.
_BY_TIME_OF_DAY = ["unusual", "unusual_12", "step", "day_type_change", "shape_change", "lag_0", "mean_48"]
_BOOSTER = {"verbose": -1, "deterministic": True, "force_col_wise": True, "seed": 0, "extra_trees": True}
_BOOSTER |= {
    "num_leaves": 16,
    "min_data_in_leaf": 30,
    "max_bin": 63,
    "lambda_l2": 5,
    "bagging_freq": 1,
    "num_threads": 1,
}
_RATES = {"learning_rate": 0.05, "feature_fraction": 0.4, "bagging_fraction": 0.7}

_RECENT_HOURS = 72


class Features:
    """A quantity that is never negative is modelled by its square root, which evens out its errors."""

    def __init__(self, hourly: Hourly) -> None:
        self.hourly, self.is_rooted = hourly, hourly.floor == 0
        self.level = pd.Series(self.scaled(hourly.filled[hourly.target].to_numpy()))
        self._usual = self._usual_levels()
        level, unusual = self.level, self.level - self._usual["day_type"][: len(hourly)]
        self._common = {f"lag_{hours}": level.shift(hours) for hours in (0, 1, 2, 3, 6, 12, 24, 168)}
        self._common |= {"step": level.diff(), "steps": level.diff(3), "unusual": unusual}
        self._common |= {"least": level.rolling(24, 1).min(), "most": level.rolling(24, 1).max()}
        for hours in (3, 12, 48, 168):
            self._common[f"unusual_{hours}"] = unusual.ewm(halflife=hours).mean()
            self._common[f"mean_{hours}"] = level.ewm(halflife=hours).mean()
        for number, name in enumerate(hourly.inputs[:_MOST_INPUTS]):
            other = hourly.filled[name].reset_index(drop=True)
            self._common |= {f"other_{number}": other, f"other_{number}_off": other - other.ewm(halflife=24).mean()}
            if name not in hourly.labels:
                self._common |= {f"other_{number}_{hours}": other.diff(hours) for hours in (1, 3, 24)}

    def scaled(self, values: Floats) -> Floats:
        return np.sqrt(np.maximum(values, 0)) if self.is_rooted else values

    def unscaled(self, values: Floats) -> Floats:
        return np.maximum(values, 0) ** 2 if self.is_rooted else values

    def at(self, horizon_h: int) -> pd.DataFrame:
        """Standardised on the training hours."""
        columns, count = dict(self._common), len(self.hourly)
        for name, usual in self._usual.items():
            now, due = usual[:count], usual.shift(-horizon_h)[:count]
            columns |= {f"{name}_now": now, f"{name}_due": due, f"{name}_change": due - now}
        columns |= {f"due_{hours}": self.level.shift(max(hours - horizon_h, 0)) for hours in (23, 24, 25, 48, 168)}
        columns["yesterdays_change"] = columns["due_24"] - columns["lag_24"]
        frame = pd.DataFrame(columns)
        train = frame[: self.hourly.cut]
        return ((frame - train.mean()) / train.std().where(train.std() > 1e-12, np.inf)).fillna(0)

    def _usual_levels(self) -> dict[str, "pd.Series[float]"]:
        """What is usual for each hour, a day past the record's end too, from readings at least a day before it."""
        hourly = self.hourly
        times = pd.date_range(hourly.times[0], periods=len(hourly) + MOST_HORIZON_H, freq="h")
        known = self.level.where(~np.isnan(hourly.truth)).reindex(range(len(times)))
        hour, weekday = times.hour.to_numpy(), times.day_of_week.to_numpy()
        day_type = 3 * hour + np.maximum(weekday - 4, 0)

        def earlier(values: "pd.Series[float]", slot: Any, halflife: float) -> "pd.Series[float]":
            means = values.groupby(slot).ewm(halflife=halflife, ignore_na=True).mean().droplevel(0).sort_index()
            return means.groupby(slot).shift()

        day = earlier(known, hour, 5).fillna(known.expanding().mean().shift(24)).fillna(self.level[0])
        by_type = earlier(known, day_type, 12).fillna(day)
        return {
            "day": day,
            "month": earlier(known, hour, 30).fillna(day),
            "day_type": by_type,
            "week": earlier(known, 7 * hour + weekday, 8).fillna(by_type),
            "shape": earlier(known - known.ewm(halflife=96, ignore_na=True).mean(), day_type, 1e4).fillna(0),
        }


class AirForecast(NamedTuple):
    """One value for each hour of issue. Those before the test part are fits, not forecasts."""

    expected: Floats
    low: Floats
    high: Floats


def forecast(features: Features, horizon_h: int) -> AirForecast:
    hourly, frame, level = features.hourly, features.at(horizon_h), features.level.to_numpy()
    train, due = hourly.forecast_hours(horizon_h).train[-_MOST_ROWS:], hourly.times + pd.Timedelta(hours=horizon_h)
    change, hour, weekday = level[train + horizon_h] - level[train], due.hour.to_numpy(), due.day_of_week.to_numpy()

    angles = np.outer(hour, [np.pi / 12, np.pi / 6])
    timed = frame[_BY_TIME_OF_DAY].to_numpy()[:, :, None] * np.hstack([np.sin(angles), np.cos(angles)])[:, None]
    wide = np.hstack([frame, np.eye(24)[hour], np.eye(7)[weekday], timed.reshape(len(frame), -1)])
    by_ridge = Ridge(300).fit(wide[train], change).predict(wide)
    rows = np.column_stack([frame, hour, weekday])
    booster = lightgbm.train(_BOOSTER | _RATES, lightgbm.Dataset(rows[train], change), 320)
    by_both, first = by_ridge.copy(), hourly.cut - horizon_h
    # The booster's errors on its training hours are too small to size an interval by, so there the ridge stands alone.
    by_both[first:] = (by_ridge[first:] + booster.predict(rows[first:])) / 2

    # A storm beyond the fences is an outlier to learn from, but it is still where the forecast starts.
    truth = features.scaled(hourly.truth)
    middle = np.where(np.isnan(truth), level, truth) + by_both
    size = np.maximum(middle, 0) + (level[train].mean() or 1.0) if features.is_rooted else np.ones(len(middle))
    errors = (pd.Series(truth) - pd.Series(middle).shift(horizon_h)) / pd.Series(size).shift(horizon_h)
    # The interval's width follows the last week's errors, or it would lag when a rough season sets in.
    usual = errors.abs().ewm(halflife=_HALF_LIFE_H, ignore_na=True).mean()
    recent = (errors / usual.shift(horizon_h)).dropna().rolling(_RECENT_ERRORS, 1)
    low, high = (
        features.unscaled(
            middle + size * usual * recent.quantile(0.5 + side * INTERVAL_PCT / 200).reindex(errors.index).ffill()
        )
        for side in (-1, 1)
    )
    expected = features.unscaled(middle)
    if features.is_rooted and (fitted := features.unscaled(level + by_ridge)[train].mean()):
        # The square of a mean root falls short of the mean.
        expected = expected * features.unscaled(np.asarray(level[train + horizon_h])).mean() / fitted
    return AirForecast(expected, np.fmin(np.asarray(low), expected), np.fmax(np.asarray(high), expected))


def outlook_of(hourly: Hourly, unit: str | None, advance: Callable[[float], None] = lambda _: None) -> dict[str, Any]:
    """One model for each hour ahead: the very one that `evaluate` scores, so its skill can stand beside it."""
    horizons_h = range(MOST_HORIZON_H, 0, -1)
    for horizon_h in horizons_h:
        check_length(hourly, horizon_h)
    particles, features = particles_of(hourly, unit), Features(hourly)

    def hour_ahead(horizon_h: int) -> dict[str, Any]:
        found, test = forecast(features, horizon_h), hourly.forecast_hours(horizon_h).test
        tested = Backtest(hourly.truth[test + horizon_h], {"ours": found.expected[test], NAIVE: hourly.truth[test]})
        return {
            "time": (hourly.times[-1] + np.timedelta64(horizon_h, "h")).isoformat(),
            "horizon_h": horizon_h,
            **{name: float(values[-1]) for name, values in found._asdict().items()},
            "skill": tested.skill("ours"),
        }

    hours: list[dict[str, Any]] = []
    with workers(worker_count(), None) as spread:
        for hour in spread(hour_ahead, horizons_h):
            hours.insert(0, hour)
            advance(len(hours) / MOST_HORIZON_H)
    recent = [None if np.isnan(value) else value for value in hourly.truth[-_RECENT_HOURS:].tolist()]
    issued = hourly.times[-1].isoformat()
    return {"issued": issued, "hours": hours, "recent": recent, "particles": particles, "unread_h": hourly.unread_h}
