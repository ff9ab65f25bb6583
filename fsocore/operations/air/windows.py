"""What an LSTM is given, and the space of its settings."""

from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from fsocore.core.arrays import Floats
from fsocore.ml.inputs import Scaling
from fsocore.operations.air.hourly import Hourly
from fsocore.operations.air.separation import Separation
from fsocore.operations.air.sources import mixture_of

WINDOW_H = 24
_HELD_SHARE, _MOST_INPUTS = 0.2, 15
_UNITS = (16, 32, 48, 64)


class Shape(NamedTuple):
    """The defaults are those of the untuned network."""

    layers: int = 1
    units: int = 32
    learning_rate: float = 1e-3
    batch_rows: int = 64
    dropout: float = 0.2

    @classmethod
    def at(cls, place: Floats) -> Self:
        """From the unit cube. Rounded, so that a swarm that has closed in does not train the same network again."""
        layers, units, rate, batch, dropout = np.minimum(place, 1 - 1e-9).tolist()
        return cls(
            1 + int(3 * layers),
            _UNITS[int(len(_UNITS) * units)],
            float(f"{10 ** (-3.5 + round(2 * rate, 1)):.2g}"),
            32 << int(4 * batch),
            round(10 * dropout) / 20,
        )


class Windows(NamedTuple):
    """`change` is the target's, over the horizon, divided by `scale`. The `held` hours follow the `fitted` ones."""

    columns: Floats
    change: Floats
    scale: float
    fitted: np.ndarray
    held: np.ndarray

    def before(self, hours: np.ndarray) -> Floats:
        return np.asarray(self.columns[np.maximum(hours[:, None] + np.arange(1 - WINDOW_H, 1), 0)])


class Candidate(NamedTuple):
    windows: Windows
    shape: Shape
    epochs: int
    seed: int
    asked: np.ndarray


def windows_of(hourly: Hourly, horizon_h: int, separated: bool, most_rows: int) -> Windows:
    """With separation, the sources stand in for the columns that they were found in, but for the target."""
    others = hourly.filled[hourly.inputs[:_MOST_INPUTS]]
    if separated:
        mixed, _, rows = mixture_of(hourly)
        sources = Separation.by_pca(rows).by_fast_ica(rows).sources(hourly.filled[mixed].to_numpy())
        others = pd.concat([pd.DataFrame(sources, others.index), others.drop(columns=mixed, errors="ignore")], axis=1)
    level, due = hourly.filled[hourly.target].to_numpy(), hourly.times + pd.Timedelta(hours=horizon_h)
    values, angles = np.column_stack([level, others]), np.outer(due.hour, [np.pi / 12, np.pi / 6])
    scaled = Scaling.standard(values[: hourly.cut]).apply(values)
    columns = np.column_stack([scaled, np.sin(angles), np.cos(angles), due.day_of_week == 5, due.day_of_week == 6])

    hours, change = hourly.forecast_hours(horizon_h).train, np.zeros(len(hourly))
    change[hours] = level[hours + horizon_h] - level[hours]
    held = hours[-min(round(_HELD_SHARE * len(hours)), most_rows // 2) :]
    fitted, scale = hours[hours + horizon_h < held[0]][-most_rows:], float(change[hours].std()) or 1.0
    return Windows(columns.astype(np.float32), change / scale, scale, fitted, held)
