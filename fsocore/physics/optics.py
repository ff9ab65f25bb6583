"""The beam from one terminal to the other: its geometric and pointing loss, its fading, and the receiver's noise.

A collimated beam is near a plane wave and a spreading one near a spherical wave, so the worse of the two is reserved.
"""

import math
from functools import cache
from typing import NamedTuple

import numpy as np

from fsocore.core.arrays import DB_PER_NEPER, Floats, Numbers

_OFF_AXIS_DB = 8 * DB_PER_NEPER
# More than any budget holds. The formula itself runs to thousands of dB.
_MISSED_DB = 150.0
_NORMAL_QUANTILE_99_9 = 3.09
# Past this plane-wave Rytov variance the fading has saturated, and the beam breaks up and wanders.
MOST_RYTOV_VARIANCE = 25.0

_Q_AT_SENSITIVITY = 6.0  # a bit error rate of 1e-9
_ELECTRON_CHARGE_C = 1.602176634e-19
_NEPERS_PER_DB = math.log(10) / 10
_erfc = np.vectorize(math.erfc, otypes=[float])


def diffraction_limit_mrad(wavelength_nm: float, tx_aperture_cm: float) -> float:
    """The narrowest full angle that an aperture can launch: 4λ/(πD)."""
    return 4 * wavelength_nm * 1e-4 / (np.pi * tx_aperture_cm)


def geometric_loss_db(
    length_km: Numbers, divergence_mrad: Numbers, tx_aperture_cm: Numbers, rx_aperture_cm: Numbers
) -> Floats:
    """Light that misses the receiver. A lens wider than the spot gains nothing."""
    spot_cm = np.hypot(tx_aperture_cm, 100 * divergence_mrad * length_km)
    return np.asarray(np.maximum(0.0, 20 * np.log10(spot_cm / rx_aperture_cm)))


def pointing_loss_db(error_mrad: float, divergence_mrad: Numbers) -> Floats:
    """Of a Gaussian beam that is off by this angle."""
    return np.asarray(np.minimum(_OFF_AXIS_DB * (error_mrad / divergence_mrad) ** 2, _MISSED_DB))


def pointing_error_mrad(loss_db: float, divergence_mrad: float) -> float:
    return divergence_mrad * math.sqrt(loss_db / _OFF_AXIS_DB)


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
    beams: float = 1,
    waves: tuple[Wave, ...] = (PLANE, SPHERICAL),
) -> Floats:
    """The lognormal fade that is exceeded 0.1% of the time, for the worst of these waves. Beams fade independently."""
    indices = [scintillation_index(cn2, length_km, wavelength_nm, rx_aperture_cm, wave) for wave in waves]
    variance = np.log1p(np.maximum.reduce(indices) / beams)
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


def quantum_limit_dbm(wavelength_nm: float, bit_rate_gbps: float) -> float:
    """The sensitivity of a photodiode whose only noise is the light's own shot noise."""
    responsivity_a_w = 0.8 * wavelength_nm / 1240
    current_a = 2 * _Q_AT_SENSITIVITY**2 * _ELECTRON_CHARGE_C * bit_rate_gbps * 1e9
    return 10 * math.log10(1e3 * current_a / responsivity_a_w)


def receiver_snr_db(margin_db: Numbers, sensitivity_dbm: float, wavelength_nm: float, bit_rate_gbps: float) -> Floats:
    """Electrical SNR, Q². It is tied to the sensitivity, so it never disagrees with the margin."""
    shot_share = min(1.0, 10 ** ((quantum_limit_dbm(wavelength_nm, bit_rate_gbps) - sensitivity_dbm) / 10))
    log_thermal = math.log1p(-shot_share) if shot_share < 1 else -math.inf
    # In logarithms, because fog margins of -2000 dB underflow as ratios.
    noise_db = np.logaddexp(log_thermal, math.log(shot_share) + margin_db * _NEPERS_PER_DB) / _NEPERS_PER_DB
    return np.asarray(20 * math.log10(_Q_AT_SENSITIVITY) + 2 * margin_db - noise_db)


def bit_error_rate(snr_db: Numbers) -> Floats:
    return np.asarray(_erfc(np.power(10.0, snr_db / 20) / math.sqrt(2)) / 2)


def paper_snr_db(received_dbm: Numbers, bit_rate_gbps: float) -> Floats:
    """Eq. 7 of the attenuation paper: optical power over kTB at 290 K, less a 3 dB noise figure.

    It compares light with electrical noise, so it reads 51 dB on a link that only just works.
    """
    thermal_dbm = 10 * math.log10(1.38e-23 * 290 * bit_rate_gbps * 1e9 * 1e3)
    return np.asarray(received_dbm - thermal_dbm - 3)
