"""Fog and haze loss from visibility at 2% contrast."""

import numpy as np

from fsocore.physics.arrays import DB_PER_NEPER, Floats, Numbers

# Loss at 550 nm over one visibility distance: -10 log10(0.02).
CONTRAST_LOSS_DB = 16.99
# Meteorological optical range is taken at 5% contrast: ln(0.02) / ln(0.05).
VISIBILITY_PER_MOR = 1.306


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
