"""The paper's comparisons for one water, with gradual magnitude pruning (Zhu and Gupta 2017).

Every choice is made on the training rows.
"""

import math
from collections.abc import Callable, Iterable
from functools import partial
from itertools import product
from typing import Any, Literal, NamedTuple

import keras
import numpy as np
import pandas as pd

from fsocore.core.arrays import Floats
from fsocore.ml.classical import estimator
from fsocore.ml.inputs import Scaling
from fsocore.ml.networks import Examples, Recipe, SeededLayers, train_network
from fsocore.ml.scores import scores
from fsocore.underwater.simulation import simulate_underwater
from fsocore.underwater.surrogate import FOVS_DEG, RADII_M, SCOPES, SHAPE, SHORTEST_M, Perceptron, features

_WIDTHS = {"deep": SHAPE[1:], "one_layer": (100, 1)}
_RECIPE = Recipe(batch_rows=64, stops_early=False, uses_xla=True)
_LEARNING_RATE = 5e-3

PAPER_RECEIVERS = ((0.15, 25.0), (0.75, 180.0))
SIZES = ["length_m", "radius_m", "fov_deg"]
_FRESH_RUNS = 12

SWEEP = (0.3, 0.5, 0.7, 0.8, 0.9, 0.95)
_SEARCHES: dict[str, dict[str, tuple[float, ...]]] = {
    "linear": {},
    "svr": {"C": (10, 100), "gamma": (0.03, 0.1, 0.3, 1), "epsilon": (0.03,)},
    "xgboost": {"n_estimators": (300, 1000), "max_depth": (3, 6), "learning_rate": (0.1,)},
}
_CURVE_EPOCHS = 20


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


def _build(name: str, shape: tuple[int, ...], seed: int) -> keras.Model:
    new = SeededLayers(seed)
    hidden = [MaskedDense(units, "relu", kernel_initializer=new.glorot()) for units in _WIDTHS[name][:-1]]
    return keras.Sequential([keras.Input(shape), *hidden, MaskedDense(1, kernel_initializer=new.glorot())])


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


def simulated_rows(water: str, photons: float = 3e7, scheduler: str | None = None) -> pd.DataFrame:
    """`part` is train, validation, test (the paper's receivers) or fresh (random points). Noisy cells are NaN."""
    scope, rng = SCOPES[water], np.random.default_rng(0)
    parts: list[pd.DataFrame] = []

    def add(part: str, *sizes: Any, precision_pct: float) -> None:
        settings: dict[str, Any] = {"photons": photons, "precision_pct": precision_pct, "seed": len(parts)}
        cells = simulate_underwater(water, *sizes, device="cpu", scheduler=scheduler, **settings).cells()
        parts.append(pd.DataFrame(cells)[[*SIZES, "path_loss_db", "path_loss_stderr_db"]].assign(part=part))

    # Closer together at first, where the direct beam gives way to scattered light.
    trained_m = SHORTEST_M + (scope.trained_m - SHORTEST_M) * np.linspace(0, 1, 36) ** 1.5
    receivers = np.geomspace(*RADII_M, 12), np.geomspace(*FOVS_DEG, 8)
    add("train", trained_m, *receivers, precision_pct=1)
    add("validation", np.linspace(scope.trained_m, scope.validated_m, 4)[1:], *receivers, precision_pct=2)
    for receiver in PAPER_RECEIVERS:
        add("test", np.linspace(0, scope.tested_m, 25)[1:], *receiver, precision_pct=2)
    for _ in range(_FRESH_RUNS):
        lengths_m = [*rng.uniform(SHORTEST_M, scope.trained_m, 5), *rng.uniform(scope.trained_m, scope.tested_m, 3)]
        add(
            "fresh",
            lengths_m,
            *(np.exp(rng.uniform(np.log(low), np.log(high), 3)) for low, high in (RADII_M, FOVS_DEG)),
            precision_pct=4,
        )
    return pd.concat(parts, ignore_index=True).astype({"path_loss_db": float, "path_loss_stderr_db": float})


def study_water(
    water: str, rows: pd.DataFrame, seeds: int, schedule: Schedule, sweep: Iterable[float] = SWEEP
) -> tuple[Perceptron, dict[str, Any]]:
    """The network to ship, and the record. Each kind of network gets the same seeds, and its best is reported."""
    trusted, final = rows.dropna(), SCOPES[water].sparsity
    parts = {part: _examples(water, own) for part, own in trusted.groupby("part")}

    def mse(predict: Callable[[Floats], Floats], part: str) -> float:
        return float(np.mean((predict(parts[part].rows) - parts[part].targets) ** 2))

    def merit(model: Any) -> float:
        return mse(model.predict, "train") + mse(model.predict, "validation")

    def best(trained: Iterable[Trained]) -> Trained:
        return min(trained, key=lambda own: merit(own.network))

    train = partial(train_pruned, parts["train"], schedule=schedule)
    dense = [train(seed) for seed in range(seeds)]
    swept = {
        sparsity: best(train(seed, sparsity=sparsity, start=start) for seed, start in enumerate(dense))
        for sparsity in sorted({final, *sweep})
    }
    networks = {
        "pruned": swept[final],
        "dense": best(dense),
        "scratch": best(train(seed, sparsity=final) for seed in range(seeds)),
        "full": best(train(seed, sparsity=final, start=start, layers="all") for seed, start in enumerate(dense)),
        "one_layer": best(train(seed, shape="one_layer") for seed in range(seeds)),
    }
    models: dict[str, Any] = {name: own.network for name, own in networks.items()}
    for name, grid in _SEARCHES.items():
        tried = (estimator(name, dict(zip(grid, values, strict=True)), 0, 1) for values in product(*grid.values()))
        models[name] = min((own.fit(*parts["train"]) for own in tried), key=merit)

    def entry(name: str) -> dict[str, Any]:
        predict = models[name].predict
        found = {f"{part}_mse": mse(predict, part) for part in ("train", "validation", "test")}
        found["test_r2"] = scores(parts["test"].targets, predict(parts["test"].rows))["r2"]
        if name in networks:
            packed = models[name].packed()
            losses = np.reshape(networks[name].losses, (-1, _CURVE_EPOCHS)).mean(axis=1)
            size = packed["values"].nbytes + packed["kept"].nbytes * (name not in ("dense", "one_layer"))
            return found | {"parameters": len(packed["values"]), "bytes": size, "losses": _brief(losses)}
        return found

    def receiver(radius_m: float, fov_deg: float) -> dict[str, Any]:
        own = trusted[(trusted["part"] == "test") & (trusted["radius_m"] == radius_m)]
        curves = {name: _brief(-10 * model.predict(_examples(water, own).rows)) for name, model in models.items()}
        simulated = {key: _brief(own[key].to_numpy()) for key in ("length_m", "path_loss_db")}
        return {"radius_m": radius_m, "fov_deg": fov_deg, **simulated, "predicted_db": curves}

    shipped = networks["pruned"].network
    return shipped, {
        "seeds": seeds,
        "schedule": schedule._asdict(),
        "rows": {part: len(own.targets) for part, own in parts.items()},
        "noisy_rows": len(rows) - len(trusted),
        "models": {name: entry(name) for name in models},
        "sweep": [
            {"sparsity": sparsity, "test_mse": mse(own.network.predict, "test")}
            for sparsity, own in ({0.0: networks["dense"]} | swept).items()
        ],
        "receivers": [receiver(*own) for own in PAPER_RECEIVERS],
        "fresh": fresh_errors(water, shipped, trusted),
    }


def fresh_errors(water: str, network: Perceptron, trusted: pd.DataFrame) -> dict[str, dict[str, float]]:
    """In dB, inside the training lengths and beyond. `most_low_db` is the worst that it flatters any simulated link."""
    rows, targets = _examples(water, trusted)
    low_db, is_fresh = 10 * (network.predict(rows) - targets), (trusted["part"] == "fresh").to_numpy()
    is_inside = (trusted["length_m"] <= SCOPES[water].trained_m).to_numpy()
    return {
        name: {
            "points": int((is_in & is_fresh).sum()),
            "p95_db": float(np.percentile(np.abs(low_db[is_in & is_fresh]), 95)),
            "most_db": float(np.abs(low_db[is_in & is_fresh]).max()),
            "most_low_db": float(max(low_db[is_in].max(), 0)),
        }
        for name, is_in in (("inside", is_inside), ("beyond", ~is_inside))
    }


def _examples(water: str, rows: pd.DataFrame) -> Examples:
    return Examples(features(water, *(rows[size].to_numpy() for size in SIZES)), -rows["path_loss_db"].to_numpy() / 10)


def _brief(values: Floats) -> list[float]:
    return [float(f"{value:.5g}") for value in values]
