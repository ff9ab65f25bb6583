"""A synthetic Iraqi year, for demonstrations only.

The attenuation paper's shares of dust, fog, rain and snow count days with an event. Each such day here gets one
event of a few hours, in its season. The depths and durations are our own choice.
"""

from typing import NamedTuple

import numpy as np

from fsocore.physics.conditions import Cause, Conditions
from fsocore.weather.record import HOUR_S, Origin, Record

_ZONE, _AHEAD_S = "Asia/Baghdad", 3 * HOUR_S
_YEAR, _DAYS, _REPORTS_A_DAY = "2021", 365, 48
_CEILING_KM, _NAMED_UNDER_KM = 10.0, 5.0


class Regime(NamedTuple):
    """`worst_km` is the median and range of an event's lowest visibility; `hours` its median time under 5 km."""

    cause: Cause
    share_pct: float
    month_weights: tuple[int, ...]
    peak_hour: tuple[float, float]
    worst_km: tuple[float, float, float]
    hours: float


# The rarest first, so that each finds free days in its season.
REGIMES = {
    "snow": Regime(Cause.SNOW, 2.8, (5, 3, 0, 0, 0, 0, 0, 0, 0, 0, 0, 2), (9, 5), (1.8, 0.4, 4), 3),
    "rain": Regime(Cause.RAIN, 7.4, (5, 5, 5, 4, 1, 0, 0, 0, 0, 2, 4, 5), (13, 5), (3.5, 1.5, 4.8), 2),
    "fog": Regime(Cause.FOG, 10.5, (10, 5, 1, 0, 0, 0, 0, 0, 0, 0, 4, 10), (6, 1.2), (0.55, 0.08, 0.9), 3.5),
    "dust": Regime(Cause.DUST, 24.9, (0, 2, 5, 7, 9, 9, 10, 6, 4, 3, 1, 0), (14, 2.5), (2.4, 0.1, 4.5), 5),
}


def iraqi_year(seed: int = 0) -> Record:
    random = np.random.default_rng(seed)
    hours = np.arange(_DAYS * _REPORTS_A_DAY) * 24 / _REPORTS_A_DAY
    days = np.datetime64(f"{_YEAR}-01-01") + np.arange(_DAYS)
    months = days.astype("datetime64[M]").astype(int) % 12
    visibility_km = np.full((_DAYS, _REPORTS_A_DAY), _CEILING_KM)
    causes_by_day = np.zeros_like(visibility_km, np.uint16)
    is_free = np.ones(_DAYS, bool)
    for regime in REGIMES.values():
        weights = np.array(regime.month_weights)[months] * is_free
        chosen = random.choice(_DAYS, round(_DAYS * regime.share_pct / 100), replace=False, p=weights / weights.sum())
        is_free[chosen] = False
        for day in chosen:
            visibility_km[day] = _event_km(regime, hours[:_REPORTS_A_DAY], random)
            causes_by_day[day, visibility_km[day] < _NAMED_UNDER_KM] = regime.cause

    causes = causes_by_day.ravel()
    summer, afternoon = -np.cos(2 * np.pi * (hours / 24 - 17) / _DAYS), np.cos(2 * np.pi * (hours - 15) / 24)
    temperature_c = 22 + 13 * summer + 7 * afternoon + np.repeat(random.normal(0, 2, _DAYS), _REPORTS_A_DAY)
    is_wet = (causes != 0) & (causes != Cause.DUST)
    conditions = Conditions.of(
        causes,
        visibility_km=visibility_km.ravel(),
        temperature_c=np.where(causes == Cause.SNOW, np.minimum(temperature_c, 0.5), temperature_c).round(1),
        humidity_pct=np.where(is_wet, 95, 45 - 23 * summer - 13 * afternoon).round(),
        month=np.repeat(months + 1, _REPORTS_A_DAY),
    )
    times_s = days[0].astype("datetime64[s]").astype(np.int64) - _AHEAD_S + (hours * HOUR_S).astype(np.int64)
    origin = Origin("Iraq, synthetic year", "synthetic", _ZONE, latitude=33.31, longitude=44.37, shows_dust=True)
    return Record(times_s, conditions, origin)


def _event_km(regime: Regime, hours: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """A day's visibility: a bell-shaped dip in its logarithm, rounded down as a METAR would report it."""
    median_km, lowest_km, highest_km = regime.worst_km
    worst_km = np.clip(median_km * random.lognormal(0, 0.75), lowest_km, highest_km)
    peak = np.clip(round(2 * random.normal(*regime.peak_hour)) / 2, 3, 21)
    depth, named_depth = np.log(_CEILING_KM / worst_km), np.log(_CEILING_KM / _NAMED_UNDER_KM)
    width = regime.hours * random.lognormal(0, 0.45) / 2 / np.sqrt(np.log(depth / named_depth) + 0.2)
    exact_km = _CEILING_KM * np.exp(-depth * np.exp(-(((hours - peak) / width) ** 2)))
    step_km = np.select([exact_km < 0.8, exact_km < 5], [0.05, 0.1], 1.0)
    return np.asarray((np.floor(exact_km / step_km + 0.1) * step_km).round(2))
