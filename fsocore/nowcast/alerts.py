"""How well a chance of outage would have warned an operator."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from fsocore.nowcast.scoring import LEAST_FOGGY, brier_skill
from fsocore.physics.arrays import Flags, Floats
from fsocore.weather.record import Seconds

_BIN_EDGES = (0.02, 0.1, 0.2, 0.35, 0.5, 0.65, 0.8, 0.9)
# With fewer down times than this, finer bins would show only noise.
_FEW_EDGES, _FINE_FROM = (0.05, 0.3, 0.7), 200


class Reliability(NamedTuple):
    forecast_pct: Floats
    observed_pct: Floats
    counts: np.ndarray


@dataclass(frozen=True, eq=False)
class Outlook:
    """One element for each test forecast. `onsets_s` are when the link went down after being up for a whole lead."""

    times_s: Seconds
    lead_min: int
    limit_km: Floats
    chance: Floats
    is_down_now: Flags
    is_down_then: Flags
    onsets_s: Seconds

    @property
    def can_be_judged(self) -> bool:
        return bool(LEAST_FOGGY <= self.is_down_then.sum() < len(self.chance))

    @property
    def brier_skill(self) -> float | None:
        return brier_skill(self.chance, self.is_down_now, self.is_down_then)

    def reliability(self) -> Reliability:
        edges = _BIN_EDGES if self.is_down_then.sum() >= _FINE_FROM else _FEW_EDGES
        bins = np.unique(np.digitize(self.chance, edges), return_inverse=True)[1]
        counts = np.bincount(bins)
        return Reliability(
            100 * np.bincount(bins, self.chance) / counts, 100 * np.bincount(bins, self.is_down_then) / counts, counts
        )

    def warnings_min(self, alert_pct: float) -> Floats:
        """For each onset, how long before it the first alert within the lead came; 0 if none did."""
        alerts_s = np.append(self.times_s[100 * self.chance >= alert_pct], np.iinfo(np.int64).max // 2)
        first_s = alerts_s[alerts_s.searchsorted(self.onsets_s - 60 * self.lead_min)]
        return np.asarray(np.maximum(self.onsets_s - first_s, 0) / 60)

    def alerts(self, alert_pct: float) -> dict[str, Any]:
        is_alert, warnings_min = 100 * self.chance >= alert_pct, self.warnings_min(alert_pct)
        return {
            "alert_pct": alert_pct,
            "hits": int((is_alert & self.is_down_then).sum()),
            "misses": int((~is_alert & self.is_down_then).sum()),
            "false_alarms": int((is_alert & ~self.is_down_then).sum()),
            "onsets": len(warnings_min),
            "onsets_warned": int(np.count_nonzero(warnings_min)),
            "median_warning_min": float(np.median(warnings_min[warnings_min > 0])) if warnings_min.any() else None,
            "brier_skill": self.brier_skill,
        }
