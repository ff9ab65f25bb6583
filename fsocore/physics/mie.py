"""Mie mass extinction of dust. `python -m fsocore.physics.mie` rewrites the shipped table."""

import miepython
import numpy as np

from fsocore.physics.arrays import DB_PER_NEPER, Floats
from fsocore.physics.dust import MIE_TABLE

REFRACTIVE_INDEX = 1.55 - 0.005j
DENSITY_G_CM3 = 2.65
VOLUME_MEDIAN_RADIUS_UM = 2.5
GEOMETRIC_DEVIATION = 2.0
RADII_UM = (0.1, 100.0)


def dust_db_km_per_mg_m3(wavelengths_nm: Floats, sizes: int = 6000) -> Floats:
    """Extinction of a lognormal population of spheres, per unit of mass."""
    wavenumbers_per_um = 2000 * np.pi / wavelengths_nm
    # With one refractive index, efficiency depends on size parameter alone: compute it once.
    size_parameters = np.geomspace(
        RADII_UM[0] * wavenumbers_per_um.min(), RADII_UM[1] * wavenumbers_per_um.max(), sizes
    )
    efficiency = miepython.efficiencies_mx(REFRACTIVE_INDEX, size_parameters)[0]
    radii_um = size_parameters / wavenumbers_per_um[:, None]
    volume = np.exp(-0.5 * (np.log(radii_um / VOLUME_MEDIAN_RADIUS_UM) / np.log(GEOMETRIC_DEVIATION)) ** 2)
    volume *= (radii_um >= RADII_UM[0]) & (radii_um <= RADII_UM[1])
    # µm times g/cm³ is g/m², and m²/g times mg/m³ is 1/km.
    m2_per_g = 0.75 * efficiency / (DENSITY_G_CM3 * radii_um)
    return np.asarray(DB_PER_NEPER * np.average(m2_per_g, axis=1, weights=volume))


def write_table() -> None:
    wavelengths_nm = np.arange(550.0, 1601.0, 10.0)
    np.savetxt(
        MIE_TABLE,
        np.column_stack([wavelengths_nm, dust_db_km_per_mg_m3(wavelengths_nm)]),
        fmt=["%d", "%.5f"],
        delimiter=",",
        header="wavelength_nm,db_km_per_mg_m3",
        comments="",
    )


if __name__ == "__main__":
    write_table()
