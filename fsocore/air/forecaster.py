"""Our own forecast: a ridge regression and a booster, averaged, with an interval from their recent errors."""

from typing import NamedTuple

import lightgbm
import numpy as np
import pandas as pd
from sklearn.linear_model import Ridge

from fsocore.air.features import Features
from fsocore.physics.arrays import Floats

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


class Forecast(NamedTuple):
    """One value for each hour of issue. Those before the test part are fits, not forecasts."""

    expected: Floats
    low: Floats
    high: Floats


def forecast(features: Features, horizon_h: int) -> Forecast:
    hourly, frame, level = features.hourly, features.at(horizon_h), features.level.to_numpy()
    train, due = hourly.training_hours(horizon_h)[-_MOST_ROWS:], hourly.times + pd.Timedelta(hours=horizon_h)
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
        expected = expected * features.unscaled(level[train + horizon_h]).mean() / fitted
    return Forecast(expected, np.fmin(np.asarray(low), expected), np.fmax(np.asarray(high), expected))
