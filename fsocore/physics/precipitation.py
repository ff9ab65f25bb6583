"""Rain and snow loss, each a power of the rate in mm/h of water."""

from typing import NamedTuple

import numpy as np

from fsocore.physics.arrays import Flags, Floats, Numbers


class PowerLaw(NamedTuple):
    scale: Numbers
    exponent: float

    def db_km(self, rate_mm_h: Numbers) -> Floats:
        # Most rows are dry, and zero is the slowest base for a power.
        powered = np.power(rate_mm_h, self.exponent, out=np.zeros(np.shape(rate_mm_h)), where=rate_mm_h != 0)
        return np.asarray(self.scale * powered)

    def rate_mm_h(self, loss_db_km: Numbers) -> Floats:
        return np.asarray(np.power(loss_db_km / self.scale, 1 / self.exponent))


ITU_RAIN = PowerLaw(1.2924, 0.6436)  # ITU-R P.1814-1, drop shape 0
CARBONNEAU_RAIN = PowerLaw(1.076, 0.67)
JAPAN_RAIN = PowerLaw(1.58, 0.63)


def wet_snow(wavelength_nm: Numbers) -> PowerLaw:
    return PowerLaw(1.023e-4 * wavelength_nm + 3.7855466, 0.72)


def dry_snow(wavelength_nm: Numbers) -> PowerLaw:
    return PowerLaw(5.42e-5 * wavelength_nm + 5.4958776, 1.38)


def snow_is_wet(snow_mm_h: Numbers, temperature_c: Numbers, wavelength_nm: Numbers) -> Flags:
    """Wet above 0 °C. Without a temperature (NaN), whichever kind loses more light."""
    wet_is_worse = wet_snow(wavelength_nm).db_km(snow_mm_h) >= dry_snow(wavelength_nm).db_km(snow_mm_h)
    return np.where(np.isnan(temperature_c), wet_is_worse, np.greater(temperature_c, 0))


def snow_db_km(snow_mm_h: Numbers, temperature_c: Numbers, wavelength_nm: Numbers) -> Floats:
    wet, dry = wet_snow(wavelength_nm).db_km(snow_mm_h), dry_snow(wavelength_nm).db_km(snow_mm_h)
    return np.where(snow_is_wet(snow_mm_h, temperature_c, wavelength_nm), wet, dry)


def snow_rate_mm_h(loss_db_km: Numbers, temperature_c: Numbers, wavelength_nm: Numbers) -> Floats:
    """The inverse of `snow_db_km`."""
    wet, dry = wet_snow(wavelength_nm).rate_mm_h(loss_db_km), dry_snow(wavelength_nm).rate_mm_h(loss_db_km)
    is_wet = np.where(np.isnan(temperature_c), wet <= dry, np.greater(temperature_c, 0))
    return np.where(is_wet, wet, dry)
