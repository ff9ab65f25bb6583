"""The paper's three regressions on lagged variables, and its two persistence baselines (Gultepe et al. 2024)."""

import os
import warnings
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from fsocore.learn.fitted import Core, Linear, Network, TreeEnsemble
from fsocore.learn.scaling import Scaling
from fsocore.learn.tree_import import from_lightgbm
from fsocore.nowcast.series import CAP_KM, Series, Steps
from fsocore.physics.arrays import Floats
from fsocore.runs.machine import KERAS_SETTINGS

LAGS_MIN = 120
L2 = 1e-4
# MATLAB's boosting, which the paper used, grows trees of up to 10 splits with 5 rows in a leaf.
BOOSTING = {"cycles": 2000, "rate": 0.1, "leaves": 11, "least_rows": 5}
EPOCHS, _BATCH_ROWS = 40, 64
_LAYERS = {"short": (256, 128, 64, 32), "long": (256, 256, 128, 64, 32)}
_CHUNK_ROWS = 20_000
Progress = Callable[[float], None]


def lagged(series: Series, variables: Sequence[Floats], steps: Steps) -> Floats:
    """Each variable now and at every step of the two hours before."""
    window = series.back(steps[:, None], np.arange(series.steps_in(LAGS_MIN) + 1))
    return np.hstack([values[window] for values in variables])


def has_whole_window(series: Series, steps: Steps) -> np.ndarray:
    return np.asarray(steps - series.run_start[steps] >= series.steps_in(LAGS_MIN))


def window_mean_km(series: Series, steps: Steps) -> Floats:
    """The paper's second persistence."""
    totals, first = np.append(0, np.nancumsum(series.visibility_km)), series.back(steps, series.steps_in(LAGS_MIN))
    return np.asarray((totals[steps + 1] - totals[first]) / (steps + 1 - first))


def paper_forecast_km(
    name: str, series: Series, variables: Sequence[Floats], train: Steps, test: Steps, lead: int, progress: Progress
) -> Floats:
    rows, due_km = lagged(series, variables, train), series.visibility_km[train + lead]
    scaling, target = Scaling.standard(rows), Scaling.standard(due_km[:, None])
    scaled = scaling.apply(rows), target.apply(due_km[:, None])[:, 0]
    is_short = lead * series.step_min <= 30
    core = (
        fit_svr(*scaled)
        if name == "svr"
        else fit_boosting(*scaled)
        if name == "lsb"
        else _fit_network(*scaled, is_short, progress)
    )
    parts = np.split(test, range(_CHUNK_ROWS, len(test), _CHUNK_ROWS))
    predicted = np.concatenate([core.predict(scaling.apply(lagged(series, variables, part))) for part in parts])
    return np.clip(target.undo(predicted), 0, CAP_KM)


def fit_svr(rows: Floats, targets: Floats) -> Core:
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.svm import LinearSVR

    # MATLAB's margin: a tenth of the standard deviation, as the quartiles give it.
    margin = np.subtract(*np.percentile(targets, [75, 25])) / 13.49
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        fitted = LinearSVR(C=1 / (L2 * len(rows)), epsilon=margin, random_state=0).fit(rows, targets)
    return Linear(fitted.coef_, float(fitted.intercept_[0]))


def fit_boosting(rows: Floats, targets: Floats) -> Core:
    import lightgbm

    settings = {
        "learning_rate": BOOSTING["rate"],
        "num_leaves": BOOSTING["leaves"],
        "min_data_in_leaf": BOOSTING["least_rows"],
    }
    quiet = {"objective": "l2", "verbose": -1, "deterministic": True, "force_col_wise": True}
    booster = lightgbm.train(settings | quiet, lightgbm.Dataset(rows, targets), int(BOOSTING["cycles"]))
    return TreeEnsemble(*from_lightgbm(booster), booster.feature_importance("gain"))


def build_network(name: str, shape: tuple[int, ...]) -> Any:
    import keras

    rows = inputs = keras.Input(shape)
    for units in _LAYERS[name]:
        rows = keras.layers.Dense(units, kernel_regularizer=keras.regularizers.L2(L2))(rows)
        rows = keras.layers.ReLU()(keras.layers.BatchNormalization()(rows))
    return keras.Model(inputs, keras.layers.Dense(1)(rows), name=name)


def _fit_network(rows: Floats, targets: Floats, is_short: bool, progress: Progress) -> Core:
    os.environ.update(KERAS_SETTINGS | os.environ)
    from fsocore.learn.network_training import Examples, Recipe, train_network

    shares = iter(np.arange(1, EPOCHS + 1) / EPOCHS)
    # The paper trains for a fixed time, so nothing is held back.
    training, watched = Examples(rows, targets), Examples(rows[:_BATCH_ROWS], targets[:_BATCH_ROWS])
    recipe, name = Recipe("mae", _BATCH_ROWS, stops_early=False), "short" if is_short else "long"
    return Network(
        train_network(build_network, name, training, watched, EPOCHS, 0, lambda *_: progress(next(shares)), recipe)
    )
