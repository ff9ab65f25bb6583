"""A link with its backup radio and its rain climate, and the weather that each can bear."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from fsocore.link.budget import bearable_db_km
from fsocore.link.itu import RainClimate
from fsocore.link.radio import Radio
from fsocore.link.settings import Link
from fsocore.physics.attenuation import GAS_DB_KM, RAIN_LAWS


class Limits(NamedTuple):
    """Each path is down above its attenuation, and in the wettest so many percent of the time."""

    light_db_km: float
    light_rain_pct: float = 0.0
    radio_db_km: float = -np.inf
    radio_rain_pct: float = 0.0


@dataclass(frozen=True)
class Hop:
    """`rain` is None where the record's own rain is all that counts. A radio always has one."""

    link: Link
    radio: Radio | None = None
    rain: RainClimate | None = None

    def limits(self, rain_model: str, length_km: float | None = None, spare_db: float = 0.0) -> Limits:
        """At another length if one is given, and with `spare_db` kept in hand."""
        length_km = length_km or self.link.length_km
        light_db_km = float(bearable_db_km(self.link, length_km=np.array(length_km))) - spare_db / length_km
        if self.rain is None:
            return Limits(light_db_km)
        light_pct = self.light_rain_pct(light_db_km, rain_model)
        if self.radio is None:
            return Limits(light_db_km, light_pct)
        radio_db_km = (float(self.radio.vacuum_margin_db(length_km)) - spare_db) / length_km
        return Limits(
            light_db_km, light_pct, radio_db_km, float(self.radio.rain_outage_pct(length_km, self.rain, spare_db))
        )

    def light_rain_pct(self, light_db_km: float, rain_model: str) -> float:
        """The rain at one point is taken to fill the whole path."""
        if self.rain is None:
            return 0.0
        return float(self.rain.time_above_pct(RAIN_LAWS[rain_model].rate_mm_h(max(light_db_km - GAS_DB_KM, 0.0))))

    def at_wavelength(self, wavelength_nm: float) -> Self:
        """With the same receiver, also where a vendor's rating gave its sensitivity."""
        if wavelength_nm == self.link.wavelength_nm:
            return self
        return replace(
            self, link=self.link.changed(sensitivity_dbm=self.link.threshold_dbm, wavelength_nm=wavelength_nm)
        )
