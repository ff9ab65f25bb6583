"""A record's time, cut into the site's local hours, and what it observes and misses."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fsocore.core.arrays import Floats
from fsocore.weather.record import HOUR_S, Record, Seconds

MONTH_DAYS = np.array([31, 28.25, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31])
MONTHS = tuple(f"{date(2000, month, 1):%B}" for month in range(1, 13))
_WEEK_H = 7 * 24

_GAPS_LISTED = 5
LONG_GAP_H = 6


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
        hour_of_row = (record.times_s - first_s) // HOUR_S
        self.cell_of_row = self._cell.astype(np.int16)[hour_of_row]
        # The first row of each week, and of each year.
        self.weeks, self.year_rows = (
            np.flatnonzero(np.diff(period, prepend=-1)) for period in (hour_of_row // _WEEK_H, self._year[hour_of_row])
        )
        row_hours = self.row_hours
        self.observed_weekly = np.add.reduceat(row_hours, self.weeks)
        self.observed_yearly = np.add.reduceat(row_hours, self.year_rows)

    @property
    def row_hours(self) -> Floats:
        return self._durations_s / HOUR_S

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


@dataclass(frozen=True)
class Quality:
    """Times are local. `coverage` is the observed share of each month and hour, within the record's period.

    `shortfall` says why the record cannot stand for a year, and is empty if it can.
    """

    reports: int
    first: datetime
    last: datetime
    period_hours: float
    observed_hours: float
    usual_step_min: float
    hold_min: float
    coverage: Floats
    long_gaps: int
    longest_gaps: list[tuple[datetime, float]]
    floor_km: float
    floor_hours: float
    ceiling_km: float
    ceiling_hours: float
    bound_hours: float
    shortfall: str

    @property
    def coverage_pct(self) -> float:
        return 100 * self.observed_hours / self.period_hours


def assess(record: Record, timeline: Timeline) -> Quality:
    durations_s, visibility_km, spells = record.durations_s, record.conditions.visibility_km, timeline.observed
    is_bound = record.conditions.is_upper_bound
    gaps_h = (spells.starts_s[1:] - spells.ends_s[:-1]) / HOUR_S
    longest = np.argsort(-gaps_h, kind="stable")[:_GAPS_LISTED]
    observed = timeline.by_month_and_hour(timeline.observed_hourly)
    values_km = visibility_km[~is_bound] if not is_bound.all() else visibility_km
    floor_km, ceiling_km = float(values_km.min()), float(values_km.max())
    first, last = record.local(record.times_s[[0, -1]]).to_pydatetime()
    step_min = float(np.median(np.diff(record.times_s))) / 60
    return Quality(
        reports=len(record),
        first=first,
        last=last,
        period_hours=(record.end_s - int(record.times_s[0])) / HOUR_S,
        observed_hours=float(durations_s.sum() / HOUR_S),
        usual_step_min=step_min,
        hold_min=record.hold_s / 60,
        coverage=share(observed, timeline.by_month_and_hour(timeline.period_hourly)),
        long_gaps=int(np.count_nonzero(gaps_h >= LONG_GAP_H)),
        longest_gaps=list(
            zip(
                record.local(spells.ends_s[longest].astype(np.int64)).to_pydatetime(),
                gaps_h[longest].tolist(),
                strict=True,
            )
        ),
        floor_km=floor_km,
        floor_hours=float(durations_s[(visibility_km == floor_km) & ~is_bound].sum() / HOUR_S),
        ceiling_km=ceiling_km,
        ceiling_hours=float(durations_s[visibility_km == ceiling_km].sum() / HOUR_S),
        bound_hours=float(durations_s[is_bound].sum() / HOUR_S),
        shortfall=_shortfall(observed),
    )


def _shortfall(observed_h: Floats) -> str:
    """Fog keeps to certain months and hours, so a record that is thin in any of them may have missed it."""
    times_seen = observed_h / MONTH_DAYS[:, None]
    by_hour = times_seen.mean(axis=0)
    thin_hours = by_hour < by_hour.max() / 2
    by_month = times_seen[:, ~thin_hours].mean(axis=1)
    thin_months = (by_month < 0.5) | (by_month < 0.4 * np.sort(by_month)[-3])
    parts = []
    if thin_months.all():
        return "too little of every month"
    if thin_months.any():
        parts.append(_ranges(thin_months, MONTHS, MONTHS))
    if thin_hours.any():
        clock = [f"{hour % 24:02}:00" for hour in range(25)]
        parts.append("the hours " + _ranges(thin_hours, clock[:-1], clock[1:]))
    if parts:
        return "little or nothing of " + ", and of ".join(parts)
    thin_somewhere = (times_seen < times_seen.max(axis=1, keepdims=True) / 4).sum(axis=1) >= 3
    return f"only part of the day in {_ranges(thin_somewhere, MONTHS, MONTHS)}" if thin_somewhere.any() else ""


def _ranges(flags: np.ndarray, starts: Sequence[str], ends: Sequence[str]) -> str:
    """Runs of a cycle in words, such as "November to February"."""
    if flags.all():
        return "every month"
    first, last = np.flatnonzero(flags & ~np.roll(flags, 1)), np.flatnonzero(flags & ~np.roll(flags, -1))
    pairs = zip(first.tolist(), np.roll(last, -1 if last[0] < first[0] else 0).tolist(), strict=True)
    return ", ".join(" to ".join(dict.fromkeys([starts[start], ends[end]])) for start, end in pairs)
