"""A millimetre-wave radio behind an optical link, and its budget."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from fsocore.errors import LinkError
from fsocore.link import itu
from fsocore.physics.arrays import Floats, Numbers
from fsocore.quantities import POLARISATION, RADIO, Rule

RADIO_RULES: tuple[Rule, ...] = (*RADIO.values(), POLARISATION)
RADIO_KEYS = tuple(rule.name for rule in RADIO_RULES)


@dataclass(frozen=True)
class Radio:
    """`quantities.RADIO` has each field's meaning and bounds."""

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
