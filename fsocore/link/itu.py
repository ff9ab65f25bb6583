"""What the ITU's recommendations give for rain, fog and air, through the itur package.

It takes seconds to load, so it is imported on first use, and its answers are kept as tables. The rain rates, which
every availability needs, are read from a table that `rain_table.py` condenses from it.
"""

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
# itur loads each map when first asked for it, which is not safe from two threads.
_loading = RLock()


class RainClimate(NamedTuple):
    """`rate_mm_h` is exceeded 0.01% of the time, over one minute (P.837). `cell` is the nearest whole degrees."""

    rate_mm_h: float
    cell: tuple[int, int]

    def time_above_pct(self, rate_mm_h: Numbers) -> Floats:
        """How often it rains harder than this."""
        return _rarity_pct(rate_mm_h / max(self.rate_mm_h, 1e-9), _rate_shape(*self.cell), RATE_PCT)

    def time_faded_pct(self, fade_db: Numbers, length_km: Numbers, ghz: float, polarisation: str) -> Floats:
        """How often rain takes more than this from a radio path (P.530)."""
        reference_db = np.exp(
            np.interp(np.log(length_km), np.log(_LENGTHS_KM), _fades(self.rate_mm_h, ghz, polarisation))
        )
        return _rarity_pct(fade_db / reference_db, _fade_shape(ghz), _FADE_PCT)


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


def _rarity_pct(level: Numbers, levels: Floats, pcts: Floats) -> Floats:
    """The forward curve inverted, on logarithmic axes."""
    x, y, at = np.log(levels), np.log(pcts), np.log(np.maximum(level, 1e-12))
    slope = (y[-1] - y[-2]) / (x[-1] - x[-2])
    return np.asarray(np.exp(np.interp(at, x, y) + slope * np.maximum(at - x[-1], 0)))


@lru_cache(maxsize=4096)
def _rate_shape(latitude: int, longitude: int) -> Floats:
    """The rates at `RATE_PCT`, as multiples of the one at 0.01%. That shape changes slowly with place."""
    band, north_deg = _band_of(latitude)
    return np.asarray(np.exp(_rain_band(band)[1][int(north_deg), longitude + 180]))


def _fade_db(length_km: Numbers, ghz: float, pct: Numbers, polarisation: str, rate_mm_h: float) -> Floats:
    fade = itur_models().itu530.rain_attenuation(0, 0, length_km, ghz, 0, pct, _TILT_DEG[polarisation], rate_mm_h)
    return np.asarray(fade.value)


@lru_cache(maxsize=4096)
def _fades(rate_mm_h: float, ghz: float, polarisation: str) -> Floats:
    """The logarithm of the fade at 0.01%, by length. A longer path never fades less."""
    fades_db = _fade_db(_LENGTHS_KM, ghz, 0.01, polarisation, max(rate_mm_h, 0.1))
    return np.asarray(np.log(np.maximum.accumulate(fades_db)))


@lru_cache(maxsize=256)
def _fade_shape(ghz: float) -> Floats:
    return _fade_db(1, ghz, _FADE_PCT, "vertical", 10) / _fade_db(1, ghz, 0.01, "vertical", 10)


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


def rain_law(ghz: float, polarisation: str) -> PowerLaw:
    """P.838."""
    return PowerLaw(*itur_models().itu838.rain_specific_attenuation_coefficients(ghz, 0, _TILT_DEG[polarisation]))
