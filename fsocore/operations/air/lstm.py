"""One LSTM, trained and asked. This runs in worker processes, which alone load TensorFlow."""

from random import Random
from typing import Any

import keras
import numpy as np
from keras.initializers import GlorotUniform, Orthogonal

from fsocore.core.arrays import Floats
from fsocore.ml.networks import Examples, Recipe, train_network
from fsocore.operations.air.windows import Candidate, Shape


class AdjustableDropout(keras.layers.Layer):  # type: ignore[misc]
    """Its rate is a weight, so that one traced network serves every rate that a search tries."""

    def __init__(self, seed: int) -> None:
        super().__init__()
        self.rate, self.seeds = self.add_weight((), "zeros", trainable=False), keras.random.SeedGenerator(seed)

    def call(self, inputs: Any, training: bool = False) -> Any:
        if not training:
            return inputs
        is_kept = keras.random.uniform(keras.ops.shape(inputs), seed=self.seeds) >= self.rate
        return keras.ops.where(is_kept, inputs / (1 - self.rate), 0.0)


def _build(name: str, shape: tuple[int, ...], seed: int) -> keras.Model:
    layers, units = map(int, name.split("x"))
    draw = Random(seed).getrandbits
    stack = [keras.Input(shape)]
    for at in range(layers):
        first = {"kernel_initializer": GlorotUniform(draw(30)), "recurrent_initializer": Orthogonal(seed=draw(30))}
        stack += [keras.layers.LSTM(units, return_sequences=at < layers - 1, **first), AdjustableDropout(draw(30))]
    return keras.Sequential([*stack, keras.layers.Dense(1, kernel_initializer=GlorotUniform(draw(30)))])


def train_candidate(candidate: Candidate) -> tuple[float, Floats]:
    """Its best epoch's validation RMSE, and its forecasts of the asked hours, both as standardised changes."""
    windows, shape, losses = candidate.windows, candidate.shape, []
    training, validation = (
        Examples(windows.before(own), windows.change[own]) for own in (windows.fitted, windows.held)
    )
    try:
        network = train_network(
            _build,
            f"{shape.layers}x{shape.units}",
            training,
            validation,
            candidate.epochs,
            candidate.seed,
            lambda _, held_loss: losses.append(held_loss),
            Recipe(batch_rows=shape.batch_rows, is_searched=True),
            lambda epoch, worker: None if epoch else _adjust(worker, shape),
        )
    except FloatingPointError:
        return np.inf, np.full(len(candidate.asked), np.nan)
    changes = network.predict(windows.before(candidate.asked), 2048, verbose=0)[:, 0] if len(candidate.asked) else []
    return float(np.sqrt(min(losses))), np.asarray(changes, float)


def _adjust(network: keras.Model, shape: Shape) -> None:
    network.optimizer.learning_rate = shape.learning_rate
    for layer in network.layers[1:-1:2]:
        layer.rate.assign(shape.dropout)
