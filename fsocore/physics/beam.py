"""Spreading of the beam."""

import numpy as np

from fsocore.physics.arrays import Floats, Numbers


def diffraction_limit_mrad(wavelength_nm: float, tx_aperture_cm: float) -> float:
    """The narrowest full angle that an aperture can launch: 4λ/(πD)."""
    return 4 * wavelength_nm * 1e-4 / (np.pi * tx_aperture_cm)


def geometric_loss_db(
    length_km: Numbers, divergence_mrad: Numbers, tx_aperture_cm: Numbers, rx_aperture_cm: Numbers
) -> Floats:
    """Light that misses the receiver. A lens wider than the spot gains nothing."""
    spot_cm = np.hypot(tx_aperture_cm, 100 * divergence_mrad * length_km)
    return np.asarray(np.maximum(0.0, 20 * np.log10(spot_cm / rx_aperture_cm)))
