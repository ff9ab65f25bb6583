"""Our model against the forest over five data seeds, and on measured turbulence if that file is at hand."""

import os
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

import fsocore


def seeds():
    print("| Data seed | Forest R² | Forest RMSE | Best RMSE |\n|:--|--:|--:|--:|")
    rows = []
    for seed in range(5):
        models = fsocore.train(models="rf,best", seed=seed, folds=0).models
        rows.append([models["rf"]["r2"], models["rf"]["rmse"], models["best"]["rmse"]])
        print("| {} | {:.4f} | {:.3f} | {:.3f} |".format(seed, *rows[-1]), flush=True)
    print("| Mean | {:.4f} | {:.3f} | {:.3f} |\n".format(*np.mean(rows, axis=0)))


def turbulence(file):
    """Each test period is 15 days, straight after its training rows."""
    table, names = pd.read_csv(file), ("best", "lightgbm", "rf", "mean")
    settings = {"target": "Cn2_3m", "log_target": True, "folds": 0}
    print(f"| Training rows | {' | '.join(names)} |\n|--:" + "|--:" * len(names) + "|")
    for end in (10_800, 14_400, 18_000):
        study = fsocore.train(table[:end], models=names, test_fraction=3600 / end, **settings)
        errors = " | ".join(f"{study.models[name]['rmse']:.3f}" for name in names)
        print(f"| {study.data['train_rows']:,} | {errors} |", flush=True)
    at_random = fsocore.train(
        table.drop(columns="time").sample(frac=1, random_state=0), models="rf", **settings
    ).models["rf"]["r2"]
    print(f"\nThe forest's R²: {study.models['rf']['r2']:.2f} split by time, {at_random:.2f} split at random")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ["FSOCORE_HOME"] = home
        seeds()
        if real := os.environ.get("FSOCORE_REAL_DATA"):
            turbulence(Path(real, "turbulence", "usna_cn2.csv"))
