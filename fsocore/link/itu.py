"""What the ITU's recommendations give for rain, fog, air and multipath, through the itur package.

It takes seconds to load, so it is imported on first use, and its answers are kept as tables. The rain rates, which
every availability needs, are read from a table that `rain_table.py` condenses from it.
"""

import math
from bisect import bisect_right
from functools import cache, lru_cache
from pathlib import Path
from threading import RLock
from typing import Any, NamedTuple

import numpy as np

from fsocore.core.arrays import Floats, Numbers
from fsocore.physics.particles import PowerLaw

_TILT_DEG = {"horizontal": 0, "vertical": 90}
_LENGTHS_KM = np.geomspace(1e-3, 200, 120)
# P.530 is made for 0.001 to 1% of the time. Its formula goes on to 10%, and its slope to anything rarer.
_FADE_PCT = np.geomspace(10, 1e-3, 41)
RATE_PCT = np.array([3, 1, 0.3, 0.1, 0.03, 0.01, 0.003, 0.001, 0.0001])
RAIN_TABLE = Path(__file__).with_name("rain_rates.npz")
# The table comes in bands of latitude, so that one place needs only a little of it.
BAND_DEG, STEPS_A_DEGREE = 5, 8
RATE_STEP_MM_H, LOG_SHAPE_STEP = 0.1, 0.005
# P.530 needs multipath only on longer paths, and is not made for it at higher frequencies.
_MULTIPATH_FROM_KM, _MULTIPATH_UP_TO_GHZ = 5.0, 45.0
# itur loads each map when first asked for it, which is not safe from two threads.
_loading = RLock()


class _Curve:
    """Straight between its points on logarithmic axes. It is level before the first, and runs on past the last."""

    def __init__(self, rising: Floats, values: Floats) -> None:
        self._x, self._y = np.log(rising).tolist(), np.log(values).tolist()

    def at(self, value: float) -> float:
        # Plain floats, as a search asks for single points by the thousand.
        x, y, at = self._x, self._y, max(math.log(max(value, 1e-12)), self._x[0])
        end = min(bisect_right(x, at), len(x) - 1)
        return math.exp(y[end - 1] + (y[end] - y[end - 1]) * (at - x[end - 1]) / max(x[end] - x[end - 1], 1e-12))


class RainClimate(NamedTuple):
    """`rate_mm_h` is exceeded 0.01% of the time, over one minute (P.837). `cell` is the nearest whole degrees."""

    rate_mm_h: float
    cell: tuple[int, int]

    def time_above_pct(self, rate_mm_h: float) -> float:
        """How often it rains harder than this."""
        return _rate_shape(*self.cell).at(rate_mm_h / max(self.rate_mm_h, 1e-9))

    def time_faded_pct(self, fade_db: float, length_km: float, ghz: float, polarisation: str) -> float:
        """How often rain takes more than this from a radio path (P.530)."""
        return _fade_shape(ghz).at(fade_db / _fades(self.rate_mm_h, ghz, polarisation).at(length_km))

    def multipath_pct(self, fade_db: float, length_km: float, ghz: float) -> float:
        """How much of a year clear air takes more than this (P.530-17, 2.3), on a level path at sea level.

        itur gives only the worst month, and its shallow fades have misplaced brackets.
        """
        if length_km <= _MULTIPATH_FROM_KM or ghz > _MULTIPATH_UP_TO_GHZ:
            return 0.0
        latitude = abs(self.cell[0])
        occurrence_pct = _geoclimatic_factor(*self.cell) * length_km**3.4 * ghz**0.8
        by_latitude = math.copysign(abs(math.cos(math.radians(2 * latitude))) ** 0.7, 45 - latitude)
        to_year_db = min(10.5 - 5.6 * math.log10(1.1 + by_latitude) - 2.7 * math.log10(length_km), 10.8)
        return _multipath_pct(max(fade_db, 0.0), occurrence_pct, to_year_db)


def _multipath_pct(fade_db: float, occurrence_pct: float, to_year_db: float) -> float:
    def deep_pct(depth_db: float) -> float:
        return float(min(occurrence_pct * 10 ** (-(depth_db + to_year_db) / 10), 60))

    def scale(depth_db: float) -> float:
        return float((1 + 0.3 * 10 ** (-depth_db / 20)) * 10 ** (-0.016 * depth_db))

    def offset(depth_db: float) -> float:
        return float(4.3 * (10 ** (-depth_db / 20) + depth_db / 800))

    if fade_db >= (deep_from_db := 25 + 1.2 * math.log10(occurrence_pct)):
        return deep_pct(fade_db)
    at_change = -20 * math.log10(-math.log1p(-deep_pct(deep_from_db) / 100)) / deep_from_db
    shape = 2 + scale(fade_db) * ((at_change - 2) / scale(deep_from_db) - offset(deep_from_db) + offset(fade_db))
    return -100 * math.expm1(-(10 ** (-shape * fade_db / 20)))


@lru_cache(maxsize=4096)
def _geoclimatic_factor(latitude: int, longitude: int) -> float:
    with _loading:
        return float(itur_models().itu530.multipath_loss_for_A(latitude, longitude % 360, 0, 0, 1, 1, 0).value)


@cache
def itur_models() -> Any:
    # Importing it would switch off NumPy's warnings for good.
    with _loading, np.errstate():
        from itur import models
        from itur.models import itu530  # noqa: F401

    return models


@lru_cache(maxsize=8)
def _rain_band(band: int) -> tuple[Floats, Floats]:
    """From its southern edge and 180° west: rates in eighths of a degree, and shapes in whole degrees."""
    with np.load(RAIN_TABLE) as table:
        # Each is stored as its difference from the one to the west, which packs far smaller.
        rates, shapes = (table[f"{name}_{band}"].cumsum(axis=1) for name in ("rates", "shapes"))
    return RATE_STEP_MM_H * rates, LOG_SHAPE_STEP * shapes


def _band_of(latitude: float) -> tuple[int, float]:
    """And the degrees north of its edge."""
    band = min(int((latitude + 90) // BAND_DEG), 180 // BAND_DEG - 1)
    return band, latitude + 90 - band * BAND_DEG


def rain_climate(latitude: float, longitude: float) -> RainClimate:
    band, north_deg = _band_of(latitude)
    rates = _rain_band(band)[0]
    north, east = north_deg * STEPS_A_DEGREE, (longitude + 180) * STEPS_A_DEGREE
    row, column = min(int(north), rates.shape[0] - 2), min(int(east), rates.shape[1] - 2)
    up, across = north - row, east - column
    rate_mm_h = np.array([1 - up, up]) @ rates[row : row + 2, column : column + 2] @ np.array([1 - across, across])
    return RainClimate(round(float(rate_mm_h), 1), (round(latitude), round(longitude)))


@lru_cache(maxsize=4096)
def _rate_shape(latitude: int, longitude: int) -> _Curve:
    """The time by the rate, as a multiple of the one at 0.01%. That shape changes slowly with place."""
    band, north_deg = _band_of(latitude)
    return _Curve(np.exp(_rain_band(band)[1][int(north_deg), longitude + 180]), RATE_PCT)


def _fade_db(length_km: Numbers, ghz: float, pct: Numbers, polarisation: str, rate_mm_h: float) -> Floats:
    with np.errstate(invalid="ignore"):  # Under 10 GHz, it works out a branch that it does not take.
        fade = itur_models().itu530.rain_attenuation(0, 0, length_km, ghz, 0, pct, _TILT_DEG[polarisation], rate_mm_h)
    return np.asarray(fade.value)


@lru_cache(maxsize=4096)
def _fades(rate_mm_h: float, ghz: float, polarisation: str) -> _Curve:
    """The fade at 0.01%, by length. A longer path never fades less."""
    fades_db = _fade_db(_LENGTHS_KM, ghz, 0.01, polarisation, max(rate_mm_h, 0.1))
    return _Curve(_LENGTHS_KM, np.maximum.accumulate(fades_db))


@lru_cache(maxsize=256)
def _fade_shape(ghz: float) -> _Curve:
    """The forward curve, inverted."""
    return _Curve(_fade_db(1, ghz, _FADE_PCT, "vertical", 10) / _fade_db(1, ghz, 0.01, "vertical", 10), _FADE_PCT)


@lru_cache(maxsize=8192)
def gas_db_km(ghz: float, temperature_c: float = 15.0, vapour_g_m3: float = 7.5) -> float:
    """Oxygen and water vapour at sea level (P.676). The defaults are the standard atmosphere."""
    return float(itur_models().itu676.gamma_exact(ghz, 1013.25, vapour_g_m3, temperature_c + 273.15).value)


def fog_db_km(ghz: float, visibility_km: Floats, temperature_c: Floats) -> Floats:
    """P.840, with the water content through its two examples: 0.05 g/m³ at 300 m, and 0.5 g/m³ at 50 m."""
    water_g_m3 = 0.05 * (0.3 / visibility_km) ** (1 / np.log10(6))
    grid_c = np.arange(-20.0, 41, 5)
    per_gram = [float(itur_models().itu840.specific_attenuation_coefficients(ghz, own)) for own in grid_c]
    return np.asarray(water_g_m3 * np.interp(temperature_c, grid_c, per_gram))


@lru_cache(maxsize=256)
def rain_law(ghz: float, polarisation: str) -> PowerLaw:
    """P.838."""
    return PowerLaw(*itur_models().itu838.rain_specific_attenuation_coefficients(ghz, 0, _TILT_DEG[polarisation]))
