"""Fading by turbulence, averaged over the receiver (Andrews and Phillips 2005).

A collimated beam is near a plane wave and a spreading one near a spherical wave, so the worse of the two is reserved.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from fsocore.physics.arrays import DB_PER_NEPER, Floats, Numbers

_NORMAL_QUANTILE_99_9 = 3.09
# Past this plane-wave Rytov variance the fading has saturated, and the beam breaks up and wanders.
MOST_RYTOV_VARIANCE = 25.0


class Wave(NamedTuple):
    """Its share of the plane wave's Rytov variance, and how the aperture and saturation damp its large eddies."""

    rytov_share: float
    by_aperture: float
    by_saturation: float


PLANE, SPHERICAL = Wave(1.0, 0.65, 1.11), Wave(0.5 / 1.23, 0.18, 0.56)


def rytov_variance(cn2: Numbers, length_km: Numbers, wavelength_nm: Numbers) -> Floats:
    """Of a plane wave."""
    return np.asarray(1.23 * cn2 * _wavenumber_per_m(wavelength_nm) ** (7 / 6) * (1000 * length_km) ** (11 / 6))


def scintillation_index(
    cn2: Numbers, length_km: Numbers, wavelength_nm: Numbers, rx_aperture_cm: Numbers, wave: Wave
) -> Floats:
    """Variance of the received power over its squared mean, held at its peak in strong turbulence.

    The formula falls again past that peak, which would reward a longer link or a hotter roof. It
    rises with length at any fixed Rytov variance, so holding that variance covers both.
    """
    aperture = _wavenumber_per_m(wavelength_nm) * (rx_aperture_cm / 100) ** 2 / (4000 * length_km)
    peak = np.exp(np.interp(np.log(aperture), *_log_peak_by_log_aperture(wave)))
    held = np.minimum(wave.rytov_share * rytov_variance(cn2, length_km, wavelength_nm), peak)
    return np.asarray(np.expm1(_log_variance(held, aperture, wave)))


def fade_db(
    cn2: Numbers,
    length_km: Numbers,
    wavelength_nm: Numbers,
    rx_aperture_cm: Numbers,
    waves: tuple[Wave, ...] = (PLANE, SPHERICAL),
) -> Floats:
    """The lognormal fade that is exceeded 0.1% of the time, for the worst of these waves."""
    indices = [scintillation_index(cn2, length_km, wavelength_nm, rx_aperture_cm, wave) for wave in waves]
    variance = np.log1p(np.maximum.reduce(indices))
    return np.asarray(DB_PER_NEPER * (_NORMAL_QUANTILE_99_9 * np.sqrt(variance) + variance / 2))


def _wavenumber_per_m(wavelength_nm: Numbers) -> Numbers:
    return 2e9 * np.pi / wavelength_nm


def _log_variance(rytov: Numbers, aperture: Numbers, wave: Wave) -> Floats:
    """Large and small eddies together; `aperture` is d² = kD²/4L."""
    strong = rytov**1.2
    large = 0.49 * rytov / (1 + wave.by_aperture * aperture + wave.by_saturation * strong) ** (7 / 6)
    small = 0.51 * rytov * (1 + 0.69 * strong) ** (-5 / 6) / (1 + 0.9 * aperture + 0.62 * aperture * strong)
    return np.asarray(large + small)


@cache
def _log_peak_by_log_aperture(wave: Wave) -> tuple[Floats, Floats]:
    """The Rytov variance at which the index peaks, by ternary search."""
    log_apertures = np.linspace(-16, 20, 721)
    apertures = np.exp(log_apertures)
    low, high = np.full_like(apertures, -2.0), np.full_like(apertures, 20.0)
    for _ in range(32):
        left, right = (2 * low + high) / 3, (low + 2 * high) / 3
        rising = _log_variance(np.exp(left), apertures, wave) < _log_variance(np.exp(right), apertures, wave)
        low, high = np.where(rising, left, low), np.where(rising, high, right)
    return log_apertures, (low + high) / 2
