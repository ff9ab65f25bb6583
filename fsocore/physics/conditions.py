"""Weather as equal-length arrays, which every model takes."""

from dataclasses import dataclass, fields
from enum import IntFlag
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fsocore.physics.arrays import Flags, Floats


class Cause(IntFlag):
    """What is reported to limit the visibility. Several can hold at once."""

    UNKNOWN = 0
    FOG = 1
    DUST = 2
    SNOW = 4
    LIGHT_RAIN = 8
    MODERATE_RAIN = 16
    HEAVY_RAIN = 32
    RAIN = 64  # of no stated intensity


ANY_RAIN = Cause.LIGHT_RAIN | Cause.MODERATE_RAIN | Cause.HEAVY_RAIN | Cause.RAIN
CAUSE_OF_WORD = {
    "unknown": Cause.UNKNOWN,
    "haze": Cause.UNKNOWN,
    "fog": Cause.FOG,
    "dust": Cause.DUST,
    "rain": Cause.RAIN,
    "snow": Cause.SNOW,
}


@dataclass(frozen=True)
class Conditions:
    """One element a row of weather. NaN means not stated; `season` indexes `quantities.SEASON`."""

    visibility_km: Floats
    rain_mm_h: Floats
    snow_mm_h: Floats
    dust_mg_m3: Floats
    temperature_c: Floats
    humidity_pct: Floats
    wind_m_s: Floats
    pressure_hpa: Floats
    month: Floats
    season: Floats
    causes: NDArray[np.uint8]

    @classmethod
    def of(cls, causes: ArrayLike = 0, **columns: ArrayLike | None) -> Self:
        """Broadcast numbers and arrays to one length. What is left out is not stated."""
        stated = {name: value for name, value in columns.items() if value is not None}
        values = {field.name: np.nan for field in fields(cls) if field.name != "causes"} | stated
        shape = np.broadcast_shapes((1,), np.shape(causes), *map(np.shape, stated.values()))
        return cls(
            causes=np.full(shape, causes, np.uint8),
            **{name: np.full(shape, value, np.float64) for name, value in values.items()},
        )

    def __len__(self) -> int:
        return len(self.visibility_km)

    def take(self, rows: Flags | NDArray[np.intp] | slice) -> Self:
        return type(self)(**{name: values[rows] for name, values in vars(self).items()})

    def has(self, cause: Cause) -> Flags:
        return np.asarray(self.causes & int(cause) != 0)
