"""The rows that a model reads."""

from dataclasses import dataclass, replace
from typing import Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from fsocore.physics.arrays import Floats, Numbers
from fsocore.physics.causes import resolve
from fsocore.physics.conditions import Conditions, Resolved
from fsocore.quantities import WEATHER

Rows: TypeAlias = NDArray[np.intp]


@dataclass(frozen=True)
class Inputs:
    """`values` has a column for each of `names`, with NaN where a value is missing.

    `times` is set for a measured series, whose rows are in time order. `strata` sorts rows for splits
    and pseudo-sequences; no model reads it as a value.
    """

    names: tuple[str, ...]
    values: Floats
    wavelength_nm: float
    times: NDArray[np.datetime64] | None = None
    strata: NDArray[np.int8] | None = None

    def __len__(self) -> int:
        return len(self.values)

    def take(self, rows: Rows) -> Self:
        times = None if self.times is None else self.times[rows]
        strata = None if self.strata is None else self.strata[rows]
        return replace(self, values=self.values[rows], times=times, strata=strata)

    def column(self, name: str) -> Floats:
        return self.values[:, self.names.index(name)]

    def weather(self) -> tuple[Resolved, Numbers]:
        """The resolved weather and the wavelength, for inputs that hold a visibility."""
        wavelength_nm = self.column("wavelength_nm") if "wavelength_nm" in self.names else self.wavelength_nm
        reported = Conditions.of(0, **{name: self.column(name) for name in WEATHER if name in self.names})
        return resolve(reported, wavelength_nm), wavelength_nm
