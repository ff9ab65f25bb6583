"""The next day, from the last reading."""

from collections.abc import Callable
from typing import Any

import numpy as np

from fsocore.air.features import MOST_HORIZON_H, Features
from fsocore.air.forecaster import forecast
from fsocore.air.hourly import Hourly
from fsocore.air.particles import particles_of
from fsocore.air.reading import check_length
from fsocore.learn.scores import rmse
from fsocore.runs.cluster import workers
from fsocore.runs.workers import worker_count

_RECENT_HOURS = 72


def outlook_of(hourly: Hourly, unit: str | None, advance: Callable[[float], None] = lambda _: None) -> dict[str, Any]:
    """One model for each hour ahead: the very one that `evaluate` scores, so its skill can stand beside it."""
    horizons_h = range(MOST_HORIZON_H, 0, -1)
    for horizon_h in horizons_h:
        check_length(hourly, horizon_h)
    particles, features = particles_of(hourly, unit), Features(hourly)

    def hour_ahead(horizon_h: int) -> dict[str, Any]:
        found, test = forecast(features, horizon_h), hourly.test_hours(horizon_h)
        ours, naive = (rmse(hourly.truth[test + horizon_h], own[test]) for own in (found.expected, hourly.truth))
        return {
            "time": (hourly.times[-1] + np.timedelta64(horizon_h, "h")).isoformat(),
            "horizon_h": horizon_h,
            **{name: float(values[-1]) for name, values in found._asdict().items()},
            "skill": 1 - ours / naive if naive > 1e-12 else None,
        }

    hours: list[dict[str, Any]] = []
    with workers(worker_count(), None) as spread:
        for hour in spread(hour_ahead, horizons_h):
            hours.insert(0, hour)
            advance(len(hours) / MOST_HORIZON_H)
    recent = [None if np.isnan(value) else value for value in hourly.truth[-_RECENT_HOURS:].tolist()]
    issued = hourly.times[-1].isoformat()
    return {"issued": issued, "hours": hours, "recent": recent, "particles": particles, "unread_h": hourly.unread_h}
