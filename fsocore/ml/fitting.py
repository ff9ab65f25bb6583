"""Fitting any one model, scalers included, on exactly the rows it is given."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from itertools import product
from typing import Any

import numpy as np

from fsocore.core.arrays import Floats
from fsocore.core.errors import ModelError
from fsocore.ml import classical
from fsocore.ml.catalogue import MODELS, NETWORKS
from fsocore.ml.inputs import Inputs, Scaling, Split, hold_out, thinned
from fsocore.ml.models import WINDOW, Constant, Model, Network, NextRow, Physics, Scaled, sequence_columns, windows
from fsocore.ml.scores import rmse

_VALIDATION_FRACTION = 0.2
_LEAST_WINDOWS = 5


@dataclass(frozen=True)
class Method:
    """What a run fixes for all of its fits. The paper leaves the target unscaled, which suits only dB/km."""

    seed: int = 42
    epochs: int = 200
    threads: int = 1
    scales_target: bool = False
    has_physics: bool = False
    may_use_history: bool = True


@dataclass
class Fit:
    model: Model
    rows: int
    seconds: float = 0.0
    device: str = "CPU"
    losses: list[tuple[float, float]] = field(default_factory=list)


def fit(
    name: str,
    inputs: Inputs,
    target: Floats,
    method: Method,
    settings: Mapping[str, Any] | None = None,
    on_epoch: Callable[[float, float], None] = lambda *_: None,
) -> Fit:
    if name in ("mean", "physics"):
        return Fit(Physics() if name == "physics" else Constant(float(target.mean())), len(target))
    if name in NETWORKS:
        return _fit_network(name, inputs, target, method, on_epoch)
    if name == "best":
        from fsocore.ml.best_training import fit_best

        started = time.perf_counter()
        model = fit_best(inputs, target, method.has_physics, method.may_use_history, method.seed, method.threads)
        return Fit(model, len(target), time.perf_counter() - started)

    rows = thinned(len(inputs), MODELS[name].most_rows, method.seed)
    scaling = Scaling.standard(inputs.values[rows], untouched=[name.startswith("season_") for name in inputs.names])
    target_scaling = Scaling.standard(target[rows], untouched=not method.scales_target)
    scaled, goal = scaling.apply(inputs.values[rows]), target_scaling.apply(target[rows])
    estimator = classical.estimator(name, settings or MODELS[name].settings, method.seed, method.threads)
    started = time.perf_counter()
    estimator.fit(scaled.astype(np.float32) if MODELS[name].has_trees else scaled, goal)
    seconds = time.perf_counter() - started
    model = Scaled(scaling, classical.as_arrays(name, estimator, scaled, goal), target_scaling)  # type: ignore[assignment]
    return Fit(model, len(rows), seconds, classical.device_of(name, estimator))


def predict_held_out(model: Model, inputs: Inputs, split: Split) -> Floats:
    """In a series, trailing means may reach back into the training rows' inputs, as they would in use."""
    if inputs.times is None or not uses_history(model):
        return model.predict(inputs.take(split.test))
    return model.predict(inputs.take(np.arange(split.test[-1] + 1)))[split.test]


def uses_history(model: Model) -> bool:
    return bool(getattr(getattr(model, "derivation", None), "uses_history", False))


def grid(name: str) -> list[dict[str, Any]]:
    choices = MODELS[name].grid
    return [dict(zip(choices, values, strict=True)) for values in product(*choices.values())]


def cross_validated_rmse(
    name: str, inputs: Inputs, target: Floats, parts: list[Split], method: Method, settings: Mapping[str, Any]
) -> float:
    models = (fit(name, inputs.take(part.train), target[part.train], method, settings).model for part in parts)
    errors = [
        rmse(target[part.test], predict_held_out(model, inputs, part))
        for model, part in zip(models, parts, strict=True)
    ]
    return float(np.mean(errors))


def network_examples(
    name: str, inputs: Inputs, target: Floats, method: Method
) -> tuple[Scaling, Scaling, tuple[Floats, Floats], tuple[Floats, Floats]]:
    """The two scalers, then the training and the validation examples."""
    scaling = Scaling.min_max(inputs.values)
    target_scaling = Scaling.standard(target, untouched=not method.scales_target)
    if MODELS[name].is_sequence:
        scaled, (read, predicted) = sequence_columns(inputs, scaling), windows(inputs)
        if len(predicted) < _LEAST_WINDOWS:
            raise ModelError(f"There are too few rows to make sequences of {WINDOW}.")
    else:
        scaled, read = scaling.apply(inputs.values), np.arange(len(inputs))
        predicted = read
    used = thinned(len(predicted), MODELS[name].most_rows, method.seed)
    split = hold_out(inputs.take(predicted[used]), _VALIDATION_FRACTION, method.seed)
    training, validation = (
        (scaled[read[used[part]]], target_scaling.apply(target[predicted[used[part]]])) for part in split
    )
    return scaling, target_scaling, training, validation


def _fit_network(
    name: str, inputs: Inputs, target: Floats, method: Method, on_epoch: Callable[[float, float], None]
) -> Fit:
    from fsocore.ml.networks import Examples, build_network, device_of, train_network

    scaling, target_scaling, training, validation = network_examples(name, inputs, target, method)
    losses = []

    def record(loss: float, held_loss: float) -> None:
        losses.append((loss, held_loss))
        on_epoch(loss, held_loss)

    started = time.perf_counter()
    network = train_network(
        build_network, name, Examples(*training), Examples(*validation), method.epochs, method.seed, record
    )
    model = (NextRow if MODELS[name].is_sequence else Scaled)(scaling, Network(network), target_scaling)
    return Fit(model, len(training[1]) + len(validation[1]), time.perf_counter() - started, device_of(network), losses)
