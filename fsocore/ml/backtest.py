"""The one backtest of a forecast: split by time, and scored against a naive forecast of the same times."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from fsocore.core.arrays import Flags, Floats
from fsocore.ml.inputs import Rows
from fsocore.ml.scores import paired_p_value, rmse

TRAIN_SHARE = 0.8
NAIVE = "persistence"
# A smaller error than this share of the values is only rounding, and nothing can have skill against it.
_ROUNDING = 1e-10


class ForecastSteps(NamedTuple):
    """The steps of a regular clock at which forecasts are issued. Each has a reading, as has the step `lead` later."""

    train: Rows
    test: Rows
    lead: int

    @classmethod
    def of(cls, has_reading: Flags, lead: int, test_from: int) -> Self:
        """No training forecast falls due in the test period."""
        issued = np.flatnonzero(has_reading[:-lead] & has_reading[lead:])
        return cls(issued[issued + lead < test_from], issued[issued >= test_from], lead)


@dataclass(frozen=True)
class Backtest:
    """What came about, and what each model and baseline had forecast for it."""

    actual: Floats
    forecasts: Mapping[str, Floats]

    def take(self, rows: Flags) -> Self:
        return type(self)(self.actual[rows], {name: own[rows] for name, own in self.forecasts.items()})

    def squared_errors(self, name: str) -> Floats:
        return (self.forecasts[name] - self.actual) ** 2

    def rmse(self, name: str) -> float:
        return rmse(self.actual, self.forecasts[name])

    def skill(self, name: str, baseline: str = NAIVE) -> float | None:
        return self.skill_of(self.rmse(name), self.rmse(baseline))

    def skill_of(self, error: float, baseline_error: float) -> float | None:
        """1 - RMSE / the baseline's RMSE. None if the baseline makes no error."""
        return 1 - error / baseline_error if baseline_error > _ROUNDING * np.abs(self.actual).max() else None

    def p_value(self, name: str, other: str, blocks: int) -> float:
        """Two-sided, that both lose equally, with whole blocks of time swapped."""
        return paired_p_value(self.squared_errors(name), self.squared_errors(other), blocks, 0)

    def coverage_pct(self, low: str, high: str) -> float:
        return 100 * float(((self.forecasts[low] <= self.actual) & (self.actual <= self.forecasts[high])).mean())
