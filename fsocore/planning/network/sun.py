"""When the sun stands in a receiver's field of view.

Seen from the turning Earth, a receiver looks at one declination and hour angle. So pvlib is asked once for the sun's
declination and the equation of time through the year, and each day's passage follows from spherical geometry.
"""

from datetime import UTC, datetime
from functools import cache
from typing import NamedTuple

import numpy as np
import pandas as pd

from fsocore.core.arrays import Floats
from fsocore.weather.record import DAY_S

_SUN_RADIUS_DEG, _TROPIC_DEG = 0.267, 23.45
# The sun's centre as its top sets, seen from a roof.
_SETS_AT_DEG = -1.0
_S_PER_DEGREE = 240


class Passages(NamedTuple):
    """One element for each day on which the sun is in view. `starts_s` are UTC, from 1970."""

    starts_s: Floats
    minutes: Floats


class _Almanac(NamedTuple):
    noons_s: Floats
    declination_deg: Floats
    ahead_s: Floats
    seen_deg: Floats
    refraction_deg: Floats


@cache
def _almanac(year: int) -> _Almanac:
    from pvlib import solarposition, spa

    noons = pd.date_range(f"{year - 1}-12-31 12:00", f"{year + 1}-01-01 12:00", tz="UTC", unit="s")
    # At the pole, the sun's elevation is its declination.
    sun = solarposition.get_solarposition(noons, 90, 0)
    true_deg = np.arange(-0.8, 90, 0.1)
    bent_deg = spa.atmospheric_refraction_correction(1013.25, 12, true_deg, 0.5667)
    columns = noons.asi8.astype(float), sun["elevation"].to_numpy(), 60 * sun["equation_of_time"].to_numpy()
    return _Almanac(*columns, true_deg + bent_deg, bent_deg)


def this_year() -> int:
    return datetime.now(UTC).year


def passages(place: tuple[float, float], bearing_deg: float, tilt_deg: float, fov_deg: float, year: int) -> Passages:
    almanac = _almanac(year)
    edges_deg = np.array([tilt_deg, tilt_deg + fov_deg / 2 + _SUN_RADIUS_DEG])
    # Air lifts a low sun, by half a degree at the horizon.
    up, top = np.radians(edges_deg - np.interp(edges_deg, almanac.seen_deg, almanac.refraction_deg))
    latitude, bearing, radius = np.radians(place[0]), np.radians(bearing_deg), top - up
    aim = np.arcsin(np.sin(latitude) * np.sin(up) + np.cos(latitude) * np.cos(up) * np.cos(bearing))
    if abs(aim) - radius > np.radians(_TROPIC_DEG):
        return Passages(np.zeros(0), np.zeros(0))
    south = np.cos(latitude) * np.sin(up) - np.sin(latitude) * np.cos(up) * np.cos(bearing)
    hour_deg = np.degrees(np.arctan2(-np.sin(bearing) * np.cos(up), south))

    mean_s = almanac.noons_s[1:-1] + (hour_deg - place[1]) * _S_PER_DEGREE
    middle_s = mean_s - np.interp(mean_s, almanac.noons_s, almanac.ahead_s)
    declination = np.radians(np.interp(middle_s, almanac.noons_s, almanac.declination_deg))

    def half_arc_deg(pole: float, cosine: float) -> Floats:
        """How far either side of a direction's hour angle the sun is within an angle of it."""
        ratio = (cosine - np.sin(pole) * np.sin(declination)) / (np.cos(pole) * np.cos(declination))
        return np.asarray(np.degrees(np.arccos(np.clip(ratio, -1, 1))))

    in_view_deg, day_deg = half_arc_deg(aim, np.cos(radius)), half_arc_deg(latitude, np.sin(np.radians(_SETS_AT_DEG)))
    day_deg = np.where(day_deg < 180, day_deg, np.inf)
    first_deg, last_deg = np.maximum(hour_deg - in_view_deg, -day_deg), np.minimum(hour_deg + in_view_deg, day_deg)
    days = last_deg > first_deg
    return Passages((middle_s + (first_deg - hour_deg) * _S_PER_DEGREE)[days], ((last_deg - first_deg) * 4)[days])


def seasons(found: Passages) -> list[Passages]:
    """Runs of days."""
    breaks = np.flatnonzero(np.diff(found.starts_s) > 1.5 * DAY_S) + 1
    return (
        list(map(Passages, np.split(found.starts_s, breaks), np.split(found.minutes, breaks)))
        if len(found.minutes)
        else []
    )
