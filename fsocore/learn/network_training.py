"""The one Keras training loop: Adam, by default on squared error with early stopping and a falling learning rate."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

import keras
import numpy as np

from fsocore.physics.arrays import Floats

BATCH_ROWS = 32
LEARNING_RATE = 1e-3

Builder = Callable[[str, tuple[int, ...]], keras.Model]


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
    keras.utils.set_random_seed(seed)
    network = build(name, shape)
    _copy(network, worker)
    for variable in worker.optimizer.variables:
        variable.assign(keras.ops.zeros_like(variable))
    worker.optimizer.learning_rate, worker.stop_training = LEARNING_RATE, False

    rows, targets, *held = (array.astype(np.float32) for array in (*training, *validation))
    watchers, rng = (
        keras.callbacks.CallbackList(callbacks() * recipe.stops_early, model=worker),
        np.random.default_rng(seed),
    )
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
    worker = build(name, shape)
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
