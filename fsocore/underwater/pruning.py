"""Training the paper's networks, with gradual magnitude pruning (Zhu and Gupta 2017)."""

import math
from typing import Any, Literal, NamedTuple

import keras
import numpy as np

from fsocore.learn.network_training import Examples, Recipe, train_network
from fsocore.learn.scaling import Scaling
from fsocore.physics.arrays import Floats
from fsocore.underwater.surrogate import SHAPE, Perceptron

_WIDTHS = {"deep": SHAPE[1:], "one_layer": (100, 1)}
_RECIPE = Recipe(batch_rows=64, stops_early=False, uses_xla=True)
_LEARNING_RATE = 5e-3


class Schedule(NamedTuple):
    epochs: int = 2000
    first: int = 600
    last: int = 1500
    every: int = 100

    def sparsity(self, epoch: int, final: float) -> float:
        stepped = (epoch - self.first) // self.every * self.every
        return final * (1 - (1 - min(max(stepped / (self.last - self.first), 0), 1)) ** 3)


class Trained(NamedTuple):
    """`scaled` are the weights for the standardised target. `losses` are each epoch's training MSE in log10 power."""

    network: Perceptron
    scaled: list[Floats]
    losses: list[float]


class MaskedDense(keras.layers.Dense):  # type: ignore[misc]
    """A pruned weight is multiplied by zero, so it neither acts nor learns."""

    def build(self, input_shape: Any) -> None:
        super().build(input_shape)
        self.mask = self.add_weight(self.kernel.shape, "ones", trainable=False)

    def call(self, inputs: Any) -> Any:
        return self.activation(keras.ops.matmul(inputs, self.kernel * self.mask) + self.bias)


def _build(name: str, shape: tuple[int, ...]) -> keras.Model:
    hidden = [MaskedDense(units, "relu") for units in _WIDTHS[name][:-1]]
    return keras.Sequential([keras.Input(shape), *hidden, MaskedDense(1)])


def train_pruned(
    training: Examples,
    seed: int,
    schedule: Schedule,
    sparsity: float = 0.0,
    start: Trained | None = None,
    layers: Literal["hidden", "all"] = "hidden",
    shape: Literal["deep", "one_layer"] = "deep",
) -> Trained:
    """`hidden` spares the weights that touch the input or the output."""
    target = Scaling.standard(training.targets[:, None])
    scale, shift, losses = float(target.scale[0]), float(target.shift[0]), []

    def before_epoch(epoch: int, network: keras.Model) -> None:
        if epoch == 0 and start:
            for variable, value in zip(network.trainable_variables, start.scaled, strict=True):
                variable.assign(value)
        network.optimizer.learning_rate = _LEARNING_RATE * math.cos(epoch / schedule.epochs * math.pi / 2) ** 2
        if (now := schedule.sparsity(epoch, sparsity)) > schedule.sparsity(epoch - 1, sparsity):
            for layer in network.layers if layers == "all" else network.layers[1:-1]:
                size = np.abs(layer.kernel.numpy()) * layer.mask.numpy()
                rank = np.argsort(np.argsort(size, axis=None, kind="stable")).reshape(size.shape)
                layer.mask.assign((rank >= round(now * size.size)).astype(np.float32))

    def on_epoch(loss: float, _: float) -> None:
        losses.append(loss * scale**2)

    scaled = Examples(training.rows, target.apply(training.targets))
    unused = Examples(scaled.rows[:1], scaled.targets[:1])
    network = train_network(_build, shape, scaled, unused, schedule.epochs, seed, on_epoch, _RECIPE, before_epoch)
    weights = [
        own for layer in network.layers for own in (layer.kernel.numpy() * layer.mask.numpy(), layer.bias.numpy())
    ]
    return Trained(Perceptron([*weights[:-2], weights[-2] * scale, weights[-1] * scale + shift]), weights, losses)
