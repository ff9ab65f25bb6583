"""When and for how long a link with its backup radio is down, and how far that may be from the long run.

Outages come in spells and spells in bad weeks and years, so the variance is taken between whole weeks, or between
years if that is larger. The limits are those of a gamma distribution with that mean and variance, the upper one
allowing for one more spell than was seen (Fay and Feuer 1997). So a record without outages still has an upper limit.
"""

import math
from bisect import bisect_left
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from statistics import NormalDist
from typing import NamedTuple, Self

import numpy as np

from fsocore.core.arrays import Floats
from fsocore.core.numbers import YEAR_H
from fsocore.core.quantities import LINK
from fsocore.link.budget import Link, bearable_db_km, budget, range_km
from fsocore.link.itu import RainClimate
from fsocore.link.radio import Radio, radio_db_km
from fsocore.physics.attenuation import GAS_DB_KM, RAIN_LAWS, losses
from fsocore.physics.conditions import Cause, Conditions
from fsocore.physics.visibility import resolve
from fsocore.planning.availability.climate import Exceedance, allowed_hours
from fsocore.planning.availability.timeline import Spells, Timeline
from fsocore.weather.record import HOUR_S, Record, Seconds

_LONGEST_M = round(1000 * LINK["length_km"].high)
# Margins are searched in hundredths of a dB, this far either way.
_MARGIN_STEPS = 100_000

BAND_EDGES_H = (0.5, 1, 2, 4, 8, 16)

LEVEL_PCT = 95
_Z = NormalDist().inv_cdf(0.5 + LEVEL_PCT / 200)
# An outage that a record happened to miss is taken to last at least this long.
_LEAST_SPELL_H = 2.0
_LEAST_YEARS = 3


class Limits(NamedTuple):
    """Each path is down above its attenuation, and in the wettest so many percent of the time.

    Multipath takes the radio for its percentage of any other time. A path that is not there is always down.
    """

    light_db_km: float = -np.inf
    light_rain_pct: float = 0.0
    radio_db_km: float = -np.inf
    radio_rain_pct: float = 0.0
    multipath_pct: float = 0.0


@lru_cache(maxsize=256)
def _fog_db_km(visibility_km: float, wavelength_nm: float, radio: Radio | None) -> tuple[float, float]:
    fog, unknown = resolve(Conditions.of(Cause.FOG, visibility_km=visibility_km), wavelength_nm), np.array([np.nan])
    light_db_km = float(losses(fog, wavelength_nm).total_db_km[0])
    return light_db_km, float(radio_db_km(radio, fog, unknown, unknown)[0]) if radio else np.inf


def light_rain_pct(rain: RainClimate | None, light_db_km: float, rain_model: str) -> float:
    """The rain at one point is taken to fill the whole path."""
    if rain is None:
        return 0.0
    return rain.time_above_pct(float(RAIN_LAWS[rain_model].rate_mm_h(max(light_db_km - GAS_DB_KM, 0.0))))


# A comparison pairs each terminal with each radio, so it asks for the same limits many times.
@lru_cache(maxsize=4096)
def _bearable_db_km(link: Link, length_km: float) -> float:
    return float(bearable_db_km(link, length_km=length_km))


@lru_cache(maxsize=4096)
def _light_limits(link: Link, rain: RainClimate | None, rain_model: str, length_km: float, spare_db: float) -> Limits:
    light_db_km = _bearable_db_km(link, length_km) - spare_db / length_km
    return Limits(light_db_km, light_rain_pct(rain, light_db_km, rain_model))


@lru_cache(maxsize=4096)
def _radio_limits(radio: Radio, rain: RainClimate, by_rain_cell: bool, length_km: float, spare_db: float) -> Limits:
    in_rain = radio.rain_cell_outage_pct if by_rain_cell else radio.rain_outage_pct
    return Limits(
        radio_db_km=(radio.vacuum_margin_db(length_km) - spare_db) / length_km,
        radio_rain_pct=in_rain(length_km, rain, spare_db),
        multipath_pct=rain.multipath_pct(radio.margin_db(length_km) - spare_db, length_km, radio.radio_ghz),
    )


@dataclass(frozen=True)
class Hop:
    """A link and its radio, which are up while either carries `rate_gbps`. A rate of 0 is any rate.

    `rain` is None where the record's own rain is all that counts. A radio always has one.
    """

    link: Link
    radio: Radio | None = None
    rain: RainClimate | None = None
    rate_gbps: float = 0.0
    by_rain_cell: bool = False

    @property
    def has_terminals(self) -> bool:
        return not (self.radio and self.radio.radio_only)

    @cached_property
    def light(self) -> Link | None:
        """The terminals at the rate. None if there are none that fast."""
        return self.link.at_rate(self.rate_gbps) if self.has_terminals else None

    @cached_property
    def backup(self) -> Radio | None:
        return self.radio and self.radio.at_rate(self.rate_gbps)

    @cached_property
    def rates_gbps(self) -> list[float]:
        """Every rate of either path, rising."""
        of_light = self.link.sensitivities_dbm if self.has_terminals else ()
        return sorted({*of_light, *(self.radio.sensitivities_dbm if self.radio else ())})

    def at(self, rate_gbps: float) -> "Hop":
        return Hop(self.link, self.radio, self.rain, rate_gbps)

    def limits(self, rain_model: str, length_km: float | None = None, spare_db: float = 0.0) -> Limits:
        """At another length if one is given, and with `spare_db` kept in hand."""
        length_km = length_km or self.link.length_km
        of_light = _light_limits(self.light, self.rain, rain_model, length_km, spare_db) if self.light else Limits()
        return Limits(*of_light[:2], *self.radio_limits(length_km, spare_db)[2:])

    def radio_limits(self, length_km: float, spare_db: float) -> Limits:
        if not self.backup or not self.rain:
            return Limits()
        return _radio_limits(self.backup, self.rain, self.by_rain_cell, length_km, spare_db)

    def is_down_in(self, limits: Limits, visibility_km: float) -> bool:
        """In fog of this visibility at 2% contrast."""
        of_light, of_radio = _fog_db_km(visibility_km, self.link.wavelength_nm, self.backup)
        return of_light > limits.light_db_km and of_radio > limits.radio_db_km

    def at_wavelength(self, wavelength_nm: float) -> Self:
        """With the same receiver, also where a vendor's rating gave its sensitivity."""
        if wavelength_nm == self.link.wavelength_nm:
            return self
        return replace(
            self, link=self.link.changed(sensitivity_dbm=self.link.threshold_dbm, wavelength_nm=wavelength_nm)
        )


def both_down(light: Floats, radio: Floats, multipath_pct: float) -> Floats:
    """From each path's shares.

    Rain peaks fall in the same moments for light and radio, so the one that is down less lies within the other.
    """
    both = np.minimum(light, radio)
    return both + (light - both) * multipath_pct / 100 if multipath_pct else both


@dataclass(frozen=True)
class Downtime:
    """A share is the part of a state's time that a path is down."""

    hop: Hop
    losses: Exceedance

    def limits(self, length_km: float | None = None, spare_db: float = 0.0) -> Limits:
        return self.hop.limits(self.losses.rain_model, length_km, spare_db)

    def light_shares(self, limits: Limits) -> Floats:
        is_down = self.losses.db_km > limits.light_db_km
        return np.maximum(is_down, self.losses.states.in_peaks(limits.light_rain_pct) if self.hop.rain else 0.0)

    def radio_shares(self, limits: Limits) -> Floats:
        """Without multipath."""
        states = self.losses.states
        assert self.hop.backup
        is_down = states.radio_db_km(self.hop.backup) > limits.radio_db_km
        return np.maximum(is_down, states.in_peaks(limits.radio_rain_pct))

    def shares(self, limits: Limits) -> Floats:
        light = self.light_shares(limits)
        return both_down(light, self.radio_shares(limits), limits.multipath_pct) if self.hop.backup else light

    def hours(self, limits: Limits) -> float:
        if self.hop.rain is None:
            return float(self.losses.hours_above(limits.light_db_km))
        return float(self.shares(limits) @ self.losses.states.hours)

    def by_path(self, limits: Limits) -> tuple[float, float, float]:
        """The hours with both paths down, with the light down, and with the radio down."""
        if not self.hop.backup:
            return (down_h := self.hours(limits)), down_h, self.losses.hours
        light, radio, hours = self.light_shares(limits), self.radio_shares(limits), self.losses.states.hours
        radio_h = float(radio @ hours)
        return (
            float(both_down(light, radio, limits.multipath_pct) @ hours),
            float(light @ hours),
            radio_h + (self.losses.hours - radio_h) * limits.multipath_pct / 100,
        )

    def reaches(self, target_pct: float, limits: Limits) -> bool:
        return self.hours(limits) <= allowed_hours(self.losses.hours, target_pct)

    def longest_km(self, target_pct: float) -> float:
        """In whole metres; 0 if no length reaches the target."""
        metres = _LONGEST_M if self.hop.backup else self._longest_m_by_reports(target_pct)
        if self.hop.light and self.hop.light.longest_km:
            metres = min(metres, round(1000 * self.hop.light.longest_km))

        def fails(length_m: int) -> bool:
            return not self.reaches(target_pct, self.limits(length_m / 1000))

        # Heavy rain can only shorten it, and where fog sets the limit it seldom does.
        if self.hop.rain and metres and fails(metres):
            metres = bisect_left(range(1, metres), True, key=fails)
        return metres / 1000

    def _longest_m_by_reports(self, target_pct: float) -> int:
        if not (link := self.hop.light):
            return 0
        level_db_km = self.losses.level_for(target_pct)
        metres = min(math.floor(1000 * float(range_km(link, level_db_km))), _LONGEST_M)
        # The range is interpolated, and may be a hair too long.
        while metres and bearable_db_km(link, length_km=np.array(metres / 1000)) < level_db_km:
            metres -= 1
        return metres

    def extra_margin_db(self, target_pct: float) -> float:
        """For the light. Negative if there is some to spare; infinite if none is enough, or none is needed."""
        if not self.hop.light:
            return -math.inf if self.reaches(target_pct, self.limits()) else math.inf
        by_reports_db = -float(budget(self.hop.light, self.losses.level_for(target_pct)).margin_db)
        if self.hop.rain is None:
            return by_reports_db
        own, steps = self.limits(), range(-_MARGIN_STEPS, _MARGIN_STEPS)

        def reaches(step: float) -> bool:
            light_db_km = own.light_db_km + step / 100 / self.hop.link.length_km
            light_pct = light_rain_pct(self.hop.rain, light_db_km, self.losses.rain_model)
            return self.reaches(target_pct, own._replace(light_db_km=light_db_km, light_rain_pct=light_pct))

        if not self.hop.backup and reaches(100 * by_reports_db + 1e-6):
            return by_reports_db
        place = bisect_left(steps, True, key=reaches)
        return math.inf if place == len(steps) else steps[place] / 100 if place else -math.inf


@dataclass(frozen=True)
class Outages:
    """In time order. `hours` leaves out any unobserved time within one."""

    starts_s: Seconds
    hours: Floats

    def __len__(self) -> int:
        return len(self.hours)

    @property
    def longest_first(self) -> np.ndarray:
        return np.argsort(-self.hours, kind="stable")

    @property
    def counts_by_band(self) -> dict[str, int]:
        names = [f"up to {edge:g}" for edge in BAND_EDGES_H] + [f"over {BAND_EDGES_H[-1]:g}"]
        counts = np.bincount(np.searchsorted(BAND_EDGES_H, self.hours), minlength=len(names))
        return dict(zip(names, counts.tolist(), strict=True))


def find_outages(record: Record, down: Spells) -> Outages:
    """One missing report does not split an outage in two."""
    if not len(down.starts_s):
        return Outages(down.starts_s, np.zeros(0))
    goes_on = (down.first_rows[1:] == down.last_rows[:-1] + 1) & (down.starts_s[1:] - down.ends_s[:-1] <= record.hold_s)
    firsts = np.flatnonzero(~np.append(False, goes_on))
    return Outages(down.starts_s[firsts], np.add.reduceat(down.ends_s - down.starts_s, firsts) / HOUR_S)


def down_hours_interval(timeline: Timeline, weekly_h: Floats, yearly_h: Floats, hold_h: float) -> tuple[float, float]:
    down_h, variance = float(weekly_h.sum()), _variance(weekly_h, timeline.observed_weekly)
    if np.count_nonzero(timeline.observed_yearly > YEAR_H / 2) >= _LEAST_YEARS:
        variance = max(variance, _variance(yearly_h, timeline.observed_yearly))
    spell_h = max(variance / down_h if down_h else 0, _LEAST_SPELL_H, hold_h)
    variance = variance or down_h * spell_h
    low_h = _gamma_quantile(down_h, variance, -_Z) if down_h else 0.0
    return low_h, min(
        _gamma_quantile(down_h + spell_h, variance + spell_h**2, _Z), float(timeline.observed_weekly.sum())
    )


def hours_needed(target_pct: float, hold_h: float) -> float:
    """The shortest record that could show this target to be met: one without any outage."""
    spell_h = max(_LEAST_SPELL_H, hold_h)
    return _gamma_quantile(spell_h, spell_h**2, _Z) / (1 - target_pct / 100)


def _variance(down_h: Floats, observed_h: Floats) -> float:
    """Of the total, from clusters of unequal size."""
    count = np.count_nonzero(observed_h)
    residuals = down_h - observed_h * down_h.sum() / observed_h.sum()
    return float(np.square(residuals).sum() * count / (count - 1)) if count > 1 else float(down_h.sum() ** 2)


def _gamma_quantile(mean: float, variance: float, z: float) -> float:
    """Wilson and Hilferty's cube root: within 1% here, and SciPy would take longer to load than all the rest."""
    ninth = variance / mean**2 / 9
    return float(mean * max(1 - ninth + z * np.sqrt(ninth), 0) ** 3)
