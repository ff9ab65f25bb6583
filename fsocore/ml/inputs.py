"""The rows that a model reads: their features and regimes, their scaling, and their split into training and test."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fsocore.core.arrays import Floats, Numbers
from fsocore.core.quantities import SEASON, WEATHER
from fsocore.physics.attenuation import losses
from fsocore.physics.conditions import Conditions, Resolved
from fsocore.physics.particles import snow_is_wet
from fsocore.physics.visibility import resolve

Rows: TypeAlias = NDArray[np.intp]

FEATURES = (*WEATHER, *(f"season_{season}" for season in SEASON.options), "wavelength_nm")

# Stand-ins for inputs that were not stated. None of them changes the physics.
_TYPICAL = {"humidity_pct": 50.0, "wind_m_s": 3.0, "pressure_hpa": 1013.0, "month": 6.0}
_WET_SNOW_C, _DRY_SNOW_C = 15.0, -5.0

REGIMES = ("clear", "dust", "fog", "rain", "snow")
CLEAR_FROM_KM = 10.0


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


def regime_by_loss(resolved: Resolved, wavelength_nm: Numbers) -> NDArray[np.int8]:
    """For rows without a label: whatever takes the most light. Haze counts as fog under 10 km, else as clear."""
    terms = losses(resolved, wavelength_nm)
    haze, is_clear = terms.fog_db_km + 1e-12, resolved.visibility_km >= CLEAR_FROM_KM
    in_order = [haze * is_clear, terms.dust_db_km, haze * ~is_clear, terms.rain_db_km, terms.snow_db_km]
    return np.asarray(np.argmax(in_order, axis=0), np.int8)


@dataclass(frozen=True)
class Scaling:
    """A missing value becomes `fill`; then each column is shifted and divided."""

    fill: Floats
    shift: Floats
    scale: Floats

    @classmethod
    def standard(cls, values: Floats, untouched: ArrayLike = False) -> Self:
        fill, filled = _filled(values)
        spread = np.where(np.ptp(filled, axis=0) > 0, filled.std(axis=0), 1.0)
        return cls(fill, np.where(untouched, 0.0, filled.mean(axis=0)), np.where(untouched, 1.0, spread))

    @classmethod
    def min_max(cls, values: Floats) -> Self:
        fill, filled = _filled(values)
        span = np.ptp(filled, axis=0)
        return cls(fill, filled.min(axis=0), np.where(span > 0, span, 1.0))

    def filled(self, values: Floats) -> Floats:
        return np.where(np.isnan(values), self.fill, values)

    def apply(self, values: Floats) -> Floats:
        return (self.filled(values) - self.shift) / self.scale

    def undo(self, scaled: Floats) -> Floats:
        return scaled * self.scale + self.shift


def _filled(values: Floats) -> tuple[Floats, Floats]:
    is_missing = np.isnan(values)
    fill = np.asarray(np.nanmedian(np.where(is_missing.all(axis=0), 0.0, values), axis=0))
    return fill, np.where(is_missing, fill, values)


class Split(NamedTuple):
    """Row numbers, each in rising order."""

    train: Rows
    test: Rows


def hold_out(inputs: Inputs, fraction: float, seed: int) -> Split:
    if inputs.times is not None:
        cut = _cut(inputs, len(inputs) - round(fraction * len(inputs)))
        return Split(np.arange(cut), np.arange(cut, len(inputs)))
    strata, shuffled = _strata(inputs), _shuffled_by_stratum(inputs, seed)
    sizes = np.bincount(strata)
    # Each stratum's share, rounded so that the total is exact.
    wanted = np.floor(sizes * fraction).astype(int)
    wanted[np.argsort(wanted - sizes * fraction, kind="stable")[: round(fraction * len(inputs)) - wanted.sum()]] += 1
    place_in_stratum = np.arange(len(inputs)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    is_test = place_in_stratum < np.repeat(wanted, sizes)
    return Split(np.sort(shuffled[~is_test]), np.sort(shuffled[is_test]))


def folds(inputs: Inputs, count: int, seed: int) -> list[Split]:
    """A series is cut in `count` + 1 parts, and each part but the first is predicted from those before it."""
    if inputs.times is not None:
        cuts = [_cut(inputs, len(inputs) * part // (count + 1)) for part in range(1, count + 1)]
        ends = [*cuts[1:], len(inputs)]
        parts = [Split(np.arange(cut), np.arange(cut, end)) for cut, end in zip(cuts, ends, strict=False)]
        return [part for part in parts if len(part.train) and len(part.test)]
    fold_of = np.empty(len(inputs), int)
    fold_of[_shuffled_by_stratum(inputs, seed)] = np.arange(len(inputs)) % max(count, 1)
    return [Split(np.flatnonzero(fold_of != fold), np.flatnonzero(fold_of == fold)) for fold in range(count)]


def thinned(row_count: int, most: int, seed: int = 0) -> Rows:
    """All rows, or `most` of them at random, in order."""
    if row_count <= most:
        return np.arange(row_count)
    return np.sort(np.random.default_rng(seed).choice(row_count, most, replace=False))


def _cut(inputs: Inputs, row: int) -> int:
    """Rows of the same moment stay on one side."""
    assert inputs.times is not None
    return int(np.searchsorted(inputs.times, inputs.times[min(row, len(inputs) - 1)]))


def _strata(inputs: Inputs) -> Rows:
    return np.zeros(len(inputs), np.intp) if inputs.strata is None else inputs.strata.astype(np.intp)


def _shuffled_by_stratum(inputs: Inputs, seed: int) -> Rows:
    shuffled = np.random.default_rng(seed).permutation(len(inputs))
    return shuffled[np.argsort(_strata(inputs)[shuffled], kind="stable")]
