"""The pruned networks: their range, their file, and prediction in plain NumPy."""

import json
import zipfile
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from fsocore.core.arrays import Floats
from fsocore.core.errors import ModelError, quote
from fsocore.core.paths import MODELS_STORE

STORE = MODELS_STORE / "underwater"
SHAPE = (3, 10, 20, 20, 1)
SHORTEST_M, RADII_M, FOVS_DEG = 1.0, (0.025, 1.0), (10.0, 180.0)


class Scope(NamedTuple):
    """A water's final sparsity and longest test length, both the paper's."""

    sparsity: float
    tested_m: float

    @property
    def trained_m(self) -> float:
        return self.tested_m * 5 / 6

    @property
    def validated_m(self) -> float:
        return 0.9 * self.tested_m


SCOPES = {"clear": Scope(0.9, 132.0), "coastal": Scope(0.7, 96.0), "harbour": Scope(0.5, 60.0)}


def features(water: str, length_m: ArrayLike, radius_m: ArrayLike, fov_deg: ArrayLike) -> Floats:
    """Each runs from -1 to 1 in training. Length stays linear, so that ReLUs carry its slope on beyond that."""
    spans = np.array([(SHORTEST_M, SCOPES[water].trained_m), np.log(RADII_M), np.log(FOVS_DEG)])
    columns = np.broadcast_arrays(length_m, np.log(radius_m), np.log(fov_deg))
    return np.stack(
        [(2 * own - low - high) / (high - low) for own, (low, high) in zip(columns, spans, strict=True)], -1
    )


@dataclass(frozen=True)
class Perceptron:
    """Kernels and biases in turn, with ReLU between the layers. It gives log10 of the received fraction."""

    weights: list[Floats]

    def predict(self, rows: Floats) -> Floats:
        *hidden, (kernel, bias) = zip(self.weights[::2], self.weights[1::2], strict=True)
        for own_kernel, own_bias in hidden:
            rows = np.maximum(rows @ own_kernel + own_bias, 0)
        return np.asarray((rows @ kernel + bias)[..., 0])

    def packed(self) -> dict[str, Any]:
        """The weights that are left, and one bit for each place."""
        flat = np.concatenate([own.ravel() for own in self.weights]).astype(np.float32)
        is_kept = np.concatenate([(own.ravel() != 0) | (own.ndim == 1) for own in self.weights])
        return {"values": flat[is_kept], "kept": np.packbits(is_kept)}

    @classmethod
    def load(cls, path: Path) -> Self:
        shapes = [own for fan_in, fan_out in pairwise(SHAPE) for own in ((fan_in, fan_out), (fan_out,))]
        ends = np.cumsum([np.prod(shape) for shape in shapes])
        flat = np.zeros(ends[-1])
        with np.load(path) as arrays:
            flat[np.unpackbits(arrays["kept"], count=len(flat)).astype(bool)] = arrays["values"]
        return cls([part.reshape(shape) for part, shape in zip(np.split(flat, ends[:-1]), shapes, strict=True)])


class Surrogate(NamedTuple):
    """`study` is what `make underwater` recorded for this water."""

    water: str
    network: Perceptron
    study: dict[str, Any]

    def path_loss_db(self, length_m: ArrayLike, radius_m: ArrayLike, fov_deg: ArrayLike) -> Floats:
        return -10 * self.network.predict(features(self.water, length_m, radius_m, fov_deg))


@cache
def surrogate_for(water: str) -> Surrogate:
    try:
        study = json.loads((STORE / f"{water}.json").read_text(encoding="utf-8"))
        return Surrogate(water, Perceptron.load(STORE / f"{water}.npz"), study)
    except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile) as error:
        raise ModelError(
            f"The network for {water} water is damaged ({quote(error, 120)}). Reinstall, or run `make underwater`."
        ) from error
