"""Fitting the paper's six machine-learning models. Whatever it does not set is the library's default."""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np

from fsocore.core.arrays import Floats
from fsocore.jobs.machine import gpu_name
from fsocore.ml.models import Core, Linear, Neighbours, SupportVectors, TreeEnsemble
from fsocore.ml.trees import TreeArrays, from_lightgbm, from_xgboost


def estimator(name: str, settings: Mapping[str, Any], seed: int, threads: int) -> Any:
    """Each library is imported only if its model is asked for."""
    shared = {"random_state": seed, "n_jobs": threads, **settings}
    if name == "rf":
        from sklearn.ensemble import RandomForestRegressor

        return RandomForestRegressor(**shared)
    if name == "xgboost":
        from xgboost import XGBRegressor

        # XGBoost itself falls back to the CPU if it cannot use the GPU.
        return XGBRegressor(**shared, device="cuda" if gpu_name() else "cpu")
    if name == "lightgbm":
        from lightgbm import LGBMRegressor

        return LGBMRegressor(**shared, verbose=-1, force_col_wise=True, deterministic=True)
    from sklearn.linear_model import LinearRegression
    from sklearn.neighbors import KNeighborsRegressor
    from sklearn.svm import SVR

    if name == "knn":
        return KNeighborsRegressor(weights="distance", **settings)
    return SVR(**settings) if name == "svr" else LinearRegression()


def as_arrays(name: str, fitted: Any, scaled: Floats, target: Floats) -> Core:
    """The core that predicts what `fitted` does."""
    if name == "rf":
        return TreeEnsemble(*TreeArrays.from_sklearn(fitted.estimators_), fitted.feature_importances_)
    if name == "xgboost":
        gains = fitted.get_booster().get_score(importance_type="total_gain")
        importance = np.array([gains.get(f"f{column}", 0.0) for column in range(scaled.shape[1])])
        return TreeEnsemble(*from_xgboost(fitted.get_booster()), shares(importance))
    if name == "lightgbm":
        return TreeEnsemble(*from_lightgbm(fitted.booster_), shares(fitted.booster_.feature_importance("gain")))
    if name == "svr":
        named = {"scale": 1 / (scaled.shape[1] * (scaled.var(dtype=float) or 1.0)), "auto": 1 / scaled.shape[1]}
        gamma = named.get(fitted.gamma, fitted.gamma)
        return SupportVectors(fitted.support_vectors_, fitted.dual_coef_[0], float(fitted.intercept_[0]), gamma)
    if name == "knn":
        return Neighbours(scaled, target, fitted.n_neighbors)
    return Linear(fitted.coef_, float(fitted.intercept_))


def device_of(name: str, fitted: Any) -> str:
    if name != "xgboost":
        return "CPU"
    config = json.loads(fitted.get_booster().save_config())
    return "GPU" if config["learner"]["generic_param"]["device"].startswith("cuda") else "CPU"


def shares(amounts: Floats) -> Floats:
    return amounts / (amounts.sum() or 1.0)
