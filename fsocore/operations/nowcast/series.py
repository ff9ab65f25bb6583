"""A record on a regular clock with its gaps left open, and the forecasts to learn from and to test on."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fsocore.core import numbers
from fsocore.core.arrays import Flags, Floats
from fsocore.core.errors import NowcastError
from fsocore.ml.backtest import TRAIN_SHARE, ForecastSteps
from fsocore.physics.conditions import ANY_RAIN, Cause, Conditions
from fsocore.weather.columns import humidity_pct
from fsocore.weather.record import Origin, Record, Seconds, local_clock

CAP_KM = 10.0
FOG_KM, DENSE_FOG_KM = 1.0, 0.4
MOST_STEPS = 12_000_000
_LONGEST_STEP_MIN = 60
_DRY_UNDER_MM_H = 0.05
Steps = NDArray[np.intp]
SUBSET_KM = {"10km": CAP_KM, "1km": FOG_KM}
LEAST_TRAIN, LEAST_HAZY, _LEAST_TRAIN_H = 500, 50, 48

_MINUTES = 21 * 1440


@dataclass(frozen=True, eq=False)
class Series:
    """Each step holds the latest report since the step before, so it never looks ahead. `rows` is -1 in a gap."""

    record: Record
    start_s: int
    step_min: int
    rows: Steps

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def origin(self) -> Origin:
        return self.record.origin

    def times_s(self, steps: Steps) -> Seconds:
        return self.start_s + 60 * self.step_min * steps.astype(np.int64)

    def local(self, steps: Steps) -> pd.DatetimeIndex:
        return local_clock(self.times_s(steps), self.origin.zone)

    def steps_in(self, minutes: float) -> int:
        return max(round(minutes / self.step_min), 1)

    def column(self, name: str) -> Floats:
        """All NaN if the record lacks it."""
        values = (vars(self.record.conditions) | self.record.extras).get(name)
        return np.full(len(self), np.nan) if values is None else np.where(self.rows >= 0, values[self.rows], np.nan)

    def latest(self, name: str) -> Floats:
        """A column in which a missing value takes the last one since the gap before, for up to three hours."""
        values, steps = self.column(name), np.arange(len(self))
        last = np.maximum.accumulate(np.where(np.isnan(values), 0, steps))
        return np.where(last >= self.back(steps, self.steps_in(180)), values[last], np.nan)

    def is_upper_bound(self, steps: Steps) -> Flags:
        return self.record.conditions.is_upper_bound[self.rows[steps]]

    def weather(self, steps: Steps) -> Conditions:
        return self.record.conditions.take(self.rows[steps])

    @cached_property
    def reported_km(self) -> Floats:
        return self.column("visibility_km")

    @cached_property
    def visibility_km(self) -> Floats:
        """Capped, as it is forecast and scored."""
        return np.minimum(self.reported_km, CAP_KM)

    @cached_property
    def is_dry(self) -> Flags:
        """By the rate, or by the codes where there is none."""
        weather = self.record.conditions
        rate_mm_h = np.nan_to_num(weather.rain_mm_h) + np.nan_to_num(weather.snow_mm_h)
        is_dry = np.where(rate_mm_h > 0, rate_mm_h < _DRY_UNDER_MM_H, ~weather.has(ANY_RAIN | Cause.SNOW))
        return np.asarray(is_dry[self.rows] & (self.rows >= 0))

    @cached_property
    def run_start(self) -> Steps:
        """For each step, the first since the last gap."""
        return np.maximum.accumulate(np.where(self.rows < 0, np.arange(1, len(self) + 1), 0))

    def back(self, steps: Steps, count: Steps | int) -> Steps:
        """So many steps earlier, but never across a gap: past one, the first step after it stands in."""
        return np.asarray(np.maximum(steps - count, self.run_start[steps]))


def usual_step_min(record: Record) -> int:
    """The commonest time between reports. Special reports and missing ones do not change it."""
    minutes, counts = np.unique(np.maximum(np.diff(record.times_s) / 60, 1).round(), return_counts=True)
    return int(minutes[counts.argmax()])


def _usual_tick_s(record: Record, step_min: int) -> int:
    return int(np.bincount(record.times_s % (60 * step_min)).argmax())


def on_its_early_clock(record: Record, lead_min: int, share: float) -> Series:
    """The clock of this first share of the reports, so that later ones change nothing before them."""
    early = record.take(slice(max(round(share * len(record)), 2)))
    step_min = usual_step_min(early)
    return on_a_clock(record, lead_min, step_min, _usual_tick_s(early, min(step_min, _LONGEST_STEP_MIN)))


def on_a_clock(record: Record, lead_min: int, step_min: int | None = None, tick_s: int | None = None) -> Series:
    """The clock ticks at `tick_s`, or else when the regular reports come."""
    step_min = step_min or usual_step_min(record)
    if step_min > min(lead_min, _LONGEST_STEP_MIN) or lead_min % step_min:
        mend = f"Use reports at most {min(lead_min, _LONGEST_STEP_MIN)} minutes apart, at a step that divides the lead"
        other = f", or a lead of {step_min * -(-lead_min // step_min)} minutes" if step_min <= _LONGEST_STEP_MIN else ""
        raise NowcastError(
            f"Reports every {step_min} minutes cannot check a forecast {lead_min} minutes ahead. {mend}{other}."
        )
    step_s, times_s = 60 * step_min, record.times_s
    phase_s = (_usual_tick_s(record, step_min) if tick_s is None else tick_s) % step_s
    # A logger's stamps run a few seconds late, and still belong to their tick.
    ticks = -((phase_s + min(step_s // 5, 59) - times_s) // step_s)
    if ticks[-1] - ticks[0] >= MOST_STEPS:
        raise NowcastError(f"The record spans more than {MOST_STEPS:,} steps of {step_min} minutes. Use fewer years.")
    rows, latest = np.full(ticks[-1] - ticks[0] + 1, -1), np.flatnonzero(np.diff(ticks, append=ticks[-1] + 1))
    rows[ticks[latest] - ticks[0]] = latest
    return Series(record, int(ticks[0] * step_s + phase_s), step_min, rows)


def split(series: Series, lead_min: int, train_share: float = TRAIN_SHARE) -> ForecastSteps:
    lead, is_seen = series.steps_in(lead_min), series.rows >= 0
    seen, usable = np.flatnonzero(is_seen), np.count_nonzero(is_seen[:-lead] & is_seen[lead:])
    cut = seen[round(train_share * len(seen))] if train_share < 1 and len(seen) > 2 else len(series)
    examples = ForecastSteps.of(is_seen, lead, cut)
    needed = max(LEAST_TRAIN, series.steps_in(60 * _LEAST_TRAIN_H))
    if len(examples.train) < needed:
        has, needs = (
            numbers.duration(count * series.step_min / 60) for count in (usable, (needed + 2 * lead) / train_share)
        )
        raise NowcastError(
            f"The record is too short: it needs at least {needs} of unbroken reports every {series.step_min} minutes, "
            f"and has {has}."
        )
    if train_share < 1 and not len(examples.test):
        raise NowcastError(f"Its last part, which is the test, needs reports {lead_min} minutes apart, and has none.")
    if (hazy := np.count_nonzero(series.visibility_km[examples.train] < CAP_KM)) < LEAST_HAZY:
        raise NowcastError(
            f"There is nothing to learn from: it needs {LEAST_HAZY} training reports under {CAP_KM:g} km, and has "
            f"{hazy}. Use a longer record, with a foggy season."
        )
    return examples


def in_subset(series: Series, steps: Steps, lead: int, subset: str | None) -> Steps:
    """The paper's subsets keep only what is dry and under their limit, both when issued and when due."""
    if subset is None:
        return steps
    belongs = series.is_dry & (series.visibility_km < SUBSET_KM[subset])
    return steps[belongs[steps] & belongs[steps + lead]]


def fog_minutes(seed: int = 0) -> Record:
    """Fog follows the air's nearness to its dew point, half an hour late, and wind thins it."""
    from scipy.signal import lfilter

    rng = np.random.default_rng(seed)

    def lagging(values: Floats, minutes: float) -> Floats:
        return np.asarray(lfilter([1 / minutes], [1, 1 / minutes - 1], values - values[0]) + values[0])

    def wandering(minutes: float) -> Floats:
        values = lagging(np.append(0, rng.normal(size=_MINUTES - 1)), minutes)
        return np.asarray(values / values.std())

    afternoon = np.cos(2 * np.pi * (np.arange(_MINUTES) / 1440 - 0.62))
    air_c, wind_m_s = 14 + 2.5 * afternoon + wandering(2000), np.abs(4 + afternoon + 2 * wandering(400))
    dryness_c = 1.3 + 1.5 * afternoon + 1.1 * wandering(500) + 0.15 * (wind_m_s - 4)
    clearness = 1 / (1 + np.exp(-2.2 * (lagging(dryness_c, 30) - 0.7)))
    conditions = Conditions.of(
        visibility_km=(0.12 * np.exp(5.2 * clearness + 0.22 * wandering(15))).round(3),
        temperature_c=air_c.round(2),
        humidity_pct=humidity_pct(air_c, air_c - np.maximum(dryness_c, 0)).round(1),
        wind_m_s=wind_m_s.round(1),
        pressure_hpa=(1014 + 6 * wandering(4000)).round(1),
        rain_mm_h=0.0,
    )
    times_s = np.datetime64("2021-07-01", "s").astype(np.int64) + 60 * np.arange(_MINUTES)
    extras = {"wind_direction_deg": ((215 + 50 * wandering(600)) % 360).round()}
    return Record(times_s, conditions, Origin("Synthetic coastal fog", "synthetic", "UTC"), extras)
