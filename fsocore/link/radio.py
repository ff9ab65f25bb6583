"""A radio beside an optical link: its rates, its budget, and what air, fog and melting snow take from it."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any

import numpy as np

from fsocore.core.arrays import Floats
from fsocore.core.errors import LinkError
from fsocore.core.quantities import FASTER_RATES, POLARISATION, RADIO, RADIO_ONLY, Rule, rate_pairs
from fsocore.link import itu
from fsocore.link.budget import best_by_rate, slowest_from
from fsocore.physics.attenuation import losses
from fsocore.physics.conditions import Resolved

RADIO_RULES: tuple[Rule, ...] = (*RADIO.values(), POLARISATION, FASTER_RATES, RADIO_ONLY)
RADIO_KEYS = tuple(rule.name for rule in RADIO_RULES)
# The alternative to P.530 lets the rain at one point fill the path, as for the light, up to this length.
RAIN_CELL_KM = 5.0

_STANDARD_C, _STANDARD_G_M3 = 15.0, 7.5
_STEP_C, _STEP_G_M3 = 5.0, 2.5


@dataclass(frozen=True)
class Radio:
    """A microwave or millimetre-wave radio that backs an optical link up, or takes its place.

    Args:
        radio_ghz: The frequency, in GHz.
        radio_power_dbm: The transmit power, in dBm.
        radio_gain_dbi: The gain of each antenna, in dBi.
        radio_sensitivity_dbm: The sensitivity at the slowest rate that is of use, in dBm.
        radio_polarisation: `vertical` or `horizontal`.
        radio_rate_gbps: That slowest rate, in Gbit/s.
        radio_faster_rates: Faster rates in Gbit/s with their sensitivities in dBm, as pairs or as `10 at -48`.
        radio_mtbf_h: One radio's mean time between failures, in hours.
        radio_only: Whether there are no optical terminals.

    References:
        ITU-R P.530 (rain and multipath), P.676 (air) and P.840 (fog).
    """

    radio_ghz: float = 80.0
    radio_power_dbm: float = 10.0
    radio_gain_dbi: float = 43.0
    radio_sensitivity_dbm: float = -60.0
    radio_polarisation: str = "vertical"
    radio_rate_gbps: float = 0.1
    radio_faster_rates: str = ""
    radio_mtbf_h: float | None = None
    radio_only: bool = False

    def __post_init__(self) -> None:
        for rule in RADIO_RULES:
            if (value := getattr(self, rule.name)) is not _DEFAULTS[rule.name]:
                object.__setattr__(self, rule.name, rule.check(value))

    @cached_property
    def sensitivities_dbm(self) -> dict[float, float]:
        """By rate, from the fastest down."""
        return best_by_rate([*rate_pairs(self.radio_faster_rates), (self.radio_rate_gbps, self.radio_sensitivity_dbm)])

    def at_rate(self, rate_gbps: float) -> "Radio | None":
        """With its slowest rate that is at least this as the only one. None if it is never that fast."""
        return slowest_from(self._at_each_rate, rate_gbps)

    @cached_property
    def _at_each_rate(self) -> "dict[float, Radio]":
        return {
            rate: replace(self, radio_rate_gbps=rate, radio_sensitivity_dbm=dbm, radio_faster_rates="")
            for rate, dbm in self.sensitivities_dbm.items()
        }

    def settings(self) -> dict[str, Any]:
        own = {name: getattr(self, name) for name in RADIO_KEYS}
        return {name: value for name, value in own.items() if value not in (None, "") and value is not False}

    def free_space_db(self, length_km: float) -> float:
        return 92.45 + 20 * math.log10(self.radio_ghz * length_km)

    def vacuum_margin_db(self, length_km: float) -> float:
        gains_db = self.radio_power_dbm + 2 * self.radio_gain_dbi - self.radio_sensitivity_dbm
        return gains_db - self.free_space_db(length_km)

    def margin_db(self, length_km: float) -> float:
        """In the standard atmosphere: what is left for rain."""
        return self.vacuum_margin_db(length_km) - itu.gas_db_km(self.radio_ghz) * length_km

    def rain_outage_pct(self, length_km: float, rain: itu.RainClimate, spare_db: float = 0.0) -> float:
        fade_db = self.margin_db(length_km) - spare_db
        return rain.time_faded_pct(fade_db, length_km, self.radio_ghz, self.radio_polarisation)

    def rain_cell_outage_pct(self, length_km: float, rain: itu.RainClimate, spare_db: float = 0.0) -> float:
        bearable_db_km = max(self.margin_db(length_km) - spare_db, 0) / min(length_km, RAIN_CELL_KM)
        law = itu.rain_law(self.radio_ghz, self.radio_polarisation)
        return rain.time_above_pct(float(law.rate_mm_h(bearable_db_km)))


_DEFAULTS = {field.name: field.default for field in fields(Radio)}


def radio_from(values: Mapping[str, Any], usual: Radio | None = None) -> Radio | None:
    """The usual radio with these values. Without a usual one, only a frequency adds a radio."""
    given = {key: values[key] for key in RADIO_KEYS if values.get(key) is not None}
    if not usual and given.get(RADIO_ONLY.name) is False:
        del given[RADIO_ONLY.name]
    if given and not usual and "radio_ghz" not in given:
        raise LinkError(f"{next(iter(given))} is for a backup radio. Give radio_ghz or radio_preset too.")
    return replace(usual or Radio(), **given) if given else usual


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
