"""The figures and curves of a link's availability at a site."""

from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Any, NamedTuple

import numpy as np

from fsocore.core.arrays import Flags, Floats
from fsocore.core.assessment import MOMENT
from fsocore.core.numbers import YEAR_H
from fsocore.link.budget import Link, bearable_db_km
from fsocore.link.state import LinkState
from fsocore.physics.attenuation import CAUSE_LABELS, GAS_DB_KM
from fsocore.planning.availability.capacity import Capacity, capacity_of
from fsocore.planning.availability.climate import Assumptions, Exceedance, SiteLosses, States, allowed_hours, climate_of
from fsocore.planning.availability.downtime import (
    Downtime,
    Hop,
    Limits,
    Outages,
    down_hours_interval,
    find_outages,
    hours_needed,
)
from fsocore.planning.availability.timeline import MONTHS, Quality
from fsocore.weather.record import Record

NINES_PCT = (99.0, 99.9, 99.99)
_LEAST_LISTED_SHARE = 0.02
NO_BUDGET, TOO_SLOW = "Too little power for any weather", "The equipment is too slow"

_POINTS, _STATES_DRAWN = 160, 2_000_000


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
    """By the worse of the physics and the ML model, at 0 dB and over observed time, unless a name says otherwise.

    Down means that neither the light nor the radio carries the hop's rate. A figure is worked out when first needed.
    """

    record: Record
    hop: Hop
    target_pct: float
    assumed: Assumptions
    losses: SiteLosses

    @property
    def link(self) -> Link:
        return self.hop.link

    @property
    def light(self) -> Link:
        """The terminals at the hop's rate, or at their full rate if that is slower."""
        return self.hop.light or self.link

    @property
    def quality(self) -> Quality:
        return climate_of(self.record).quality

    @property
    def states(self) -> States:
        return self.losses.states

    @cached_property
    def state_hours(self) -> dict[str, float]:
        """How long the optical link is up, marginal and down by the reports alone, as the planner judges each."""
        hours = np.bincount(LinkState.of(self.light, self.losses.path).severities(), self.states.hours, 4)
        verdicts = np.array(MOMENT.verdicts)
        return {verdict: float(hours[verdicts == verdict].sum()) for verdict in MOMENT.verdicts}

    @cached_property
    def downtime(self) -> Downtime:
        return Downtime(self.hop, self.losses.expected)

    @cached_property
    def limits(self) -> Limits:
        return self.downtime.limits()

    @property
    def bearable_db_km(self) -> float:
        return self.limits.light_db_km

    @property
    def shares(self) -> Floats:
        """Of each state's time. Not kept, as a network has thousands of these."""
        return self.downtime.shares(self.limits)

    @cached_property
    def outage_hours(self) -> float:
        return self.downtime.hours(self.limits)

    @cached_property
    def capacity(self) -> Capacity:
        return capacity_of(self.hop, self.losses.expected)

    @cached_property
    def interval_hours(self) -> tuple[float, float]:
        weekly_h, yearly_h = self.losses.weekly_and_yearly(self.shares)
        return down_hours_interval(climate_of(self.record).timeline, weekly_h, yearly_h, self.quality.hold_min / 60)

    @cached_property
    def _state_down_h(self) -> Floats:
        return self.shares * self.states.hours

    @property
    def _is_past_budget(self) -> Flags:
        """Down by its own reported weather, and not only in rain peaks."""
        return self.losses.expected.db_km > self.bearable_db_km

    @property
    def undecided_hours(self) -> float:
        return float(
            self._state_down_h[self._is_past_budget & (self.losses.face_value_db_km <= self.bearable_db_km)].sum()
        )

    @property
    def ceiling_hours(self) -> float:
        at_ceiling = self.states.conditions.visibility_km >= 0.999 * self.quality.ceiling_km
        counts = at_ceiling & (self.losses.main_cause == 0) & self._is_past_budget & (self.bearable_db_km > GAS_DB_KM)
        return float(self._state_down_h[counts].sum()) if not self.hop.backup else 0.0

    @property
    def cause_hours(self) -> dict[str, float]:
        if self.bearable_db_km <= GAS_DB_KM and not self.hop.backup:
            return {NO_BUDGET if self.hop.light else TOO_SLOW: self.outage_hours}
        steady = self.limits._replace(multipath_pct=0)
        without_peaks = self.downtime.shares(steady._replace(light_rain_pct=0, radio_rain_pct=0))
        causes = np.where(without_peaks > 0, self.losses.main_cause, CAUSE_LABELS.index("Rain"))
        hours = np.bincount(causes, self.downtime.shares(steady) * self.states.hours, len(CAUSE_LABELS))
        multipath = {"Multipath": self.outage_hours - float(hours.sum())} if self.limits.multipath_pct else {}
        return dict(zip(CAUSE_LABELS, hours.tolist(), strict=True)) | multipath

    @cached_property
    def _in_time(self) -> tuple[Outages, Floats, list[Period]]:
        climate = climate_of(self.record)
        timeline, shares = climate.timeline, self.shares[self.states.of_row]
        spells = timeline.spells(shares)
        hourly = timeline.hourly(spells)
        # A record without rain has its peaks spread thinly over every report, and those are no outages to list.
        if (is_sliver := (shares < _LEAST_LISTED_SHARE) & (shares > 0)).any():
            spells = timeline.spells(shares * ~is_sliver)
        years = _periods(timeline.years, timeline.by_year(timeline.observed_hourly), timeline.by_year(hourly))
        return find_outages(self.record, spells), timeline.by_month_and_hour(hourly), years

    @property
    def outages(self) -> Outages:
        return self._in_time[0]

    @property
    def outage_grid(self) -> Floats:
        return self._in_time[1]

    @property
    def years(self) -> list[Period]:
        return self._in_time[2]

    @cached_property
    def observed_grid(self) -> Floats:
        timeline = climate_of(self.record).timeline
        return timeline.by_month_and_hour(timeline.observed_hourly)

    @property
    def observed_hours(self) -> float:
        return self.quality.observed_hours

    def up_pct(self, down_hours: float) -> float:
        return self.losses.expected.up_pct(down_hours)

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
        return self._reading("Model", f"By the {self.model_word}", self.losses.model, self.hop, True)

    @cached_property
    def by_physics(self) -> Reading:
        return self._reading("Model", "By the physics", self.losses.physics, self.hop, True)

    @property
    def hours_short_of_margin(self) -> float:
        return self.downtime.hours(self.downtime.limits(spare_db=self.link.required_margin_db))

    @property
    def balanced_hours(self) -> float:
        """The outage time if every month and hour had been observed equally often."""
        return float((self.shares * self.losses.balanced_hours).sum())

    def hours_by(self, losses: Exceedance) -> float:
        """By another reading of the weather, at this link's wavelength."""
        downtime = Downtime(self.hop, losses)
        is_alike = not self.hop.rain or losses.rain_model == self.assumed.models.rain_model
        return downtime.hours(self.limits if is_alike else downtime.limits())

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
        length_km, margin_db = self.downtime.longest_km(target_pct), self.downtime.extra_margin_db(target_pct)
        doubted_h = sum(defect.note.values["hours"] for defect in climate_of(self.record).defects)
        is_sound = not self.quality.shortfall and doubted_h <= allowed_hours(self.observed_hours, target_pct)
        is_supported = is_sound and self.observed_hours >= self.hours_needed(target_pct)
        return Goal(target_pct, length_km, margin_db, is_supported)

    def hours_needed(self, target_pct: float) -> float:
        return hours_needed(target_pct, self.quality.hold_min / 60)

    @cached_property
    def spread(self) -> list[Reading]:
        readings = [
            self._reading(
                own.topic, own.label, own.exceedance, self.hop.at_wavelength(own.wavelength_nm), bool(own.doubt)
            )
            for own in (self.losses.alternatives if self.hop.light else ())
        ]
        if self.hop.backup:
            by_cell = replace(self.hop, by_rain_cell=True)
            readings.append(self._reading("Radio", "Radio in a rain cell", self.losses.expected, by_cell, True))
        return readings

    def _reading(self, topic: str, label: str, losses: Exceedance, hop: Hop, is_doubt: bool) -> Reading:
        downtime = Downtime(hop, losses)
        down_h = downtime.hours(downtime.limits())
        return Reading(topic, label, self.up_pct(down_h), down_h, downtime.longest_km(self.target_pct), is_doubt)


def _periods(names: Any, observed_h: Floats, down_h: Floats) -> list[Period]:
    return [
        Period(str(name), observed, down, max(100 * (1 - down / observed), 0.0))
        for name, observed, down in zip(names, observed_h.tolist(), down_h.tolist(), strict=True)
        if observed > 0
    ]


class LengthCurve(NamedTuple):
    """Availabilities in percent. `lowest` and `highest` span the alternative models and possible dust."""

    length_km: Floats
    physics: Floats
    model: Floats
    lowest: Floats
    highest: Floats


class ExceedanceCurve(NamedTuple):
    """The percentage of the time above each attenuation."""

    attenuation_db_km: Floats
    physics: Floats
    model: Floats


def length_curve(figures: Figures) -> LengthCurve:
    hop, losses, own_km = figures.hop, figures.losses, figures.link.length_km
    # With rain peaks, each point takes a pass over every state.
    count = int(np.clip(_STATES_DRAWN // len(losses.physics.db_km), 8, _POINTS // 2)) if hop.rain else _POINTS
    length_km = np.union1d(np.geomspace(min(0.1, own_km / 2), max(10, 1.5 * own_km), count), [own_km])

    @cache
    def limits(rain_model: str) -> list[Limits]:
        return [hop.limits(rain_model, km) for km in length_km.tolist()]

    def up_pct(own: Exceedance) -> Floats:
        if hop.rain is None and hop.light:
            return own.availability_pct(bearable_db_km(hop.light, length_km=length_km))
        return np.array([100 * (1 - Downtime(hop, own).hours(at) / own.hours) for at in limits(own.rain_model)])

    rivals = [own.exceedance for own in losses.doubts if own.is_of_weather]
    physics, model, *others = map(up_pct, (losses.physics, losses.model, *rivals))
    return LengthCurve(length_km, physics, model, np.min([physics, *others], 0), np.max([physics, *others], 0))


def exceedance_curve(figures: Figures) -> ExceedanceCurve:
    losses = figures.losses
    levels_db_km = np.geomspace(0.9 * losses.expected.db_km.min(), 1.2 * losses.expected.db_km.max(), _POINTS)
    return ExceedanceCurve(
        levels_db_km, *(100 - own.availability_pct(levels_db_km) for own in (losses.physics, losses.model))
    )
