"""From a file's clock to UTC, where the file shows how they differ."""

from datetime import timedelta

import numpy as np
import pandas as pd

from fsocore.physics.arrays import Floats
from fsocore.weather.archives.layout import Layout
from fsocore.weather.metar import Metar, minute_of_month

_ZONES_SPAN_MIN = 14 * 60
_ZONE_STEP_MIN = 15
_LEAST_SHARE = 0.05


def in_utc(layout: Layout, metars: Metar | None, zone: str | None) -> "tuple[pd.Series[pd.Timestamp], bool]":
    """The times, and whether they are UTC. If not, they are as written."""
    times, offsets = layout.times, layout.offsets
    if metars and (times.dropna() == times.dropna().dt.normalize()).all():
        # Only dates were given, so each report's own time group has the rest.
        is_that_day = metars.minute_of_month // 1440 == times.dt.day - 1
        return times + pd.to_timedelta(np.where(is_that_day, metars.minute_of_month % 1440, np.nan), "min"), True
    if isinstance(offsets, timedelta):
        return times - offsets, True
    if offsets is not None:
        return times - offsets.fillna(offsets.mode().min()), True
    if metars and (minutes := _ahead_of_reports(times, metars)) is not None:
        return times - minutes.astype("timedelta64[m]"), True
    if zone and layout.clock != "UTC":
        return _from_zone(times, zone, layout.clock == "local standard time"), True
    return times, layout.clock.startswith("UTC")


def _ahead_of_reports(times: "pd.Series[pd.Timestamp]", metars: Metar) -> Floats | None:
    """A METAR's own time group is UTC. Daylight saving gives a clock two common differences from it."""
    ahead = minute_of_month(times) - metars.minute_of_month
    is_zone = (np.abs(ahead) <= _ZONES_SPAN_MIN) & (ahead % _ZONE_STEP_MIN == 0)
    values, counts = np.unique(ahead[is_zone], return_counts=True)
    if counts.sum() <= np.isfinite(ahead).sum() / 2:
        return None
    common = values[counts >= _LEAST_SHARE * counts.sum()]
    if len(common) < 2:
        return np.full(len(times), values[counts.argmax()])
    known = pd.Series(np.where(np.isin(ahead, common), ahead, np.nan)).iloc[np.argsort(times.to_numpy(), kind="stable")]
    return np.asarray(known.ffill().bfill().sort_index())


def _from_zone(times: "pd.Series[pd.Timestamp]", zone: str, is_standard: bool) -> "pd.Series[pd.Timestamp]":
    if is_standard:
        year = int(times.dt.year.max()) if times.notna().any() else 2000
        offsets = (pd.Timestamp(year, month, 1, 12, tz=zone).utcoffset() or timedelta(0) for month in (1, 7))
        return times - min(offsets)
    placed = times.dt.tz_localize(zone, ambiguous=np.zeros(len(times), bool), nonexistent=timedelta(hours=1))
    return placed.dt.tz_convert(None)
