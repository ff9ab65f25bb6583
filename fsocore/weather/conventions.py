"""Which convention each report's visibility follows, and whether the sun was up when it was made."""

import re
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from fsocore.core.arrays import Flags, Floats
from fsocore.physics.conditions import Conditions
from fsocore.physics.visibility import ASOS, CONTRAST, ICAO

Place = tuple[float, float]
# The contiguous states, with the K or as IEM writes them; Alaska, Hawaii and the Pacific; the Caribbean; Samoa.
_US_STATION = re.compile(r"K?[A-Z0-9]{3}|P[AFGHKMOPW][A-Z0-9]{2}|T[IJ][A-Z]{2}|NSTU")
_NIGHT_FOG_KM = (0.1, 0.8)
_OBSERVER_RATIO, _LEAST_REPORTS = 2.0, 30
_J2000_S, _DAY_S = 946_728_000, 86_400
_MONTH_STARTS_S = np.arange("2001-01", "2002-01", dtype="datetime64[M]").astype("datetime64[s]").astype(np.int64)


def airport_convention(code: str) -> int:
    """Until its reports show that they are an observer's."""
    return ASOS if _US_STATION.fullmatch(code.strip().upper()) else ICAO


def sun_is_up(times_s: NDArray[np.int64], place: Place) -> Flags:
    """By the Astronomical Almanac's short formulas. pvlib takes longer to load than a whole availability."""
    days = (times_s - _J2000_S) / _DAY_S
    # The sun's place among the stars moves slowly, so it is worked out once a day.
    knots = np.arange(np.floor(days.min()), days.max() + 1)
    anomaly, mean_deg = np.radians(357.529 + 0.98560028 * knots), 280.459 + 0.98564736 * knots
    along, tilt = np.radians(mean_deg + 1.915 * np.sin(anomaly) + 0.020 * np.sin(2 * anomaly)), np.radians(23.439)
    ahead = np.angle(np.exp(1j * np.radians(mean_deg)) * (np.cos(along) - 1j * np.cos(tilt) * np.sin(along)))
    setting = -np.tan(np.radians(place[0])) * np.tan(np.arcsin(np.sin(tilt) * np.sin(along)))
    hour_angle = 2 * np.pi * (days % 1) + np.radians(place[1]) + np.interp(days, knots, ahead)
    return np.asarray(np.cos(hour_angle) > np.interp(days, knots, setting))


def sun_is_surely_up(minute_of_month: Floats, month: Floats, place: Place) -> Flags:
    """For a METAR's time group, which names no month. Where that is NaN, the sun must be up in every month."""
    is_up, minutes = ~np.isnan(minute_of_month), np.nan_to_num(minute_of_month).astype(np.int64)
    for number, first_s in enumerate(_MONTH_STARTS_S, 1):
        is_up &= sun_is_up(first_s + 60 * minutes, place) | ~(np.isnan(month) | (month == number))
    return np.asarray(is_up)


def in_daylight(reported: Conditions, times_s: NDArray[np.int64] | None, place: Place | None) -> Conditions:
    """`times_s` are UTC. Where the time or the place is not known, it is night."""
    if times_s is None or place is None or not len(reported):
        return reported
    return replace(reported, is_day=sun_is_up(times_s, place))


def with_observers(
    reported: Conditions, times_s: NDArray[np.int64], runway_range_km: Floats, is_automatic: Flags
) -> Conditions:
    """One station's reports, with those that an observer made read at 2% contrast.

    Runway visual range is a range of lamps. In fog at night it is far beyond an observer's visibility, and near a
    machine's. Stations get automated, so a year with enough such reports is judged by its own.
    """
    may_be_observed, visibility_km = (reported.convention == ICAO) & ~is_automatic, reported.visibility_km
    in_night_fog = (visibility_km >= _NIGHT_FOG_KM[0]) & (visibility_km <= _NIGHT_FOG_KM[1]) & ~reported.is_day
    telling = may_be_observed & in_night_fog & ~reported.is_upper_bound & ~np.isnan(runway_range_km)
    if np.count_nonzero(telling) < _LEAST_REPORTS:
        return reported
    ratios = runway_range_km[telling] / visibility_km[telling]
    years = times_s // round(365.25 * _DAY_S)
    is_observed = np.full(len(reported), np.median(ratios) > _OBSERVER_RATIO)
    for year in np.unique(years[telling]):
        if len(own := ratios[years[telling] == year]) >= _LEAST_REPORTS:
            is_observed[years == year] = np.median(own) > _OBSERVER_RATIO
    return replace(reported, convention=np.where(is_observed & may_be_observed, CONTRAST, reported.convention))
