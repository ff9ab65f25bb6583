"""Loss from fine and coarse particles in the air, which swell as it gets damp."""

from functools import cache
from pathlib import Path

import numpy as np

from fsocore.physics.arrays import Floats, Numbers

AEROSOL_TABLE = Path(__file__).with_name("mie_aerosol.csv")
MODES = ("fine", "coarse")
# Above this, haze is turning into fog, and no growth law holds.
MOST_HUMIDITY_PCT = 95
HUMIDITIES_PCT = (0, 30, 50, 60, 70, 75, 80, 85, 88, 91, 93, MOST_HUMIDITY_PCT)


@cache
def _table() -> Floats:
    return np.loadtxt(AEROSOL_TABLE, delimiter=",", skiprows=1).reshape(len(HUMIDITIES_PCT), -1, 2 + len(MODES))


def aerosol_db_km(mode: str, dry_mg_m3: Numbers, wavelength_nm: float, humidity_pct: Numbers) -> Floats:
    """Dry mass times the mass extinction that `mie.py` tabulates."""
    by_humidity = [np.interp(wavelength_nm, rows[:, 1], rows[:, 2 + MODES.index(mode)]) for rows in _table()]
    return np.asarray(dry_mg_m3 * np.interp(humidity_pct, HUMIDITIES_PCT, by_humidity))
