"""The paper's pseudo-sequences: ten rows of one regime, in time order, predict the eleventh."""

from dataclasses import dataclass

import numpy as np

from fsocore.learn.fitted import Network
from fsocore.learn.inputs import Inputs, Rows
from fsocore.learn.scaling import Scaling
from fsocore.physics.arrays import Floats

WINDOW = 10
_PAPER_COLUMNS = ("temperature_c", "humidity_pct", "visibility_km", "dust_mg_m3", "rain_mm_h")
_CHUNK_ROWS = 16_384


@dataclass(frozen=True)
class NextRow:
    """Predicts each row from the ten before it, and never sees the row itself."""

    scaling: Scaling
    core: Network
    target: Scaling

    def predict(self, inputs: Inputs) -> Floats:
        predicted = np.full(len(inputs), np.nan)
        before, following = windows(inputs)
        scaled = sequence_columns(inputs, self.scaling)
        for start in range(0, len(following), _CHUNK_ROWS):
            part = slice(start, start + _CHUNK_ROWS)
            predicted[following[part]] = self.target.undo(self.core.predict(scaled[before[part]]))
        return predicted


def sequence_columns(inputs: Inputs, scaling: Scaling) -> Floats:
    """The paper's five features if the data have them, otherwise all."""
    names = _PAPER_COLUMNS if set(_PAPER_COLUMNS) <= set(inputs.names) else inputs.names
    return scaling.apply(inputs.values)[:, [inputs.names.index(name) for name in names]]


def windows(inputs: Inputs) -> tuple[Rows, Rows]:
    """The rows of each window, and the row that follows it. A measured series keeps its true order."""
    groups = inputs.strata if inputs.strata is not None and inputs.times is None else np.zeros(len(inputs), np.int8)
    order = np.argsort(groups, kind="stable")
    if len(order) <= WINDOW:
        return np.zeros((0, WINDOW), np.intp), np.zeros(0, np.intp)
    spans = np.lib.stride_tricks.sliding_window_view(order, WINDOW + 1)
    spans = spans[groups[spans[:, 0]] == groups[spans[:, -1]]]
    spans = spans[np.argsort(spans[:, -1])]
    return spans[:, :-1], spans[:, -1]
