"""A link with its backup radio and its rain climate, and the weather that each can bear."""

from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple, Self

import numpy as np

from fsocore.availability.radio_loss import radio_db_km
from fsocore.link.budget import bearable_db_km
from fsocore.link.itu import RainClimate
from fsocore.link.radio import Radio
from fsocore.link.settings import Link
from fsocore.physics.attenuation import GAS_DB_KM, RAIN_LAWS, losses
from fsocore.physics.causes import resolve
from fsocore.physics.conditions import Cause, Conditions


class Limits(NamedTuple):
    """Each path is down above its attenuation, and in the wettest so many percent of the time."""

    light_db_km: float
    light_rain_pct: float = 0.0
    radio_db_km: float = -np.inf
    radio_rain_pct: float = 0.0


@lru_cache(maxsize=256)
def _fog_db_km(visibility_km: float, wavelength_nm: float, radio: Radio | None) -> tuple[float, float]:
    fog, unknown = resolve(Conditions.of(Cause.FOG, visibility_km=visibility_km), wavelength_nm), np.array([np.nan])
    light_db_km = float(losses(fog, wavelength_nm).total_db_km[0])
    return light_db_km, float(radio_db_km(radio, fog, unknown, unknown)[0]) if radio else np.inf


@dataclass(frozen=True)
class Hop:
    """`rain` is None where the record's own rain is all that counts. A radio always has one."""

    link: Link
    radio: Radio | None = None
    rain: RainClimate | None = None

    def limits(self, rain_model: str, length_km: float | None = None, spare_db: float = 0.0) -> Limits:
        """At another length if one is given, and with `spare_db` kept in hand."""
        length_km = length_km or self.link.length_km
        light_db_km = float(bearable_db_km(self.link, spare_db, length_km=np.array(length_km)))
        if self.rain is None:
            return Limits(light_db_km)
        light_pct = self.light_rain_pct(light_db_km, rain_model)
        if self.radio is None:
            return Limits(light_db_km, light_pct)
        bearable_by_radio = (float(self.radio.vacuum_margin_db(length_km)) - spare_db) / length_km
        return Limits(
            light_db_km, light_pct, bearable_by_radio, float(self.radio.rain_outage_pct(length_km, self.rain, spare_db))
        )

    def is_down_in(self, limits: Limits, visibility_km: float) -> bool:
        """In fog of this visibility at 2% contrast."""
        of_light, of_radio = _fog_db_km(visibility_km, self.link.wavelength_nm, self.radio)
        return of_light > limits.light_db_km and of_radio > limits.radio_db_km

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
