"""Scalers, fitted on the rows they are given and on no others."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from fsocore.physics.arrays import Floats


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
