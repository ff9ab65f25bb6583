"""The loss by each kind of particle: fog and haze, rain and snow, mineral dust, and aerosols."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from fsocore.core.arrays import DB_PER_NEPER, Flags, Floats, Numbers

# Loss at 550 nm over one visibility distance: -10 log10(0.02).
CONTRAST_LOSS_DB = 16.99
# Meteorological optical range is taken at 5% contrast: ln(0.02) / ln(0.05).
VISIBILITY_PER_MOR = 1.306

MIE_TABLE = Path(__file__).with_name("mie_dust.csv")

AEROSOL_TABLE = Path(__file__).with_name("mie_aerosol.csv")
MODES = ("fine", "coarse")
# Above this, haze is turning into fog, and no growth law holds.
MOST_HUMIDITY_PCT = 95
HUMIDITIES_PCT = (0, 30, 50, 60, 70, 75, 80, 85, 88, 91, 93, MOST_HUMIDITY_PCT)


def kim_exponent(visibility_km: Numbers) -> Floats:
    """Below 500 m the droplets dwarf the wavelength, so the loss no longer depends on it."""
    up_to_50_km = np.interp(visibility_km, [0.5, 1, 6], [0, 0.5, 1.3])
    return np.where(np.greater(visibility_km, 50), 1.6, up_to_50_km)


def wavelength_factor(exponent: Numbers, wavelength_nm: Numbers) -> Floats:
    """Loss at this wavelength as a share of the loss at 550 nm."""
    return np.asarray(np.power(wavelength_nm / 550, -exponent))


def kim_db_km(visibility_km: Numbers, wavelength_nm: Numbers) -> Floats:
    """Kim, McArthur and Korevaar 2001."""
    return CONTRAST_LOSS_DB / visibility_km * wavelength_factor(kim_exponent(visibility_km), wavelength_nm)


def kruse_db_km(visibility_km: Numbers, wavelength_nm: Numbers) -> Floats:
    """Kruse 1962, which credits long wavelengths with an advantage even in dense fog."""
    exponent = np.where(np.less(visibility_km, 6), 0.585 * np.cbrt(visibility_km), kim_exponent(visibility_km))
    return CONTRAST_LOSS_DB / visibility_km * wavelength_factor(exponent, wavelength_nm)


def naboulsi_advection_db_km(visibility_km: Numbers, wavelength_nm: Numbers) -> Floats:
    """Al Naboulsi et al. 2004, for sea fog."""
    return np.asarray(DB_PER_NEPER * (0.11478 * wavelength_nm / 1000 + 3.8367) / visibility_km)


def naboulsi_radiation_db_km(visibility_km: Numbers, wavelength_nm: Numbers) -> Floats:
    """Al Naboulsi et al. 2004, for fog that forms over land on clear nights."""
    microns = wavelength_nm / 1000
    return np.asarray(DB_PER_NEPER * (0.18126 * microns**2 + 0.13709 * microns + 3.7502) / visibility_km)


def ijaz_db_km(visibility_km: Numbers, wavelength_nm: Numbers) -> Floats:
    """Ijaz et al. 2013, fitted to fog in a chamber."""
    return 17 / visibility_km * wavelength_factor(0.1428 * wavelength_nm / 1000 - 0.0947, wavelength_nm)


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


@cache
def _mie_table() -> Floats:
    return np.loadtxt(MIE_TABLE, delimiter=",", skiprows=1, unpack=True)


def mie_db_km(dust_mg_m3: Numbers, wavelength_nm: Numbers) -> Floats:
    """Concentration times the mass extinction that `mie.py` tabulates."""
    wavelengths_nm, db_km_per_mg_m3 = _mie_table()
    return np.asarray(dust_mg_m3 * np.interp(wavelength_nm, wavelengths_nm, db_km_per_mg_m3))


def esmail_db_km(visibility_km: Numbers) -> Floats:
    """Esmail et al. 2016, fitted at 1550 nm in a dust chamber: a pessimistic bound."""
    return np.asarray(52 * np.power(visibility_km, -1.05))


@cache
def _table() -> Floats:
    return np.loadtxt(AEROSOL_TABLE, delimiter=",", skiprows=1).reshape(len(HUMIDITIES_PCT), -1, 2 + len(MODES))


def aerosol_db_km(mode: str, dry_mg_m3: Numbers, wavelength_nm: float, humidity_pct: Numbers) -> Floats:
    """Dry mass times the mass extinction that `mie.py` tabulates."""
    by_humidity = [np.interp(wavelength_nm, rows[:, 1], rows[:, 2 + MODES.index(mode)]) for rows in _table()]
    return np.asarray(dry_mg_m3 * np.interp(humidity_pct, HUMIDITIES_PCT, by_humidity))
