"""A run's models and rows on disk: arrays in NAME.npz, any network in NAME.keras, rows as Parquet. None is pickled."""

import os
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from fsocore.core.arrays import Floats
from fsocore.core.errors import ModelError, quote
from fsocore.core.extras import require
from fsocore.jobs.machine import KERAS_SETTINGS
from fsocore.ml.catalogue import MODELS
from fsocore.ml.inputs import Inputs, Scaling, Split
from fsocore.ml.models import (
    BestModel,
    Constant,
    Derivation,
    FogBlend,
    Linear,
    Neighbours,
    Network,
    NextRow,
    Physics,
    Scaled,
    SupportVectors,
    TreeEnsemble,
    Weighted,
)

_KINDS: dict[str, Any] = {
    kind.__name__: kind
    for kind in (
        Scaling,
        Scaled,
        TreeEnsemble,
        Linear,
        SupportVectors,
        Neighbours,
        Network,
        Constant,
        NextRow,
        Physics,
        Weighted,
        FogBlend,
        Derivation,
        BestModel,
    )
}

_NAME, _INPUT = "rows.parquet", "input:"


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
            require("keras", f"The stored network {name}")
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


class StoredRows(NamedTuple):
    inputs: Inputs
    target: Floats
    split: Split


def save_rows(inputs: Inputs, target: Floats, split: Split, folder: Path) -> None:
    import pandas as pd

    own = {
        "target": target,
        "is_test": np.isin(np.arange(len(inputs)), split.test),
        "wavelength_nm": inputs.wavelength_nm,
        "time": inputs.times,
        "regime": inputs.strata,
    }
    columns = {_INPUT + name: inputs.column(name) for name in inputs.names}
    table = pd.DataFrame(columns | {name: values for name, values in own.items() if values is not None})
    table.to_parquet(folder / _NAME, compression="zstd")


def load_rows(folder: Path) -> StoredRows:
    import pandas as pd

    table = pd.read_parquet(folder / _NAME)
    headers = [header for header in table.columns if header.startswith(_INPUT)]
    times, strata = (table[name].to_numpy() if name in table else None for name in ("time", "regime"))
    names = tuple(header.removeprefix(_INPUT) for header in headers)
    inputs = Inputs(names, table[headers].to_numpy(), float(table["wavelength_nm"].iloc[0]), times, strata)
    is_test = table["is_test"].to_numpy()
    return StoredRows(inputs, table["target"].to_numpy(), Split(np.flatnonzero(~is_test), np.flatnonzero(is_test)))
