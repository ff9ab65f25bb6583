"""A fitted model on disk: its fields as arrays in NAME.npz, and any network in NAME.keras. Nothing is pickled."""

import os
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any

import numpy as np

from fsocore.errors import ModelError, quote
from fsocore.learn import best, derived, fitted, hybrids, sequences
from fsocore.learn.catalogue import MODELS
from fsocore.learn.scaling import Scaling
from fsocore.runs.machine import KERAS_SETTINGS

_KINDS: dict[str, Any] = {
    kind.__name__: kind
    for kind in (
        Scaling,
        fitted.Scaled,
        fitted.TreeEnsemble,
        fitted.Linear,
        fitted.SupportVectors,
        fitted.Neighbours,
        fitted.Network,
        fitted.Constant,
        sequences.NextRow,
        hybrids.Physics,
        hybrids.Weighted,
        hybrids.FogBlend,
        derived.Derivation,
        best.BestModel,
    )
}


def save_model(model: object, folder: Path, name: str) -> None:
    """A hybrid's members are stored once, under their own names."""

    def flatten(value: Any, key: str) -> Iterator[tuple[str, Any]]:
        if key.endswith(".keras_model"):
            value.save(folder / f"{name}.keras")
        elif is_dataclass(value):
            yield key, type(value).__name__
            for field in fields(value):
                yield from flatten(getattr(value, field.name), f"{key}.{field.name}")
        elif not isinstance(value, Mapping):
            yield key, value

    folder.mkdir(exist_ok=True)
    np.savez_compressed(folder / f"{name}.npz", allow_pickle=False, **dict(flatten(model, "model")))


def load_model(folder: Path, name: str, *more_kinds: type) -> Any:
    def build(key: str, arrays: Mapping[str, Any]) -> Any:
        if key.endswith(".keras_model"):
            os.environ.update(KERAS_SETTINGS | os.environ)
            import keras

            return keras.saving.load_model(folder / f"{name}.keras", compile=False)
        if key.endswith(".members"):
            return {member: load_model(folder, member) for member in MODELS[name].members}
        value = arrays[key]
        if value.dtype.kind != "U":
            return value if value.ndim else value.item()
        kind = (_KINDS | {own.__name__: own for own in more_kinds})[value.item()]
        return kind(*(build(f"{key}.{field.name}", arrays) for field in fields(kind)))

    try:
        with (folder / f"{name}.npz").open("rb") as file, np.load(file) as arrays:
            return build("model", arrays)
    except (OSError, EOFError, ValueError, KeyError, zipfile.BadZipFile, zlib.error) as error:
        raise ModelError(f"The stored model {name} cannot be loaded ({quote(error, 120)}). Train it again.") from error


def size_bytes(folder: Path, name: str) -> int:
    own = sum(path.stat().st_size for path in folder.glob(f"{name}.*"))
    return own + sum(size_bytes(folder, member) for member in MODELS[name].members)
