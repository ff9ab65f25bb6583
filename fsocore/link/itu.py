"""What the ITU's recommendations give for rain, fog and air, through the itur package.

It takes seconds to load, so it is imported on first use, and its answers are kept as tables.
"""

from functools import cache, lru_cache
from threading import RLock
from typing import Any, NamedTuple

import numpy as np

from fsocore.physics.arrays import Floats, Numbers
from fsocore.physics.precipitation import PowerLaw

_TILT_DEG = {"horizontal": 0, "vertical": 90}
_LENGTHS_KM = np.geomspace(1e-3, 200, 120)
# P.530 is made for 0.001 to 1% of the time. Its formula goes on to 10%, and its slope to anything rarer.
_FADE_PCT = np.geomspace(10, 1e-3, 41)
_RATE_PCT = np.array([3, 1, 0.3, 0.1, 0.03, 0.01, 0.003, 0.001, 0.0001])
# itur loads each map when first asked for it, which is not safe from two threads.
_loading = RLock()


class RainClimate(NamedTuple):
    """`rate_mm_h` is exceeded 0.01% of the time, over one minute (P.837). `cell` is the nearest whole degrees."""

    rate_mm_h: float
    cell: tuple[int, int]

    def time_above_pct(self, rate_mm_h: Numbers) -> Floats:
        """How often it rains harder than this."""
        return _rarity_pct(rate_mm_h / max(self.rate_mm_h, 1e-9), *_rate_shape(*self.cell))

    def time_faded_pct(self, fade_db: Numbers, length_km: Numbers, ghz: float, polarisation: str) -> Floats:
        """How often rain takes more than this from a radio path (P.530)."""
        reference_db = np.exp(
            np.interp(np.log(length_km), np.log(_LENGTHS_KM), _fades(self.rate_mm_h, ghz, polarisation))
        )
        return _rarity_pct(fade_db / reference_db, _fade_shape(ghz), _FADE_PCT)


@cache
def _models() -> Any:
    # Importing it would switch off NumPy's warnings for good.
    with _loading, np.errstate():
        from itur import models
        from itur.models import itu530  # noqa: F401

    return models


def rain_climates(latitudes: Floats, longitudes: Floats) -> list[RainClimate]:
    with _loading:
        rates = np.atleast_1d(_models().itu837.rainfall_rate(latitudes, longitudes, 0.01).value).tolist()
    places = zip(rates, latitudes.tolist(), longitudes.tolist(), strict=True)
    return [RainClimate(round(rate, 1), (round(latitude), round(longitude))) for rate, latitude, longitude in places]


@lru_cache(maxsize=256)
def rain_climate(latitude: float, longitude: float) -> RainClimate:
    return rain_climates(np.array([latitude]), np.array([longitude]))[0]


def _rarity_pct(level: Numbers, levels: Floats, pcts: Floats) -> Floats:
    """The forward curve inverted, on logarithmic axes."""
    x, y, at = np.log(levels), np.log(pcts), np.log(np.maximum(level, 1e-12))
    slope = (y[-1] - y[-2]) / (x[-1] - x[-2])
    return np.asarray(np.exp(np.interp(at, x, y) + slope * np.maximum(at - x[-1], 0)))


@lru_cache(maxsize=4096)
def _rate_shape(latitude: int, longitude: int) -> tuple[Floats, Floats]:
    """Rates as multiples of the one at 0.01%. Each takes itur a search, and the shape changes slowly with place."""
    with _loading:
        # At exactly 0.01% itur reads a map, in place of the formula that gives the other rates.
        rates = np.array([_models().itu837.rainfall_rate(latitude, longitude, pct * 1.0001).value for pct in _RATE_PCT])
    rates = np.maximum(rates, 1e-4 * np.arange(1, len(rates) + 1))
    return rates / rates[_RATE_PCT == 0.01], _RATE_PCT


def _fade_db(length_km: Numbers, ghz: float, pct: Numbers, polarisation: str, rate_mm_h: float) -> Floats:
    fade = _models().itu530.rain_attenuation(0, 0, length_km, ghz, 0, pct, _TILT_DEG[polarisation], rate_mm_h)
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
    return float(_models().itu676.gamma_exact(ghz, 1013.25, vapour_g_m3, temperature_c + 273.15).value)


def fog_db_km(ghz: float, visibility_km: Floats, temperature_c: Floats) -> Floats:
    """P.840, with the water content through its two examples: 0.05 g/m³ at 300 m, and 0.5 g/m³ at 50 m."""
    water_g_m3 = 0.05 * (0.3 / visibility_km) ** (1 / np.log10(6))
    grid_c = np.arange(-20.0, 41, 5)
    per_gram = [float(_models().itu840.specific_attenuation_coefficients(ghz, own)) for own in grid_c]
    return np.asarray(water_g_m3 * np.interp(temperature_c, grid_c, per_gram))


def rain_law(ghz: float, polarisation: str) -> PowerLaw:
    """P.838."""
    return PowerLaw(*_models().itu838.rain_specific_attenuation_coefficients(ghz, 0, _TILT_DEG[polarisation]))
