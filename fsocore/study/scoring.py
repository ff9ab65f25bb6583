"""A finished run's scores, intervals and tests, written as its manifest."""

import hashlib
from collections.abc import Mapping
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from fsocore.learn.inputs import Inputs
from fsocore.learn.model_files import size_bytes
from fsocore.learn.regimes import REGIMES
from fsocore.learn.scores import bootstrap_intervals, paired_p_value, rmse, scores
from fsocore.learn.splits import Split
from fsocore.learn.stored_model import interval_scale
from fsocore.physics.arrays import Floats
from fsocore.runs.machine import hardware, library_versions
from fsocore.runs.store import Run
from fsocore.study.datasets import Dataset
from fsocore.study.fit_tasks import FINAL, Outcome
from fsocore.study.settings import TrainSettings

_LIBRARIES = ("fsocore", "numpy", "scikit-learn", "xgboost", "lightgbm", "keras", "tensorflow", "jax", "torch")
_MOST_BLOCKS, _LEAST_BLOCKS = 500, 10


def manifest(
    run: Run, dataset: Dataset, settings: TrainSettings, trained: Mapping[str, Outcome], splits: list[Split]
) -> dict[str, Any]:
    """Also writes the test rows' predictions, to which the manifest refers."""
    tested, actual = dataset.inputs.take(dataset.split.test), dataset.target[dataset.split.test]
    predicted = {name: outcome.predicted[FINAL] for name, outcome in trained.items()}
    table = pd.DataFrame({"actual": actual, **predicted})
    if tested.strata is not None:
        table["regime"] = np.array(REGIMES)[tested.strata]
    if dataset.has_clock:
        table["time"] = tested.times
    table.to_parquet(run.folder / "predictions.parquet", compression="zstd")

    blocks = _block_count(tested, dataset.has_clock)
    models = [
        {
            "name": name,
            **_test_scores(table, name, blocks, settings.seed),
            **_cross_validation(outcome, dataset.target, splits),
            "train_s": outcome.seconds[FINAL],
            "size_bytes": size_bytes(run.folder / "models", name),
            "epochs": [outcome.epochs[number] for number in sorted(outcome.epochs)],
            **outcome.facts,
        }
        for name, outcome in trained.items()
    ]
    return {
        "settings": settings.as_dict(),
        "data": _describe(dataset),
        "libraries": library_versions(*_LIBRARIES),
        "hardware": hardware(),
        "blocks": blocks,
        "models": sorted(models, key=lambda model: model["rmse"]),
        "p_values": _p_values(actual, predicted, blocks, settings.seed),
    }


def _block_count(tested: Inputs, has_clock: bool) -> int:
    """A series is resampled in blocks of about a day, since its errors last for hours."""
    if tested.times is None:
        return min(len(tested), _MOST_BLOCKS)
    days = (tested.times[-1] - tested.times[0]) / np.timedelta64(1, "D") if has_clock else 0
    return int(min(len(tested), _MOST_BLOCKS, max(_LEAST_BLOCKS, min(days, np.sqrt(len(tested))))))


def _test_scores(table: pd.DataFrame, name: str, blocks: int, seed: int) -> dict[str, Any]:
    known = table[table[name].notna()]
    actual, predicted = known["actual"].to_numpy(), known[name].to_numpy()
    by_regime = list(known.groupby("regime")) if "regime" in known else []
    return {
        **scores(actual, predicted),
        "intervals": bootstrap_intervals(actual, predicted, blocks, seed),
        "test_rows": len(known),
        "rmse_by_regime": {
            regime: rmse(rows["actual"].to_numpy(), rows[name].to_numpy()) for regime, rows in by_regime
        },
        "error_scale": interval_scale(actual, predicted),
    }


def _cross_validation(outcome: Outcome, target: Floats, splits: list[Split]) -> dict[str, float]:
    found = []
    for number, split in enumerate(splits):
        if number != FINAL and number in outcome.predicted:
            known = ~np.isnan(outcome.predicted[number])
            if known.sum() > 1:
                found.append(scores(target[split.test][known], outcome.predicted[number][known])["r2"])
    defined = [r2 for r2 in found if not np.isnan(r2)]
    mean, spread = (float(np.mean(defined)), float(np.std(defined))) if len(defined) > 1 else (np.nan, np.nan)
    return {"cv_r2": mean, "cv_r2_sd": spread, "cv_folds": len(defined)}


def _p_values(actual: Floats, predicted: Mapping[str, Floats], blocks: int, seed: int) -> dict[str, dict[str, float]]:
    """Each pair on the rows that both predict."""
    found: dict[str, dict[str, float]] = {name: {} for name in predicted}
    for one, other in combinations(predicted, 2):
        first, second = ((predicted[name] - actual) ** 2 for name in (one, other))
        both = ~np.isnan(first + second)
        p_value = paired_p_value(first[both], second[both], blocks, seed) if both.any() else 1.0
        found[one][other] = found[other][one] = round(p_value, 5)
    return found


def _describe(dataset: Dataset) -> dict[str, Any]:
    inputs, train = dataset.inputs, dataset.split.train
    learned = pd.DataFrame(inputs.values[train], columns=list(inputs.names))
    ranges = {"wavelength_nm": [inputs.wavelength_nm] * 2}
    ranges |= {name: [float(values.min()), float(values.max())] for name, values in learned.items()}  # type: ignore[misc]
    how = "by time" if inputs.times is not None else "random" if inputs.strata is None else "stratified by regime"
    return {
        "name": dataset.name,
        "kind": dataset.kind,
        "sha256": hashlib.sha256(inputs.values.tobytes() + dataset.target.tobytes()).hexdigest(),
        "train_rows": len(train),
        "test_rows": len(dataset.split.test),
        "split": how,
        "test_from": str(inputs.times[len(train)].astype("datetime64[m]")) if dataset.has_clock else None,  # type: ignore[index]
        "features": inputs.names,
        "ranges": ranges,
        "target": dataset.target_name,
        "is_attenuation": dataset.is_attenuation,
        "log_target": dataset.log_target,
        "for_planning": dataset.kind != "paper",
        "clear_air_offset_db": dataset.clear_air_offset_db,
        "floor": dataset.floor and dataset.floor._asdict(),
        "notes": dataset.notes,
    }
