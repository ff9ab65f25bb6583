"""Signs that a record hides bad weather. Each check gives the time that could be dense fog, whatever it says."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from fsocore.core.arrays import Flags, Floats
from fsocore.core.notes import Note
from fsocore.physics.conditions import Cause
from fsocore.tables.columns import piled_code_rows
from fsocore.weather.codes import CLEAR_DAY_KM
from fsocore.weather.record import HOUR_S, Record

# The longest that one value lasts in real weather: in a sensor's readings, in reports by steps, and on clear days.
_STUCK_READING_H, _STUCK_REPORT_H, _STUCK_CLEAR_H = 12, 96, 45 * 24
_FOG_LEVELS_KM = (0.5, 1.0, 2.0, 5.0)
# A longer gap is a station out of order, and no more than this of it is put down to one fog.
_LONGEST_FOG_H = 24
_LEAST_GAPS = 3
# A quarter of a mile is the usual bottom of the scale, and no defect.
_FLOORS_KM = (0.41, 5.0)


class Defect(NamedTuple):
    """The reports in doubt, and any unobserved hours that are in doubt too."""

    note: Note
    rows: Flags | None = None
    gap_hours: float = 0.0


def find_defects(record: Record) -> list[Defect]:
    checks = _Checks(record)
    finders = checks.stuck, checks.gaps, checks.fog_codes, checks.floor, checks.pile, checks.two_devices
    return [defect for find in finders for defect in find()]


class _Checks:
    def __init__(self, record: Record) -> None:
        self.record, self.hours = record, record.durations_s / HOUR_S
        self.km = np.where(record.conditions.is_upper_bound, 0.0, record.conditions.visibility_km)
        self.levels_km, self.level_of_row = np.unique(self.km.round(4), return_inverse=True)
        self.level_hours = np.bincount(self.level_of_row, self.hours)
        self.steps_s = np.diff(record.times_s)

    def _defect(self, code: str, rows: Flags, **values: float) -> Iterator[Defect]:
        if rows.any():
            first = self.record.local(self.record.times_s[[rows.argmax()]])[0]
            when = f"{first.day} {first:%b %Y}" if self.record.origin.is_dated else f"{first.day} {first:%b}"
            yield Defect(Note(code, hours=float(self.hours[rows].sum()), first=when, **values), rows)

    def stuck(self) -> Iterator[Defect]:
        """A value that lasts far longer than this record's values do."""
        starts = np.flatnonzero(np.diff(self.level_of_row, prepend=-1))
        run_h, run_rows = np.add.reduceat(self.hours, starts), np.diff(starts, append=len(self.km))
        run_km = self.km[starts]
        is_fine = np.mean(run_rows > 1) < 0.2 and len(starts) > 50
        is_stuck = (run_h >= (_STUCK_READING_H if is_fine else _STUCK_REPORT_H)) & (run_rows >= _STUCK_READING_H)
        for km in np.unique(run_km[is_stuck]):
            own = np.abs(run_km - km) <= 0.01 * km
            own_h = np.sort(run_h[own])
            is_usual = own_h[:-3].sum() > 0.05 * (self.hours.sum() - own_h[-3:].sum())
            # The top of the scale lasts as long as the fine weather does.
            if is_usual or (len(self.levels_km) < 10 and km == self.levels_km[self.level_hours.argmax()]):
                others_h = np.percentile(own_h[:-1], 75) if len(own_h) > 1 else 0
                is_stuck[own] &= run_h[own] > max(_STUCK_CLEAR_H, 10 * others_h)
        is_stuck &= run_km > 0
        if is_stuck.any():
            km = float(run_km[is_stuck][run_h[is_stuck].argmax()])
            yield from self._defect("stuck_sensor", np.repeat(is_stuck, run_rows), km=km)

    def gaps(self) -> Iterator[Defect]:
        """Only the times count, so it makes no difference how a missing value was written."""
        hold_s = self.record.hold_s
        is_gap = self.steps_s > 1.5 * hold_s
        if (count := np.count_nonzero(is_gap)) < _LEAST_GAPS:
            return
        gap_h = np.minimum((self.steps_s - hold_s) / HOUR_S, _LONGEST_FOG_H)
        beside_km = np.minimum(self.km[:-1], self.km[1:])
        suspects = []
        for level_km in _FOG_LEVELS_KM:
            is_beside = beside_km < level_km
            by_chance = count * np.average(is_beside, weights=self.hours[:-1])
            found = is_gap & is_beside
            if found.sum() >= _LEAST_GAPS and found.sum() > 2 * by_chance + 3 * np.sqrt(by_chance):
                suspects.append(("gaps_beside_fog", found, level_km))
        if self.levels_km[0] >= 1 and (found := self._fog_like_gaps(is_gap, gap_h)).any():
            suspects.append(("gaps_hide_low_tail", found, float(self.levels_km[0])))
        if suspects:
            code, found, km = max(suspects, key=lambda own: gap_h[own[1]].sum())
            hours = float(gap_h[found].sum())
            yield Defect(Note(code, count=int(found.sum()), hours=hours, km=km), None, hours)

    def _fog_like_gaps(self, is_gap: Flags, gap_h: Floats) -> Flags:
        """In a record without fog: gaps that keep to one part of the day, or that last, where no poor weather shows."""
        hours_of_day = np.bincount(self.record.times_s[:-1][is_gap] // HOUR_S % 24, minlength=24)
        in_six_hours = np.convolve(np.tile(hours_of_day, 2), np.ones(6), "valid").max()
        if in_six_hours >= max(2 * _LEAST_GAPS, 0.7 * is_gap.sum()):
            return is_gap
        # Real weather thins out towards its lowest visibility.
        lowest_km = self.levels_km[0]
        is_cut_off = (
            lowest_km >= _FOG_LEVELS_KM[-1] or self.hours[self.km < 1.5 * lowest_km].sum() > self.hours.sum() / 100
        )
        lasts = is_gap & (self.steps_s > 2.5 * self.record.hold_s) & (gap_h >= 1)
        by_chance = is_gap.sum() * is_gap.mean()
        return np.asarray(lasts & (is_cut_off and lasts.sum() >= _LEAST_GAPS + 2 * by_chance))

    def fog_codes(self) -> Iterator[Defect]:
        """Single reports of fog at a few km are common enough. Most of them at that, or any on a clear day, are not."""
        says_fog = self.record.conditions.has(Cause.UNDER_1_KM)
        is_too_clear = says_fog & (self.km > 2)
        if is_too_clear.sum() < says_fog.sum() / 2:
            is_too_clear &= self.km >= CLEAR_DAY_KM
        yield from self._defect("fog_code_contradicted", is_too_clear)
        lost = [own for own in self.record.origin.skipped if own.reason.code == "fog_without_visibility"]
        if count := sum(own.count for own in lost):
            hours = count * float(np.median(self.steps_s)) / HOUR_S
            yield Defect(Note("gaps_with_fog_code", count=count, hours=hours, line=lost[0].first_lines[0]), None, hours)

    def floor(self) -> Iterator[Defect]:
        """A pile at the bottom of the values, with no more than a few strays under it."""
        levels_km, under_h = self.levels_km, np.append(0, np.cumsum(self.level_hours))
        top, next_top = (levels_km.searchsorted(factor * levels_km, "right") for factor in (1.1, 1.6))
        pile_h, next_h = under_h[top] - under_h[:-1], under_h[next_top] - under_h[top]
        is_floor = (levels_km > _FLOORS_KM[0]) & (levels_km <= _FLOORS_KM[1]) & (pile_h > next_h)
        is_floor &= (under_h[:-1] <= pile_h / 20) & (pile_h >= 3 * np.median(self.hours))
        if is_floor.any():
            level = int(np.argmax(is_floor * pile_h))
            rows = (self.level_of_row >= level) & (self.level_of_row < top[level])
            yield from self._defect("high_floor", rows, km=float(levels_km[level]))

    def pile(self) -> Iterator[Defect]:
        """One value far commoner than any other, though it is not the top of the scale."""
        rows = piled_code_rows((1000 * self.km).round(3)) & (self.record.conditions.convention == 0)
        inner_h = self.level_hours * ((self.levels_km >= 1) & (self.levels_km < 0.99 * self.levels_km[-1]))
        if len(inner_h) >= 50 and 3 * np.sort(inner_h)[-3] < inner_h.max() < self.hours.sum() / 10:
            rows |= self.level_of_row == inner_h.argmax()
        if rows.any():
            yield from self._defect("value_piles_up", rows, km=float(self.km[rows.argmax()]))

    def two_devices(self) -> Iterator[Defect]:
        """Reports that come in close pairs, where the second would hide the fog of the first."""
        is_close = self.steps_s < self.record.hold_s / 5
        if is_close.mean() > 0.3:
            hides_fog = is_close & (self.km[:-1] < 1) & (self.km[1:] > 3 * np.maximum(self.km[:-1], 0.5))
            yield from self._defect("reports_in_pairs", np.append(False, hides_fog))
