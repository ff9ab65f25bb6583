"""The one Keras training loop, and the attenuation paper's six networks.

Where the paper's parameter counts disagree with its layers, the layers win.
"""

from collections.abc import Callable
from functools import lru_cache
from random import Random
from typing import Any, NamedTuple

import keras
import numpy as np
from keras import layers

from fsocore.core.arrays import Floats

BATCH_ROWS = 32
LEARNING_RATE = 1e-3

# From a name, the shape of one example and a seed.
Builder = Callable[[str, tuple[int, ...], int], keras.Model]

_DROPOUT = 0.2


class Examples(NamedTuple):
    rows: Floats
    targets: Floats


class Recipe(NamedTuple):
    loss: str = "mse"
    batch_rows: int = BATCH_ROWS
    stops_early: bool = True
    # For the tiniest networks. An epoch's last batch is then filled up from its first.
    uses_xla: bool = False
    # A search comes back to the same few shapes, so more of them stay traced.
    is_searched: bool = False


_USUAL = Recipe()


def callbacks() -> list[Any]:
    return [
        keras.callbacks.EarlyStopping(patience=20, restore_best_weights=True, mode="min"),
        keras.callbacks.ReduceLROnPlateau(factor=0.5, patience=10, mode="min"),
    ]


def train_network(
    build: Builder,
    name: str,
    training: Examples,
    validation: Examples,
    epochs: int,
    seed: int,
    on_epoch: Callable[[float, float], None],
    recipe: Recipe = _USUAL,
    before_epoch: Callable[[int, keras.Model], None] | None = None,
) -> keras.Model:
    """A new network with its best epoch's weights. `on_epoch` gets the training and the validation loss.

    `before_epoch` may set the weights or the learning rate.
    """
    shape = training.rows.shape[1:]
    worker, run_epoch = (_many if recipe.is_searched else _one)(
        build, name, shape, recipe.loss, recipe.batch_rows if recipe.uses_xla else None
    )
    network = build(name, shape, seed)
    _copy(network, worker)
    for variable in worker.optimizer.variables:
        variable.assign(keras.ops.zeros(variable.shape, variable.dtype))
    worker.optimizer.learning_rate, worker.stop_training = LEARNING_RATE, False

    rows, targets, *held = (array.astype(np.float32) for array in (*training, *validation))
    watchers = keras.callbacks.CallbackList(callbacks() if recipe.stops_early else [], model=worker)
    rng = np.random.default_rng(seed)
    watchers.on_train_begin()
    for epoch in range(epochs):
        if before_epoch:
            before_epoch(epoch, worker)
        order = rng.permutation(len(rows))
        loss, held_loss = map(float, run_epoch(rows[order], targets[order], *held, np.int32(recipe.batch_rows)))
        if not np.isfinite(loss + held_loss):
            raise FloatingPointError("the loss is no longer finite")
        on_epoch(loss, held_loss)
        watchers.on_epoch_end(epoch, {"loss": loss, "val_loss": held_loss})
        if worker.stop_training:
            break
    watchers.on_train_end()
    _copy(worker, network)
    return network


def device_of(network: keras.Model) -> str:
    place = str(network.weights[0].value.device).lower()
    return "CPU" if "cpu" in place else "GPU"


def _copy(source: keras.Model, target: keras.Model) -> None:
    """Weights, and the state of the dropout layers' random numbers."""
    for origin, copy in zip(source.layers, target.layers, strict=True):
        for value, variable in zip(origin.variables, copy.variables, strict=True):
            variable.assign(value)


def _compiled(
    build: Builder, name: str, shape: tuple[int, ...], loss: str, xla_batch_rows: int | None
) -> tuple[keras.Model, Callable[..., Any]]:
    """A network and its epoch, traced once for all folds."""
    worker = build(name, shape, 0)
    on_tensorflow = keras.backend.backend() == "tensorflow"
    worker.compile(keras.optimizers.Adam(LEARNING_RATE), loss, jit_compile=False if on_tensorflow else "auto")
    worker.optimizer.build(worker.trainable_variables)
    if on_tensorflow:
        return worker, _whole_epoch_graph(worker, shape, xla_batch_rows)

    def run_epoch(rows: Any, targets: Any, held_rows: Any, held_targets: Any, batch_rows: Any) -> tuple[float, float]:
        held = held_rows, held_targets
        fit = worker.fit(rows, targets, int(batch_rows), shuffle=False, validation_data=held, verbose=0)
        return fit.history["loss"][0], fit.history["val_loss"][0]

    return worker, run_epoch


_one, _many = lru_cache(maxsize=1)(_compiled), lru_cache(maxsize=12)(_compiled)


def _whole_epoch_graph(worker: keras.Model, shape: tuple[int, ...], xla_batch_rows: int | None) -> Callable[..., Any]:
    """For networks this small, `fit` spends most of an epoch between the batches.

    XLA is slower still on a CPU, unless a step is only microseconds of arithmetic.
    """
    import tensorflow as tf

    def run_epoch(rows: Any, targets: Any, held_rows: Any, held_targets: Any, batch_rows: Any) -> Any:
        def step(start: Any, _: Any) -> Any:
            if xla_batch_rows:
                chosen = (start + tf.range(xla_batch_rows)) % tf.shape(rows)[0]
                batch = tf.gather(rows, chosen), tf.gather(targets, chosen)
            else:
                batch = rows[start : start + batch_rows], targets[start : start + batch_rows]
            return start + batch_rows, worker.train_step(batch)["loss"]

        worker.reset_metrics()
        _, loss = tf.while_loop(lambda start, _: start < tf.shape(rows)[0], step, (0, 0.0), parallel_iterations=1)
        worker.reset_metrics()
        return loss, worker.test_step((held_rows, held_targets))["loss"]

    signature = [*[tf.TensorSpec((None, *shape)), tf.TensorSpec((None,))] * 2, tf.TensorSpec((), tf.int32)]
    compiled: Callable[..., Any] = tf.function(
        run_epoch, input_signature=signature, autograph=False, jit_compile=bool(xla_batch_rows)
    )
    return compiled


class SeededLayers:
    """Layers seeded by one fit's own generator. Keras would draw on Python's shared one, as any other thread may."""

    def __init__(self, seed: int) -> None:
        self._random = Random(seed)

    def seed(self) -> int:
        return self._random.randint(1, 10**9)

    def glorot(self) -> Any:
        return keras.initializers.GlorotUniform(self.seed())

    def dense(self, units: int, activation: str | None = "relu", **more: Any) -> layers.Layer:
        return layers.Dense(units, activation, kernel_initializer=self.glorot(), **more)

    def convolution(self, filters: int) -> layers.Layer:
        return layers.Conv1D(filters, 3, padding="same", activation="relu", kernel_initializer=self.glorot())

    def dropout(self) -> layers.Layer:
        return layers.Dropout(_DROPOUT, seed=self.seed())

    def lstm(self, units: int, **more: Any) -> layers.Layer:
        kernel, recurrent = self.glorot(), keras.initializers.Orthogonal(seed=self.seed())
        return layers.LSTM(units, kernel_initializer=kernel, recurrent_initializer=recurrent, seed=self.seed(), **more)

    def self_attention(self, tokens: Any) -> Any:
        layer = layers.MultiHeadAttention(4, 64, kernel_initializer=self.glorot())
        attended = layer(tokens, tokens)
        # Keras gives the one seed to all four projections, which would start queries, keys and values alike.
        width = tokens.shape[-1]
        for part in (layer.query_dense, layer.key_dense, layer.value_dense, layer.output_dense):
            flat = (4 * 64, width) if part is layer.output_dense else (width, 4 * 64)
            part.kernel.assign(keras.ops.reshape(self.glorot()(flat), part.kernel.shape))
        return attended


def build_network(name: str, input_shape: tuple[int, ...], seed: int) -> keras.Model:
    """`input_shape` is (features,), or (steps, features) for the two sequence models."""
    inputs, new = keras.Input(input_shape), SeededLayers(seed)
    return keras.Model(inputs, new.dense(1, None)(_BODIES[name](inputs, new)), name=name)


def _chain(tensor: Any, *steps: layers.Layer) -> Any:
    for step in steps:
        tensor = step(tensor)
    return tensor


def _mlp(rows: Any, new: SeededLayers) -> Any:
    return _chain(rows, new.dense(64), new.dropout(), new.dense(32), new.dropout(), new.dense(16))


def _dnn(rows: Any, new: SeededLayers) -> Any:
    for units in (128, 64, 32):
        rows = _chain(rows, new.dense(units), layers.BatchNormalization(), new.dropout())
    return new.dense(16)(rows)


def _lstm(windows: Any, new: SeededLayers) -> Any:
    # Unrolled, a few steps compile to straight code with no loop to differentiate.
    first, second = new.lstm(64, return_sequences=True, unroll=True), new.lstm(32, unroll=True)
    return _chain(windows, first, new.dropout(), second, new.dropout())


def _cnn(rows: Any, new: SeededLayers) -> Any:
    # Two poolings need four columns; a log with fewer is padded.
    padding = "valid" if rows.shape[-1] >= 4 else "same"
    return _chain(
        rows,
        layers.Reshape((-1, 1)),
        new.convolution(64),
        layers.MaxPooling1D(2, padding=padding),
        new.convolution(128),
        layers.MaxPooling1D(2, padding=padding),
        new.convolution(256),
        layers.GlobalAveragePooling1D(),
        new.dense(128),
        new.dropout(),
    )


def _cnn_lstm(windows: Any, new: SeededLayers) -> Any:
    return new.dense(32)(_lstm(_chain(windows, new.convolution(64), new.convolution(128), layers.MaxPooling1D(2)), new))


def _attention(rows: Any, new: SeededLayers) -> Any:
    # Each feature is a token with a projection of its own: a shared one could not tell them apart.
    tokens = layers.EinsumDense("bf,fd->bfd", (rows.shape[-1], 64), bias_axes="fd", kernel_initializer=new.glorot())(
        rows
    )
    tokens = layers.LayerNormalization()(tokens + new.self_attention(tokens))
    tokens = layers.LayerNormalization()(tokens + _chain(tokens, new.dense(128), new.dense(64, None)))
    return _chain(tokens, layers.GlobalAveragePooling1D(), new.dropout(), new.dense(32))


_BODIES: dict[str, Callable[[Any, SeededLayers], Any]] = {
    "mlp": _mlp,
    "dnn": _dnn,
    "lstm": _lstm,
    "cnn": _cnn,
    "cnn_lstm": _cnn_lstm,
    "attention": _attention,
}
