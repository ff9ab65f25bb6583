"""Our own model, fitted: a visibility with its interval, and the chance of being under any visibility.

Class and field names are the stored format.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fsocore.learn.fitted import TreeEnsemble
from fsocore.learn.scaling import Scaling
from fsocore.nowcast.features import features, log_km
from fsocore.nowcast.series import CAP_KM, Series, Steps
from fsocore.physics.arrays import Floats, Numbers

INTERVAL_PCT = 80
_LASTING_CHANCE = 0.95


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


class Forecast(NamedTuple):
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

    def forecast(self, seen: Seen) -> Forecast:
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


def bounded(expected_km: Floats, log_low: Floats, log_high: Floats, widening: float) -> Forecast:
    low_km, high_km = np.exp(log_low - widening), np.exp(log_high + widening)
    return Forecast(expected_km, np.minimum(low_km, expected_km), np.clip(high_km, expected_km, CAP_KM))
