"""Weather as equal-length arrays: as it was reported, and as the models take it."""

from collections.abc import Iterator
from dataclasses import dataclass, fields
from enum import IntFlag
from typing import Any, NamedTuple, Protocol, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fsocore.core.arrays import Flags, Floats, Numbers
from fsocore.core.notes import Note

Causes: TypeAlias = NDArray[np.uint16]
_NOT_FLOATS: dict[str, Any] = {"causes": np.uint16, "is_upper_bound": bool, "convention": np.uint8, "is_day": bool}


class Cause(IntFlag):
    """What is reported to limit the visibility. Several can hold at once. The numbers are stored in sites."""

    UNKNOWN = 0
    FOG = 1  # or mist
    DUST = 2
    SNOW = 4
    LIGHT_RAIN = 8
    MODERATE_RAIN = 16
    HEAVY_RAIN = 32
    RAIN = 64  # of no stated intensity
    LIGHT_DRIZZLE = 128
    MODERATE_DRIZZLE = 256
    HEAVY_DRIZZLE = 512
    UNDER_1_KM = 1024  # beside FOG, for a code that is only given below that visibility


ANY_DRIZZLE = Cause.LIGHT_DRIZZLE | Cause.MODERATE_DRIZZLE | Cause.HEAVY_DRIZZLE
ANY_RAIN = Cause.LIGHT_RAIN | Cause.MODERATE_RAIN | Cause.HEAVY_RAIN | Cause.RAIN | ANY_DRIZZLE
THICK_FOG = Cause.FOG | Cause.UNDER_1_KM
CAUSE_OF_WORD = {
    "unknown": Cause.UNKNOWN,
    "haze": Cause.UNKNOWN,
    "fog": Cause.FOG,
    "dust": Cause.DUST,
    "rain": Cause.RAIN,
    "snow": Cause.SNOW,
}


def not_stated(count: int) -> Floats:
    """A column of NaN that takes no memory, and cannot be written to."""
    return np.broadcast_to(np.nan, count)


def is_not_stated(values: np.ndarray) -> bool:
    """Whether `not_stated` made it."""
    return values.strides == (0,) and not values.flags.writeable


def take(values: np.ndarray, rows: Flags | NDArray[np.intp] | slice) -> np.ndarray:
    """A column that takes no memory stays so."""
    if isinstance(rows, slice) or not is_not_stated(values):
        return values[rows]
    return not_stated(int(np.count_nonzero(rows)) if rows.dtype == bool else len(rows))


@dataclass(frozen=True)
class WeatherArrays:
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
    causes: Causes

    @classmethod
    def of(cls, causes: ArrayLike = 0, **columns: ArrayLike | None) -> Self:
        """Broadcast numbers and arrays to one length. What is left out is not stated."""
        stated = {name: value for name, value in columns.items() if value is not None} | {"causes": causes}
        values = {field.name: 0 if field.name in _NOT_FLOATS else np.nan for field in fields(cls)} | stated
        shape = np.broadcast_shapes((1,), *map(np.shape, stated.values()))
        return cls(**{name: np.full(shape, value, _NOT_FLOATS.get(name, float)) for name, value in values.items()})

    @classmethod
    def holding(cls, **columns: Any) -> Self:
        """As `of`, for a long table: its columns of numbers are not copied, and those left out take no memory."""
        count = len(columns["visibility_km"])
        flags = {name: np.full(count, columns.get(name, 0), kind) for name, kind in _NOT_FLOATS.items()}
        return cls(**{own.name: flags.get(own.name, columns.get(own.name, not_stated(count))) for own in fields(cls)})

    def __len__(self) -> int:
        return len(self.visibility_km)

    def take(self, rows: Flags | NDArray[np.intp] | slice) -> Self:
        return type(self)(**{name: take(values, rows) for name, values in vars(self).items()})

    def has(self, cause: Cause) -> Flags:
        return np.asarray(self.causes & int(cause) != 0)


@dataclass(frozen=True)
class Conditions(WeatherArrays):
    """As reported. `convention` indexes `visibility.CONVENTIONS`, and `is_day` is set where the sun is known to be up.

    `surface_km` is the visibility at the ground, where a report gives that beside a tower's. `ceiling_m` is the
    cloud's base above the station, and is infinite under a sky that is reported to have no ceiling.
    """

    is_upper_bound: Flags
    convention: NDArray[np.uint8]
    is_day: Flags
    surface_km: Floats
    ceiling_m: Floats


@dataclass(frozen=True)
class Resolved(WeatherArrays):
    """As the beam meets it: visibility at 2% contrast, and every amount a number. `causes.resolve` makes it.

    `most_rain_mm_h` is the top of the reported class of rain, or else the rain itself.
    """

    most_rain_mm_h: Floats

    @property
    def is_snow_alone(self) -> Flags:
        """Snow with no fog or mist named, so that all of the lost visibility is put down to snow."""
        return np.asarray((self.has(Cause.SNOW) | (self.snow_mm_h > 0)) & ~self.has(Cause.FOG))


class Prediction(NamedTuple):
    """With its 90% interval."""

    db_km: Floats
    low_db_km: Floats
    high_db_km: Floats


class Learned(Protocol):
    @property
    def decides(self) -> bool:
        """Whether it may take a link down. If not, it is only shown."""

    @property
    def offset_db(self) -> float:
        """How much weaker than its budget the link was in clear air, where the model learned from one."""

    def predict(self, resolved: Resolved, wavelength_nm: Numbers) -> Prediction: ...

    def notes(self, resolved: Resolved, wavelength_nm: Numbers) -> Iterator[tuple[Flags, Note]]:
        """Each with the rows that it applies to."""
