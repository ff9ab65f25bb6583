"""What air, fog and melting snow take from a radio. Its rain comes from the ITU's statistics instead."""

import numpy as np

from fsocore.link import itu
from fsocore.link.radio import Radio
from fsocore.physics.arrays import Floats
from fsocore.physics.attenuation import losses
from fsocore.physics.conditions import Resolved

_STANDARD_C, _STANDARD_G_M3 = 15.0, 7.5
_STEP_C, _STEP_G_M3 = 5.0, 2.5


def radio_db_km(radio: Radio, resolved: Resolved, air_c: Floats, air_g_m3: Floats) -> Floats:
    """Air that was not measured is the standard atmosphere."""
    air_c, air_g_m3 = np.nan_to_num(air_c, nan=_STANDARD_C), np.nan_to_num(air_g_m3, nan=_STANDARD_G_M3)
    # Each takes itur a sum over spectral lines, so near ones share it.
    rounded = np.round(air_c / _STEP_C) * _STEP_C + 1j * np.round(air_g_m3 / _STEP_G_M3) * _STEP_G_M3
    airs, of_state = np.unique(rounded, return_inverse=True)
    gas = np.array([itu.gas_db_km(radio.radio_ghz, air.real, air.imag) for air in airs.tolist()])[of_state]
    fog = itu.fog_db_km(radio.radio_ghz, losses(resolved, 1550.0).fog_visibility_km, air_c)
    melting_mm_h = np.where(resolved.temperature_c <= 0, 0.0, resolved.snow_mm_h)
    return np.asarray(gas + fog + itu.rain_law(radio.radio_ghz, radio.radio_polarisation).db_km(melting_mm_h))
