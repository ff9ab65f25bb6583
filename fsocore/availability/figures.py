"""The figures of a link's availability at a site."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from fsocore.availability.climate import CAUSES, Assumptions, SiteLosses, climate_of
from fsocore.availability.confidence import down_hours_interval, hours_needed
from fsocore.availability.exceedance import Exceedance, allowed_hours
from fsocore.availability.outages import Outages, find_outages
from fsocore.availability.quality import Quality
from fsocore.availability.timeline import MONTH_DAYS, MONTHS, YEAR_H, share
from fsocore.link.budget import bearable_db_km
from fsocore.link.settings import Link
from fsocore.physics.arrays import Floats
from fsocore.physics.attenuation import GAS_DB_KM
from fsocore.weather.record import HOUR_S, Record

NINES_PCT = (99.0, 99.9, 99.99)
NO_BUDGET = "Too little power for any weather"


class Period(NamedTuple):
    name: str
    observed_hours: float
    outage_hours: float
    availability_pct: float

    @property
    def is_part_of_year(self) -> bool:
        return self.observed_hours < 0.9 * YEAR_H


class Goal(NamedTuple):
    """`extra_margin_db` is negative where there is some to spare, and infinite where none is enough."""

    target_pct: float
    max_length_km: float
    extra_margin_db: float
    is_supported: bool


class Reading(NamedTuple):
    """The answer under one other assumption."""

    topic: str
    label: str
    availability_pct: float
    outage_hours: float
    max_length_km: float
    is_doubt: bool


@dataclass(frozen=True, eq=False)
class Figures:
    """By physics, at 0 dB of margin and over observed time, unless a name says otherwise."""

    record: Record
    link: Link
    target_pct: float
    assumed: Assumptions
    quality: Quality
    losses: SiteLosses
    bearable_db_km: float
    outage_hours: float
    interval_hours: tuple[float, float]
    undecided_hours: float
    ceiling_hours: float
    cause_hours: dict[str, float]
    outages: Outages
    observed_grid: Floats
    outage_grid: Floats
    years: list[Period]

    @classmethod
    def of(cls, record: Record, link: Link, target_pct: float, assumed: Assumptions) -> Self:
        climate = climate_of(record)
        timeline, states, losses = climate.timeline, climate.states, climate.losses(record, assumed)

        bearable = float(bearable_db_km(link))
        is_down = losses.db_km > bearable
        spells = timeline.spells(is_down[states.of_row])
        hourly, down_h = timeline.hourly(spells), states.hours * is_down
        outages = find_outages(record, spells)
        by_cause = dict(zip(CAUSES, np.bincount(losses.main_cause, down_h, len(CAUSES)).tolist(), strict=True))
        at_ceiling = (states.conditions.visibility_km >= 0.999 * climate.quality.ceiling_km) & (losses.main_cause == 0)
        return cls(
            record,
            link,
            target_pct,
            assumed,
            climate.quality,
            losses,
            bearable,
            outage_hours=float((spells.ends_s - spells.starts_s).sum() / HOUR_S),
            interval_hours=down_hours_interval(timeline, hourly, climate.quality.hold_min / 60),
            undecided_hours=float(down_h[losses.reported_db_km <= bearable].sum()),
            ceiling_hours=float(down_h[at_ceiling].sum()) if bearable > GAS_DB_KM else 0.0,
            cause_hours=by_cause if bearable > GAS_DB_KM else {NO_BUDGET: float(down_h.sum())},
            outages=outages,
            observed_grid=timeline.by_month_and_hour(timeline.observed_hourly),
            outage_grid=timeline.by_month_and_hour(hourly),
            years=_periods(timeline.years, timeline.by_year(timeline.observed_hourly), timeline.by_year(hourly)),
        )

    @property
    def observed_hours(self) -> float:
        return self.quality.observed_hours

    def up_pct(self, down_hours: float) -> float:
        return max(100 * (1 - down_hours / self.observed_hours), 0.0)

    def a_year(self, down_hours: float) -> float | None:
        """None if the record cannot stand for a year."""
        return None if self.quality.shortfall else down_hours / self.observed_hours * YEAR_H

    def reaches_target(self, down_hours: float) -> bool:
        return down_hours <= allowed_hours(self.observed_hours, self.target_pct)

    @property
    def availability_pct(self) -> float:
        return self.up_pct(self.outage_hours)

    @property
    def interval_pct(self) -> tuple[float, float]:
        return self.up_pct(self.interval_hours[1]), self.up_pct(self.interval_hours[0])

    @property
    def model_word(self) -> str:
        return "model" if self.assumed.model else "forest"

    @cached_property
    def by_model(self) -> Reading:
        return self._reading("Model", f"By the {self.model_word}", self.losses.model, self.link, True)

    @property
    def hours_short_of_margin(self) -> float:
        spare_db_km = self.link.required_margin_db / self.link.length_km
        return float(self.losses.physics.hours_above(self.bearable_db_km - spare_db_km))

    @property
    def balanced_hours(self) -> float:
        """The outage time if every month and hour had been observed equally often."""
        down = share(self.outage_grid, self.observed_grid)
        weights = np.isfinite(down) * MONTH_DAYS[:, None]
        return float(np.nansum(down * weights) / weights.sum() * self.observed_hours)

    @cached_property
    def months(self) -> list[Period]:
        """Years pooled. A month that was never observed is left out."""
        return _periods(MONTHS, self.observed_grid.sum(axis=1), self.outage_grid.sum(axis=1))

    @property
    def worst_month(self) -> Period:
        return min(self.months, key=lambda month: month.availability_pct)

    @cached_property
    def goals(self) -> list[Goal]:
        return [self.goal(target_pct) for target_pct in sorted({*NINES_PCT, self.target_pct})]

    def goal(self, target_pct: float) -> Goal:
        physics = self.losses.physics
        length_km, margin_db = physics.longest_km(self.link, target_pct), physics.extra_margin_db(self.link, target_pct)
        is_supported = not self.quality.shortfall and self.observed_hours >= self.hours_needed(target_pct)
        return Goal(target_pct, length_km, margin_db, is_supported)

    def hours_needed(self, target_pct: float) -> float:
        return hours_needed(target_pct, self.quality.hold_min / 60)

    @property
    def max_length_km(self) -> float:
        return next(goal.max_length_km for goal in self.goals if goal.target_pct == self.target_pct)

    @cached_property
    def spread(self) -> list[Reading]:
        # The same receiver at every wavelength, also where a vendor's rating gave its sensitivity.
        link = self.link.changed(sensitivity_dbm=self.link.threshold_dbm)
        return [
            self._reading(topic, label, exceedance, link.changed(wavelength_nm=wavelength_nm), is_doubt)
            for topic, label, wavelength_nm, is_doubt, exceedance in self.losses.alternatives
        ]

    def _reading(self, topic: str, label: str, exceedance: Exceedance, link: Link, is_doubt: bool) -> Reading:
        down_h = float(exceedance.hours_above(bearable_db_km(link)))
        return Reading(
            topic, label, self.up_pct(down_h), down_h, exceedance.longest_km(link, self.target_pct), is_doubt
        )


def _periods(names: Any, observed_h: Floats, down_h: Floats) -> list[Period]:
    return [
        Period(str(name), observed, down, max(100 * (1 - down / observed), 0.0))
        for name, observed, down in zip(names, observed_h.tolist(), down_h.tolist(), strict=True)
        if observed > 0
    ]
