"""Rebuilds the networks that ship, and their study: `make underwater`."""

import json
import sys

import numpy as np
import pandas as pd

from fsocore.runs.machine import hardware, library_versions
from fsocore.runs.store import FORMAT_VERSION
from fsocore.underwater.pruning import Schedule
from fsocore.underwater.simulated_sets import simulated_rows
from fsocore.underwater.study import study_water
from fsocore.underwater.surrogate import SCOPES, STORE

SEEDS = 8


def record(water: str, rows: pd.DataFrame) -> None:
    network, study = study_water(water, rows, SEEDS, Schedule())
    made = {"format_version": FORMAT_VERSION, "hardware": hardware(), "versions": library_versions("keras", "numba")}
    STORE.mkdir(exist_ok=True)
    rows.to_parquet(STORE / f"{water}.parquet", index=False)
    np.savez(STORE / f"{water}.npz", **network.packed())
    (STORE / f"{water}.json").write_text(json.dumps(made | study) + "\n", encoding="utf-8")


if __name__ == "__main__":
    for name in sys.argv[1:] or SCOPES:
        print(f"Simulating and training for {name} water.", flush=True)
        record(name, simulated_rows(name))
