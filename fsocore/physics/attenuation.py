"""Total loss per km: the baseline, and the alternative models that can replace its terms."""

from dataclasses import dataclass

import numpy as np

from fsocore.core.arrays import Flags, Floats, Numbers
from fsocore.core.quantities import Choice
from fsocore.physics.conditions import Resolved
from fsocore.physics.particles import (
    CARBONNEAU_RAIN,
    CONTRAST_LOSS_DB,
    ITU_RAIN,
    JAPAN_RAIN,
    esmail_db_km,
    ijaz_db_km,
    kim_exponent,
    kruse_db_km,
    mie_db_km,
    naboulsi_advection_db_km,
    naboulsi_radiation_db_km,
    snow_db_km,
    wavelength_factor,
)
from fsocore.physics.visibility import residual_db_km

GAS_DB_KM = 0.07
CAUSE_LABELS = ("Fog or haze", "Rain", "Snow", "Dust")

_OTHER_FOG = {
    "kruse": kruse_db_km,
    "naboulsi-advection": naboulsi_advection_db_km,
    "naboulsi-radiation": naboulsi_radiation_db_km,
    "ijaz": ijaz_db_km,
}
RAIN_LAWS = {"itu": ITU_RAIN, "carbonneau": CARBONNEAU_RAIN, "japan": JAPAN_RAIN}

MODEL_CHOICES = (
    Choice("fog_model", "Fog model", ("kim", *_OTHER_FOG), "Loss in fog and haze."),
    Choice("rain_model", "Rain model", tuple(RAIN_LAWS), "Loss in rain."),
    Choice("dust_model", "Dust model", ("mie", "esmail"), "Loss in dust."),
)
MODEL_LABELS = {
    "kim": "Kim fog",
    "kruse": "Kruse fog",
    "naboulsi-advection": "Al Naboulsi advection fog",
    "naboulsi-radiation": "Al Naboulsi radiation fog",
    "ijaz": "Ijaz fog (unverified)",
    "itu": "ITU-R rain",
    "carbonneau": "Carbonneau rain",
    "japan": "Japan rain",
    "mie": "Mie dust",
    "esmail": "Esmail dust (unverified)",
}
MODEL_VALIDITY = {
    "naboulsi-advection": "50 to 1000 m of visibility, up to 1550 nm",
    "naboulsi-radiation": "50 to 1000 m of visibility, up to 1550 nm",
    "ijaz": "visibility below 1 km",
    "esmail": "1500 to 1600 nm, where dust causes most of the loss",
}


@dataclass(frozen=True)
class Models:
    """Which formula gives each term of the loss. The defaults are the baseline.

    Args:
        fog_model, rain_model, dust_model: A name for each. docs/physics.md lists them, with their sources.
    """

    fog_model: str = "kim"
    rain_model: str = "itu"
    dust_model: str = "mie"

    def __post_init__(self) -> None:
        for choice in MODEL_CHOICES:
            object.__setattr__(self, choice.name, choice.check(getattr(self, choice.name)))


BASELINE = Models()


@dataclass(frozen=True)
class Losses:
    """Each term in dB/km, and the visibility that the fog term alone would give.

    `unmeasured_snow_db_km` is the part of the snow's term that the visibility shows and the rate does not.
    """

    fog_db_km: Floats
    rain_db_km: Floats
    snow_db_km: Floats
    dust_db_km: Floats
    fog_visibility_km: Floats
    unmeasured_snow_db_km: Floats

    @property
    def by_cause(self) -> dict[str, Floats]:
        return dict(zip(CAUSE_LABELS, (self.fog_db_km, self.rain_db_km, self.snow_db_km, self.dust_db_km), strict=True))

    @property
    def total_db_km(self) -> Floats:
        return GAS_DB_KM + self.fog_db_km + self.rain_db_km + self.snow_db_km + self.dust_db_km


def losses(resolved: Resolved, wavelength_nm: Numbers, models: Models = BASELINE) -> Losses:
    rain = RAIN_LAWS[models.rain_model].db_km(resolved.rain_mm_h)
    snow = snow_db_km(resolved.snow_mm_h, resolved.temperature_c, wavelength_nm)
    residual = residual_db_km(resolved, rain + snow)
    # Flakes dwarf the wavelength, so what is put down to snow gets no discount for it.
    unmeasured_snow = np.where(resolved.is_snow_alone, residual, 0.0)
    residual = residual - unmeasured_snow
    fog_visibility_km = _visibility_km(residual)
    if models.fog_model == "kim":
        haze = residual * wavelength_factor(kim_exponent(resolved.visibility_km), wavelength_nm)
    else:
        haze = _OTHER_FOG[models.fog_model](fog_visibility_km, wavelength_nm)
    if models.dust_model == "mie":
        grains = mie_db_km(resolved.dust_mg_m3, wavelength_nm)
    else:
        grains = esmail_db_km(_visibility_km(mie_db_km(resolved.dust_mg_m3, 550)))
    return Losses(haze, rain, snow + unmeasured_snow, grains, fog_visibility_km, unmeasured_snow)


def acts(model: str, baseline: Losses) -> Flags:
    """Where the weather holds anything for this model to work on."""
    if model in RAIN_LAWS:
        return baseline.rain_db_km > 0
    return (baseline.dust_db_km if model in ("mie", "esmail") else baseline.fog_db_km) > 0


def is_valid(model: str, baseline: Losses, wavelength_nm: Numbers) -> Flags:
    """Where a model has something to work on, inside the range that it was made for."""
    valid = acts(model, baseline)
    visibility_km = baseline.fog_visibility_km.round(9)
    if model.startswith("naboulsi"):
        valid &= (visibility_km >= 0.05) & (visibility_km <= 1) & np.less_equal(wavelength_nm, 1550)
    elif model == "ijaz":
        valid &= visibility_km < 1
    elif model == "esmail":
        valid &= (baseline.dust_db_km > baseline.total_db_km / 2) & np.greater_equal(wavelength_nm, 1500)
    return valid


def _visibility_km(loss_550_db_km: Floats) -> Floats:
    with np.errstate(divide="ignore", over="ignore"):
        return CONTRAST_LOSS_DB / loss_550_db_km
