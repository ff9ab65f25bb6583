"""The rows that a run trained and tested on, as stored with it."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from fsocore.learn.inputs import Inputs
from fsocore.learn.splits import Split
from fsocore.physics.arrays import Floats

_NAME, _INPUT = "rows.parquet", "input:"


class StoredRows(NamedTuple):
    inputs: Inputs
    target: Floats
    split: Split


def save_rows(inputs: Inputs, target: Floats, split: Split, folder: Path) -> None:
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
    table = pd.read_parquet(folder / _NAME)
    headers = [header for header in table.columns if header.startswith(_INPUT)]
    times, strata = (table[name].to_numpy() if name in table else None for name in ("time", "regime"))
    names = tuple(header.removeprefix(_INPUT) for header in headers)
    inputs = Inputs(names, table[headers].to_numpy(), float(table["wavelength_nm"].iloc[0]), times, strata)
    is_test = table["is_test"].to_numpy()
    return StoredRows(inputs, table["target"].to_numpy(), Split(np.flatnonzero(~is_test), np.flatnonzero(is_test)))
