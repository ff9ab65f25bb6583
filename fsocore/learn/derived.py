"""Columns derived from the measured ones: differences, time of day and trailing statistics."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from fsocore.learn.features import FEATURES
from fsocore.learn.inputs import Inputs, Rows
from fsocore.learn.scaling import Scaling
from fsocore.physics.arrays import Floats

_MEAN_HOURS = (0.3, 1, 3, 12)
_ANOMALY_HOURS = (1, 6, 24)
_MOST_PAIRS = 10
_SLOW_SHARE = 0.75


@dataclass(frozen=True)
class Derivation:
    """Which measured `columns` to keep, and which `pairs` of them to subtract."""

    columns: Rows
    pairs: Rows
    uses_history: bool

    def derive(self, inputs: Inputs) -> tuple[Floats, list[str]]:
        """The matrix, and for each of its columns the name of the input that it came from."""
        names, columns = zip(*self._columns(inputs), strict=True)
        return np.column_stack(columns), list(names)

    def _columns(self, inputs: Inputs) -> Iterator[tuple[str, Floats]]:
        sources = [(inputs.names[index], inputs.values[:, index]) for index in self.columns]
        for first, second in self.pairs:
            name = f"{inputs.names[first]} − {inputs.names[second]}"
            difference = inputs.values[:, first] - inputs.values[:, second]
            sources += [(name, difference), (name, np.abs(difference))]
        yield from sources
        if self.uses_history:
            assert inputs.times is not None
            hours = (inputs.times - inputs.times.astype("datetime64[D]")) / np.timedelta64(1, "h")
            for clock in (hours, np.sin(hours * np.pi / 12), np.cos(hours * np.pi / 12)):
                yield "time_of_day", clock
            for name, values in sources:
                yield from ((name, statistic) for statistic in _trailing(values, inputs))


def _trailing(values: Floats, inputs: Inputs) -> Iterator[Floats]:
    """Windows end at their own row and are measured in time, so none looks ahead or reaches over a long gap."""
    import pandas as pd

    series = pd.Series(values, pd.DatetimeIndex(inputs.times))  # type: ignore[arg-type]
    windows = {hours: series.rolling(pd.Timedelta(hours=hours)) for hours in {*_MEAN_HOURS, *_ANOMALY_HOURS}}
    means = {hours: window.mean().to_numpy() for hours, window in windows.items()}
    yield from (means[hours] for hours in _MEAN_HOURS)
    yield from (values - means[hours] for hours in _ANOMALY_HOURS)
    yield windows[1].std(ddof=0).to_numpy()


def alike_pairs(inputs: Inputs) -> list[tuple[int, int]]:
    """Columns of similar level and spread, such as two thermometers: trees cannot form their difference."""
    filled = Scaling.standard(inputs.values).filled(inputs.values)
    mean, spread = filled.mean(axis=0), filled.std(axis=0)
    varied = [index for index, column in enumerate(filled[:: 1 + len(filled) // 5000].T) if len(np.unique(column)) > 12]
    distance = {
        (a, b): abs(mean[a] - mean[b]) / (spread[a] + spread[b]) + abs(np.log(spread[a] / spread[b]))
        for a, b in combinations(varied, 2)
        # No two of our own features share a meaning and a unit.
        if inputs.names[a] not in FEATURES or inputs.names[b] not in FEATURES
    }
    return [pair for pair in sorted(distance, key=distance.__getitem__) if distance[pair] < 3][:_MOST_PAIRS]


def drifts_slowly(values: Floats, inputs: Inputs) -> bool:
    """Whether most of a column's variation lies between days, not within them."""
    import pandas as pd

    assert inputs.times is not None
    series = pd.Series(values)
    daily_means = series.groupby(inputs.times.astype("datetime64[D]")).transform("mean")
    return bool(daily_means.var() > _SLOW_SHARE * series.var())
