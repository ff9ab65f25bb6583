"""Phase functions, as tables to draw scattering angles from."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from fsocore.physics.arrays import Floats

TABLE_BITS = 12
_PARTICLE_INDEX, _JUNGE_SLOPE = 1.10, 3.5835


def fournier_forand_cdf(angle_rad: Floats) -> Floats:
    """The share of scatterings under an angle (Fournier and Forand 1994), with Mobley's fit to Petzold's particles."""
    power, backward = (3 - _JUNGE_SLOPE) / 2, 4 / (3 * (_PARTICLE_INDEX - 1) ** 2)
    half_sine_squared = np.sin(angle_rad / 2) ** 2
    delta = backward * half_sine_squared
    delta = np.where(np.abs(delta - 1) < 1e-7, 1 + 1e-7, delta)  # The formula is 0/0 at 9.936°.
    peak = (1 - delta ** (power + 1) - (1 - delta**power) * half_sine_squared) / ((1 - delta) * delta**power)
    tail = (1 - backward**power) / ((backward - 1) * backward**power)
    return np.asarray(peak + tail * np.cos(angle_rad) * np.sin(angle_rad) ** 2 / 8)


def henyey_greenstein_cdf(angle_rad: Floats, asymmetry: float) -> Floats:
    """In a form that also holds for isotropic scattering."""
    versine = 2 * np.sin(angle_rad / 2) ** 2
    distance = np.sqrt((1 - asymmetry) ** 2 + 2 * asymmetry * versine)
    return np.asarray((1 + asymmetry) * versine / (distance * (distance + 1 - asymmetry)))


@lru_cache(maxsize=8)
def deflections(phase: str, asymmetry: float) -> NDArray[np.float32]:
    """1 - cos(angle) at equal steps of probability, which gives the forward peak its share of the table."""
    angles = np.geomspace(1e-9, np.pi, 40_000)
    shares = fournier_forand_cdf(angles) if phase == "ff" else henyey_greenstein_cdf(angles, asymmetry)
    table = np.interp(np.linspace(0, 1, 2**TABLE_BITS + 1), shares, 2 * np.sin(angles / 2) ** 2)
    return np.asarray(table, np.float32)


def mean_cosine(table: NDArray[np.float32]) -> float:
    return 1 - float(np.trapezoid(table.astype(float))) / (len(table) - 1)
