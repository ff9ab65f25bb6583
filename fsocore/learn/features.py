"""The paper's ten features as the columns of a matrix, with the season one-hot."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from fsocore.physics.arrays import Numbers
from fsocore.physics.conditions import Resolved
from fsocore.physics.precipitation import snow_is_wet
from fsocore.quantities import SEASON, WEATHER

FEATURES = (*WEATHER, *(f"season_{season}" for season in SEASON.options), "wavelength_nm")

# Stand-ins for inputs that were not stated. None of them changes the physics.
_TYPICAL = {"humidity_pct": 50.0, "wind_m_s": 3.0, "pressure_hpa": 1013.0, "month": 6.0}
_WET_SNOW_C, _DRY_SNOW_C = 15.0, -5.0


def northern_season(month: NDArray[Any]) -> NDArray[Any]:
    """The index into `SEASON.options`."""
    return np.asarray((month - 3) % 12 // 3)


def feature_matrix(resolved: Resolved, wavelength_nm: Numbers) -> NDArray[np.float32]:
    columns = {name: getattr(resolved, name) for name in WEATHER}
    wet = snow_is_wet(resolved.snow_mm_h, resolved.temperature_c, wavelength_nm)
    for name, stand_in in (_TYPICAL | {"temperature_c": np.where(wet, _WET_SNOW_C, _DRY_SNOW_C)}).items():
        columns[name] = np.where(np.isnan(columns[name]), stand_in, columns[name])
    season = np.where(np.isnan(resolved.season), northern_season(columns["month"]), resolved.season)
    one_hot = [season == index for index in range(len(SEASON.options))]

    matrix = np.empty((len(resolved), len(FEATURES)), np.float32)
    for index, column in enumerate([*columns.values(), *one_hot, wavelength_nm]):
        matrix[:, index] = column
    return matrix
