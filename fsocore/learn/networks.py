"""The attenuation paper's six networks, in plain Keras 3. Where its parameter counts disagree, its layers win."""

from collections.abc import Callable
from typing import Any

import keras
from keras import layers

_DROPOUT = 0.2


def build_network(name: str, input_shape: tuple[int, ...]) -> keras.Model:
    """`input_shape` is (features,), or (steps, features) for the two sequence models."""
    inputs = keras.Input(input_shape)
    return keras.Model(inputs, layers.Dense(1)(_BODIES[name](inputs)), name=name)


def _chain(tensor: Any, *steps: layers.Layer) -> Any:
    for step in steps:
        tensor = step(tensor)
    return tensor


def _dense(units: int) -> layers.Layer:
    return layers.Dense(units, activation="relu")


def _convolution(filters: int) -> layers.Layer:
    return layers.Conv1D(filters, 3, padding="same", activation="relu")


def _dropout() -> layers.Layer:
    return layers.Dropout(_DROPOUT)


def _mlp(rows: Any) -> Any:
    return _chain(rows, _dense(64), _dropout(), _dense(32), _dropout(), _dense(16))


def _dnn(rows: Any) -> Any:
    for units in (128, 64, 32):
        rows = _chain(rows, _dense(units), layers.BatchNormalization(), _dropout())
    return _dense(16)(rows)


def _lstm(windows: Any) -> Any:
    # Unrolled, a few steps compile to straight code with no loop to differentiate.
    first, second = layers.LSTM(64, return_sequences=True, unroll=True), layers.LSTM(32, unroll=True)
    return _chain(windows, first, _dropout(), second, _dropout())


def _cnn(rows: Any) -> Any:
    # Two poolings need four columns; a log with fewer is padded.
    padding = "valid" if rows.shape[-1] >= 4 else "same"
    return _chain(
        rows,
        layers.Reshape((-1, 1)),
        _convolution(64),
        layers.MaxPooling1D(2, padding=padding),
        _convolution(128),
        layers.MaxPooling1D(2, padding=padding),
        _convolution(256),
        layers.GlobalAveragePooling1D(),
        _dense(128),
        _dropout(),
    )


def _cnn_lstm(windows: Any) -> Any:
    return _dense(32)(_lstm(_chain(windows, _convolution(64), _convolution(128), layers.MaxPooling1D(2))))


def _attention(rows: Any) -> Any:
    # Each feature is a token with a projection of its own: a shared one could not tell them apart.
    tokens = layers.EinsumDense("bf,fd->bfd", (rows.shape[-1], 64), bias_axes="fd")(rows)
    tokens = layers.LayerNormalization()(tokens + layers.MultiHeadAttention(4, 64)(tokens, tokens))
    tokens = layers.LayerNormalization()(tokens + _chain(tokens, _dense(128), layers.Dense(64)))
    return _chain(tokens, layers.GlobalAveragePooling1D(), _dropout(), _dense(32))


_BODIES: dict[str, Callable[[Any], Any]] = {
    "mlp": _mlp,
    "dnn": _dnn,
    "lstm": _lstm,
    "cnn": _cnn,
    "cnn_lstm": _cnn_lstm,
    "attention": _attention,
}
