"""The paper's five kinds of weather. A regime sorts rows; it is never a model's input."""

import numpy as np
from numpy.typing import NDArray

from fsocore.physics.arrays import Numbers
from fsocore.physics.attenuation import losses
from fsocore.physics.conditions import Resolved

REGIMES = ("clear", "dust", "fog", "rain", "snow")
CLEAR_FROM_KM = 10.0


def regime_by_loss(resolved: Resolved, wavelength_nm: Numbers) -> NDArray[np.int8]:
    """For rows without a label: whatever takes the most light. Haze counts as fog under 10 km, else as clear."""
    terms = losses(resolved, wavelength_nm)
    haze, is_clear = terms.fog_db_km + 1e-12, resolved.visibility_km >= CLEAR_FROM_KM
    in_order = [haze * is_clear, terms.dust_db_km, haze * ~is_clear, terms.rain_db_km, terms.snow_db_km]
    return np.asarray(np.argmax(in_order, axis=0), np.int8)
