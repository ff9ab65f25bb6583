"""METARs that IEM wrote from the numbers of NOAA's archives, rounding each visibility up to a step in miles."""

import numpy as np

from fsocore.physics.arrays import Flags, Floats
from fsocore.physics.visibility import KM_PER_MILE

# Each step as written, and the least visibility that is written so. Above them, miles are rounded to the nearest.
_STEPS_MI = np.array([1 / 8, 1 / 4, 3 / 8, 1 / 2, 1, 1.25, 1.5, 2, 2.5, 3])
_LEAST_MI = np.array([0, 1 / 8, 1 / 4, 3 / 8, 1 / 2, 1.1, 1.25, 1.6, 2.1, 2.6])
_DECODED_TO_MI, _ROUNDED_DOWN_BY = 0.011, 1.2


def unrounded_km(written_km: Floats, decoded_km: Floats) -> tuple[Floats, Flags]:
    """The decoded visibility where it is finer, or else the bottom of the written step, and which are only a bound.

    The lowest step has no bottom. A report in metres is on no step, and stays as it is.
    """
    miles = (written_km / KM_PER_MILE).round(6)
    step = np.minimum(_STEPS_MI.searchsorted(miles), len(_STEPS_MI) - 1)
    least_mi = np.select([miles == _STEPS_MI[step], miles % 1 == 0], [_LEAST_MI[step], miles - 0.5], miles)
    is_finer = (np.abs(decoded_km / KM_PER_MILE - miles) > _DECODED_TO_MI) & (
        decoded_km < _ROUNDED_DOWN_BY * written_km
    )
    is_finer &= least_mi != miles
    is_bound = (least_mi == 0) & ~is_finer
    return np.select([is_finer, is_bound], [decoded_km, written_km], least_mi * KM_PER_MILE), is_bound
