"""Fitted models, as plain arrays that predict without the library that fitted them.

Class and field names are the stored format: see `model_files.py`.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from fsocore.learn.inputs import Inputs
from fsocore.learn.scaling import Scaling
from fsocore.learn.trees import TreeArrays, Trees
from fsocore.physics.arrays import Floats

_CHUNK_ROWS = 2048


class Model(Protocol):
    def predict(self, inputs: Inputs) -> Floats:
        """NaN for a row that the model cannot predict."""


class Core(Protocol):
    def predict(self, scaled: Floats) -> Floats: ...


@dataclass(frozen=True)
class Scaled:
    """A core between a scaler for the inputs and one for the target."""

    scaling: Scaling
    core: Core
    target: Scaling

    def predict(self, inputs: Inputs) -> Floats:
        return self.target.undo(self.core.predict(self.scaling.apply(inputs.values)))


@dataclass(frozen=True)
class TreeEnsemble:
    """`importance` is each column's share of the fall in impurity, which for a booster is its gain."""

    feature: NDArray[np.signedinteger[Any]]
    value: NDArray[np.float32]
    roots: NDArray[np.int64]
    importance: Floats

    @property
    def arrays(self) -> TreeArrays:
        return TreeArrays(self.feature, self.value, self.roots)

    @cached_property
    def _trees(self) -> Trees:
        return Trees(self.arrays, len(self.importance))

    def predict(self, scaled: Floats) -> Floats:
        return self._trees.mean_and_spread(scaled.astype(np.float32))[0]


@dataclass(frozen=True)
class Linear:
    weights: Floats
    intercept: float

    def predict(self, scaled: Floats) -> Floats:
        return scaled @ self.weights + self.intercept


@dataclass(frozen=True)
class SupportVectors:
    vectors: Floats
    weights: Floats
    intercept: float
    gamma: float

    def predict(self, scaled: Floats) -> Floats:
        lengths = np.sum(self.vectors**2, axis=1)
        parts = [
            np.exp(-self.gamma * (np.sum(rows**2, axis=1)[:, None] + lengths - 2 * rows @ self.vectors.T))
            @ self.weights
            for rows in chunks(scaled)
        ]
        return np.asarray(np.concatenate(parts) + self.intercept)


@dataclass(frozen=True)
class Neighbours:
    """Weighted by inverse distance."""

    rows: Floats
    targets: Floats
    count: int

    @cached_property
    def _index(self) -> Any:
        from sklearn.neighbors import KNeighborsRegressor

        count = min(self.count, len(self.rows))
        return KNeighborsRegressor(count, weights="distance").fit(self.rows, self.targets)

    def predict(self, scaled: Floats) -> Floats:
        return np.asarray(self._index.predict(scaled) if len(scaled) else [])


@dataclass(frozen=True)
class Network:
    keras_model: Any

    def predict(self, scaled: Floats) -> Floats:
        import keras

        parts = [self.keras_model(rows.astype(np.float32), training=False) for rows in chunks(scaled) if len(rows)]
        return np.concatenate([[], *(keras.ops.convert_to_numpy(part)[:, 0] for part in parts)])


@dataclass(frozen=True)
class Constant:
    value: float

    def predict(self, inputs: Inputs) -> Floats:
        return np.full(len(inputs), self.value)


def chunks(rows: Floats) -> list[Floats]:
    return np.split(rows, range(_CHUNK_ROWS, len(rows), _CHUNK_ROWS))
