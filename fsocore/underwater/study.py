"""The paper's comparisons for one water. Every choice is made on the training and validation rows."""

from collections.abc import Callable, Iterable
from functools import partial
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from fsocore.learn.classical import estimator
from fsocore.learn.network_training import Examples
from fsocore.learn.scores import scores
from fsocore.physics.arrays import Floats
from fsocore.underwater.pruning import Schedule, Trained, train_pruned
from fsocore.underwater.simulated_sets import PAPER_RECEIVERS, SIZES
from fsocore.underwater.surrogate import SCOPES, Perceptron, features

SWEEP = (0.3, 0.5, 0.7, 0.8, 0.9, 0.95)
_SEARCHES: dict[str, dict[str, tuple[float, ...]]] = {
    "linear": {},
    "svr": {"C": (10, 100), "gamma": (0.03, 0.1, 0.3, 1), "epsilon": (0.03,)},
    "xgboost": {"n_estimators": (300, 1000), "max_depth": (3, 6), "learning_rate": (0.1,)},
}
_CURVE_EPOCHS = 20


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
