"""A record's time, cut into the site's local hours, and its reports joined into spells."""

from datetime import date
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fsocore.physics.arrays import Flags, Floats
from fsocore.weather.record import HOUR_S, Record, Seconds

YEAR_H = 365.25 * 24
MONTH_DAYS = np.array([31, 28.25, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31])
MONTHS = tuple(f"{date(2000, month, 1):%B}" for month in range(1, 13))
_WEEK_H = 7 * 24


class Spells(NamedTuple):
    """Unbroken stretches of observed time."""

    starts_s: Seconds
    ends_s: Seconds
    first_rows: NDArray[np.intp]
    last_rows: NDArray[np.intp]


class Timeline:
    """Arrays named `hourly` have one element for each local hour that the record touches."""

    def __init__(self, record: Record) -> None:
        self._starts_s, self._durations_s = record.times_s, record.durations_s
        self._meets_next = np.append(np.diff(record.times_s) <= record.hold_s, False)
        first_s = record.times_s[0] - record.local(record.times_s[:1]).as_unit("s").asi8[0] % HOUR_S
        self._edges_s = np.arange(first_s, record.end_s + HOUR_S, HOUR_S)
        local = record.local(self._edges_s[:-1])
        self._cell = np.asarray((local.month - 1) * 24 + local.hour)
        self.years, self._year = np.unique(local.year, return_inverse=True)
        self.observed = self.spells(np.ones(len(record), bool))
        self.observed_hourly = self.hourly(self.observed)
        self.period_hourly = np.diff(np.clip(self._edges_s, record.times_s[0], record.end_s)) / HOUR_S

    def spells(self, rows: Flags) -> Spells:
        goes_on = rows & np.append(rows[1:], False) & self._meets_next
        first, last = np.flatnonzero(rows & ~np.append(False, goes_on[:-1])), np.flatnonzero(rows & ~goes_on)
        return Spells(self._starts_s[first], self._starts_s[last] + self._durations_s[last], first, last)

    def hourly(self, spells: Spells) -> Floats:
        """How much of each hour the spells cover."""
        if not len(spells.starts_s):
            return np.zeros(len(self._cell))
        knots_s = np.column_stack([spells.starts_s, spells.ends_s]).ravel()
        lengths_s = spells.ends_s - spells.starts_s
        covered_s = np.cumsum(np.column_stack([0 * lengths_s, lengths_s]).ravel())
        return np.asarray(np.diff(np.interp(self._edges_s, knots_s, covered_s)) / HOUR_S)

    def by_month_and_hour(self, hourly: Floats) -> Floats:
        return np.bincount(self._cell, hourly, 12 * 24).reshape(12, 24).astype(float)

    def by_year(self, hourly: Floats) -> Floats:
        return np.bincount(self._year, hourly).astype(float)

    def by_week(self, hourly: Floats) -> Floats:
        return np.add.reduceat(hourly, np.arange(0, len(hourly), _WEEK_H))


def share(part: Floats, whole: Floats) -> Floats:
    """NaN where there is no whole."""
    return np.asarray(part / np.where(whole > 0, whole, np.nan))
