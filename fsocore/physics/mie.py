"""Mie mass extinction of dust and haze. `python -m fsocore.physics.mie` rewrites the shipped tables."""

from typing import NamedTuple

import miepython
import numpy as np

from fsocore.core.arrays import DB_PER_NEPER, Floats
from fsocore.physics.particles import AEROSOL_TABLE, HUMIDITIES_PCT, MIE_TABLE, MODES

_WATER_INDEX = 1.33


class Population(NamedTuple):
    """Dry spheres, lognormal in volume. `kappa` is their hygroscopicity (Petters and Kreidenweis 2007)."""

    refraction: complex
    density_g_cm3: float
    median_radius_um: float
    deviation: float
    radii_um: tuple[float, float]
    kappa: float = 0.0


DUST = Population(1.55 - 0.005j, 2.65, 2.5, 2.0, (0.1, 100.0))
AEROSOLS = {
    "fine": Population(1.53 - 0.02j, 1.5, 0.25, 1.9, (0.02, 1.25), 0.3),
    "coarse": DUST._replace(radii_um=(1.0, 5.0), kappa=0.05),
}


def db_km_per_mg_m3(
    population: Population, wavelengths_nm: Floats, humidity_pct: float = 0, sizes: int = 6000
) -> Floats:
    """Extinction per unit of dry mass. Water adds to each sphere's volume, and dilutes its index."""
    swelling = 1 + population.kappa * humidity_pct / (100 - humidity_pct)
    index, growth = _WATER_INDEX + (population.refraction - _WATER_INDEX) / swelling, np.cbrt(swelling)
    wavenumbers_per_um, (least_um, most_um) = growth * 2000 * np.pi / wavelengths_nm, population.radii_um
    # With one refractive index, efficiency depends on size parameter alone: compute it once.
    size_parameters = np.geomspace(least_um * wavenumbers_per_um.min(), most_um * wavenumbers_per_um.max(), sizes)
    efficiency = miepython.efficiencies_mx(index, size_parameters)[0]
    radii_um = size_parameters / wavenumbers_per_um[:, None]
    volume = np.exp(-0.5 * (np.log(radii_um / population.median_radius_um) / np.log(population.deviation)) ** 2)
    volume *= (radii_um >= least_um) & (radii_um <= most_um)
    # µm times g/cm³ is g/m², and m²/g times mg/m³ is 1/km.
    m2_per_g = 0.75 * efficiency * growth**2 / (population.density_g_cm3 * radii_um)
    return np.asarray(DB_PER_NEPER * np.average(m2_per_g, axis=1, weights=volume))


def write_aerosol_table() -> None:
    wavelengths_nm = np.arange(550.0, 1601.0, 50.0)
    parts = [
        [np.full(len(wavelengths_nm), own), wavelengths_nm]
        + [db_km_per_mg_m3(AEROSOLS[mode], wavelengths_nm, own, 2000) for mode in MODES]
        for own in HUMIDITIES_PCT
    ]
    header = ",".join(["humidity_pct", "wavelength_nm", *(f"{mode}_db_km_per_mg_m3" for mode in MODES)])
    np.savetxt(AEROSOL_TABLE, np.hstack(parts).T, fmt="%.5g", delimiter=",", header=header, comments="")


def write_table() -> None:
    wavelengths_nm = np.arange(550.0, 1601.0, 10.0)
    np.savetxt(
        MIE_TABLE,
        np.column_stack([wavelengths_nm, db_km_per_mg_m3(DUST, wavelengths_nm)]),
        fmt=["%d", "%.5f"],
        delimiter=",",
        header="wavelength_nm,db_km_per_mg_m3",
        comments="",
    )


if __name__ == "__main__":
    write_table()
    write_aerosol_table()
