"""A record's time, cut into the site's local hours, and its reports joined into spells."""

from datetime import date
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fsocore.physics.arrays import Floats
from fsocore.weather.record import HOUR_S, Record, Seconds

MONTH_DAYS = np.array([31, 28.25, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31])
MONTHS = tuple(f"{date(2000, month, 1):%B}" for month in range(1, 13))
_WEEK_H = 7 * 24


class Spells(NamedTuple):
    """Unbroken stretches of observed time."""

    starts_s: Seconds
    ends_s: Floats
    first_rows: NDArray[np.intp]
    last_rows: NDArray[np.intp]


class Timeline:
    """Arrays named `hourly` have one element for each local hour that the record touches."""

    def __init__(self, record: Record) -> None:
        self._starts_s, self._durations_s = record.times_s, record.durations_s
        first_s = record.times_s[0] - record.local(record.times_s[:1]).as_unit("s").asi8[0] % HOUR_S
        self._edges_s = np.arange(first_s, record.end_s + HOUR_S, HOUR_S)
        local = record.local(self._edges_s[:-1])
        self._cell = np.asarray((local.month - 1) * 24 + local.hour)
        self.years, self._year = np.unique(local.year, return_inverse=True)
        self.observed = self.spells(np.ones(len(record)))
        self.observed_hourly = self.hourly(self.observed)
        self.period_hourly = np.diff(np.clip(self._edges_s, record.times_s[0], record.end_s)) / HOUR_S
        self.row_hours = record.durations_s / HOUR_S
        hour_of_row = (record.times_s - first_s) // HOUR_S
        self.cell_of_row = self._cell.astype(np.int16)[hour_of_row]
        # The first row of each week, and of each year.
        self.weeks, self.year_rows = (
            np.flatnonzero(np.diff(period, prepend=-1)) for period in (hour_of_row // _WEEK_H, self._year[hour_of_row])
        )
        self.observed_weekly = np.add.reduceat(self.row_hours, self.weeks)
        self.observed_yearly = np.add.reduceat(self.row_hours, self.year_rows)

    def spells(self, shares: Floats) -> Spells:
        """From the share of each report's time that is in a spell, counted from its start."""
        rows = np.flatnonzero(shares)
        ends_s = self._starts_s[rows] + shares[rows] * self._durations_s[rows]
        is_first = np.append(True, self._starts_s[rows[1:]] > ends_s[:-1])[: len(rows)]
        first, is_last = rows[is_first], np.roll(is_first, -1)
        return Spells(self._starts_s[first], ends_s[is_last], first, rows[is_last])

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


def share(part: np.ndarray, whole: np.ndarray) -> Floats:
    """NaN where there is no whole."""
    return np.asarray(part / np.where(whole > 0, whole, np.nan))
