"""A millimetre-wave radio behind an optical link: its budget, and what air, fog and melting snow take from it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from fsocore.core.arrays import Floats, Numbers
from fsocore.core.errors import LinkError
from fsocore.core.quantities import POLARISATION, RADIO, Rule
from fsocore.link import itu
from fsocore.physics.attenuation import losses
from fsocore.physics.conditions import Resolved

RADIO_RULES: tuple[Rule, ...] = (*RADIO.values(), POLARISATION)
RADIO_KEYS = tuple(rule.name for rule in RADIO_RULES)

_STANDARD_C, _STANDARD_G_M3 = 15.0, 7.5
_STEP_C, _STEP_G_M3 = 5.0, 2.5


@dataclass(frozen=True)
class Radio:
    """A millimetre-wave radio that backs an optical link up.

    Args:
        radio_ghz: The frequency, in GHz.
        radio_power_dbm: The transmit power, in dBm.
        radio_gain_dbi: The gain of each antenna, in dBi.
        radio_sensitivity_dbm: The sensitivity at the slowest rate that is of use, in dBm.
        radio_polarisation: `vertical` or `horizontal`.

    References:
        ITU-R P.530 (rain), P.676 (air) and P.840 (fog).
    """

    radio_ghz: float = 80.0
    radio_power_dbm: float = 10.0
    radio_gain_dbi: float = 43.0
    radio_sensitivity_dbm: float = -60.0
    radio_polarisation: str = "vertical"

    def __post_init__(self) -> None:
        for rule in RADIO_RULES:
            object.__setattr__(self, rule.name, rule.check(getattr(self, rule.name)))

    def free_space_db(self, length_km: Numbers) -> Floats:
        return np.asarray(92.45 + 20 * np.log10(self.radio_ghz * length_km))

    def vacuum_margin_db(self, length_km: Numbers) -> Floats:
        gains_db = self.radio_power_dbm + 2 * self.radio_gain_dbi - self.radio_sensitivity_dbm
        return gains_db - self.free_space_db(length_km)

    def margin_db(self, length_km: Numbers) -> Floats:
        """In the standard atmosphere: what is left for rain."""
        return self.vacuum_margin_db(length_km) - itu.gas_db_km(self.radio_ghz) * length_km

    def rain_outage_pct(self, length_km: Numbers, rain: itu.RainClimate, spare_db: float = 0.0) -> Floats:
        fade_db = self.margin_db(length_km) - spare_db
        return rain.time_faded_pct(fade_db, length_km, self.radio_ghz, self.radio_polarisation)


def radio_from(values: Mapping[str, Any], usual: Radio | None = None) -> Radio | None:
    """The usual radio with these values. Without a usual one, only a frequency adds a radio."""
    given = {key: values[key] for key in RADIO_KEYS if values.get(key) is not None}
    if given and not usual and "radio_ghz" not in given:
        raise LinkError(f"{next(iter(given))} is for a backup radio. Give radio_ghz too.")
    return Radio(**(vars(usual) if usual else {}) | given) if given else usual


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
