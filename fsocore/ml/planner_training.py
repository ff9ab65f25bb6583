"""Training the planner's forest. `python -m fsocore.ml.planner_training` rebuilds the shipped one."""

import hashlib
import json
import os
import platform
import time
from dataclasses import asdict, dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.ensemble import RandomForestRegressor

from fsocore.core.arrays import Floats
from fsocore.ml.planner_forest import (
    FOREST_FEATURES,
    FOREST_FOLDER,
    FORMAT_VERSION,
    INTERVAL_GROUPS,
    LEAST_SPREAD,
    PlannerForest,
    asked_matrix,
    forest_matrix,
    interval_group,
    mixture,
)
from fsocore.ml.planning_set import PlanningSet, planning_set
from fsocore.ml.trees import TreeArrays, Trees
from fsocore.physics.attenuation import losses
from fsocore.physics.particles import CONTRAST_LOSS_DB
from fsocore.tables.files import replacing

COVERAGE = 0.9
PROBE_ROWS = 20
_LEAST_GROUP_ROWS = 100


@dataclass(frozen=True)
class ForestRecipe:
    """The leaves are as many as fit in 15 MB."""

    seed: int = 2024
    drawn_rows: int = 12_000_000
    rows_per_tree: int = 2_500_000
    trees: int = 20
    leaves_per_tree: int = 89_000
    held_out_rows: int = 1_500_000

    def stream(self, purpose: str) -> np.random.Generator:
        """Independent random numbers for each purpose, so that no row serves two."""
        return np.random.default_rng([self.seed, ("train", "calibrate", "test", "probe").index(purpose)])

    def held_out(self, purpose: str) -> PlanningSet:
        return planning_set(self.held_out_rows, self.stream(purpose), with_codes=True)


def training_rows(recipe: ForestRecipe) -> tuple[NDArray[np.float32], Floats]:
    """Features and log attenuation, leaning towards mixtures, where trees need the most rows."""
    rng = recipe.stream("train")
    drawn = planning_set(recipe.drawn_rows, rng, amount_share=0.6, with_codes=True)
    terms = losses(drawn.weather, drawn.wavelength_nm)
    total = drawn.attenuation_db_km
    largest = np.maximum.reduce([terms.fog_db_km, terms.rain_db_km, terms.snow_db_km, terms.dust_db_km])
    in_dense_fog = (drawn.weather.visibility_km < 0.5) & (terms.fog_db_km > 0)
    follows_visibility = (in_dense_fog | (terms.unmeasured_snow_db_km > 0)) & (terms.dust_db_km < 0.1 * total)
    is_simple = (largest > 0.9 * total) | follows_visibility
    # Plain fog and haze are simple too, but are most of real weather.
    kept = ~is_simple | (mixture(drawn.weather) == 0) | (rng.random(len(total)) < 0.25)
    return forest_matrix(drawn.weather.take(kept), drawn.wavelength_nm[kept]), np.log(total[kept])


def fit(recipe: ForestRecipe, features: NDArray[np.float32], log_db_km: Floats) -> RandomForestRegressor:
    return RandomForestRegressor(
        recipe.trees,
        max_leaf_nodes=recipe.leaves_per_tree,
        max_samples=recipe.rows_per_tree,
        min_samples_leaf=2,
        random_state=recipe.seed,
        n_jobs=-1,
    ).fit(features, log_db_km)


def calibrate(trees: Trees, held_out: PlanningSet) -> PlannerForest:
    """Split conformal prediction, with each error measured in units of the trees' spread."""
    mean, spread = trees.mean_and_spread(asked_matrix(held_out.weather, held_out.wavelength_nm))
    errors = np.abs(mean - np.log(held_out.attenuation_db_km)) / (spread + LEAST_SPREAD)
    groups = interval_group(held_out.weather, mean)
    factors = np.full(np.prod(INTERVAL_GROUPS), np.quantile(errors, COVERAGE))
    for group in np.flatnonzero(np.bincount(groups) >= _LEAST_GROUP_ROWS):
        factors[group] = np.quantile(errors[groups == group], COVERAGE, method="higher")
    return PlannerForest(trees, factors.round(4))


def score(forest: PlannerForest, rows: PlanningSet) -> dict[str, float]:
    """The forest against physics, beside the naive guess that visibility alone gives the loss."""
    predicted, truth = forest.predict(rows.weather, rows.wavelength_nm), rows.attenuation_db_km
    error_pct = 100 * np.abs(predicted.db_km / truth - 1)
    naive_pct = 100 * np.abs(CONTRAST_LOSS_DB / rows.weather.visibility_km / truth - 1)
    return {
        "median_error_pct": float(np.median(error_pct)),
        "p95_error_pct": float(np.percentile(error_pct, 95)),
        "max_error_pct": float(error_pct.max()),
        "coverage_pct": float(100 * np.mean((predicted.low_db_km <= truth) & (truth <= predicted.high_db_km))),
        "naive_median_error_pct": float(np.median(naive_pct)),
        "naive_p95_error_pct": float(np.percentile(naive_pct, 95)),
    }


def probes(forest: PlannerForest, recipe: ForestRecipe) -> dict[str, list[float]]:
    """Stored with the forest: if the physics has changed since, the forest is stale."""
    rows = planning_set(PROBE_ROWS, recipe.stream("probe"), with_codes=True)
    return {
        "model_db_km": forest.predict(rows.weather, rows.wavelength_nm).db_km.tolist(),
        "physics_db_km": rows.attenuation_db_km.tolist(),
    }


def build(recipe: ForestRecipe, folder: Path) -> dict[str, Any]:
    features, log_db_km = training_rows(recipe)
    started = time.perf_counter()
    fitted = fit(recipe, features, log_db_km)
    arrays = TreeArrays.from_sklearn(fitted.estimators_)
    fit_s = time.perf_counter() - started
    forest = calibrate(Trees(arrays, len(FOREST_FEATURES)), recipe.held_out("calibrate"))
    manifest = {
        "format_version": FORMAT_VERSION,
        "command": "make model",
        "learned_from": "the physics baseline on synthetic weather, not field measurements",
        "features": FOREST_FEATURES,
        "settings": asdict(recipe),
        "training_rows": len(features),
        "data_sha256": hashlib.sha256(features.tobytes() + log_db_km.tobytes()).hexdigest(),
        "libraries": {name: version(name) for name in ("numpy", "scikit-learn")},
        "hardware": f"{platform.machine()}, {os.cpu_count()} cores",
        "fit_s": round(fit_s),
        "impurity_importance": fitted.feature_importances_.tolist(),
        "interval_factors": forest.interval_factors.tolist(),
        "test_scores": score(forest, recipe.held_out("test")),
        "probes": probes(forest, recipe),
    }
    folder.mkdir(parents=True, exist_ok=True)
    with replacing(folder / "trees.npz") as draft, draft.open("wb") as file:
        np.savez_compressed(file, **arrays._asdict())
    with replacing(folder / "manifest.json") as draft:
        draft.write_text(json.dumps(manifest, indent=2) + "\n", encoding="utf-8")
    return manifest


if __name__ == "__main__":
    print(json.dumps(build(ForestRecipe(), FOREST_FOLDER)["test_scores"], indent=2))
