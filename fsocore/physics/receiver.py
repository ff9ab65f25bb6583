"""Signal-to-noise ratio and bit error rate of a direct-detection receiver."""

import math

import numpy as np

from fsocore.physics.arrays import Floats, Numbers

_Q_AT_SENSITIVITY = 6.0  # a bit error rate of 1e-9
_ELECTRON_CHARGE_C = 1.602176634e-19
_NEPERS_PER_DB = math.log(10) / 10
_erfc = np.vectorize(math.erfc, otypes=[float])


def quantum_limit_dbm(wavelength_nm: float, bit_rate_gbps: float) -> float:
    """The sensitivity of a photodiode whose only noise is the light's own shot noise."""
    responsivity_a_w = 0.8 * wavelength_nm / 1240
    current_a = 2 * _Q_AT_SENSITIVITY**2 * _ELECTRON_CHARGE_C * bit_rate_gbps * 1e9
    return 10 * math.log10(1e3 * current_a / responsivity_a_w)


def snr_db(margin_db: Numbers, sensitivity_dbm: float, wavelength_nm: float, bit_rate_gbps: float) -> Floats:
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
