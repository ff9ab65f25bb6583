"""Mineral dust loss."""

from functools import cache
from pathlib import Path

import numpy as np

from fsocore.physics.arrays import Floats, Numbers

MIE_TABLE = Path(__file__).with_name("mie_dust.csv")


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
