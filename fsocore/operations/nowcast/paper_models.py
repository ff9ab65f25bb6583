"""The paper's variables, its three regressions on their lags, and its persistence baselines (Gultepe et al. 2024)."""

import os
import warnings
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from fsocore.core.arrays import Floats
from fsocore.jobs.machine import KERAS_SETTINGS
from fsocore.ml.inputs import Scaling, thinned
from fsocore.ml.models import Core, Linear, Network, TreeEnsemble
from fsocore.ml.trees import from_lightgbm
from fsocore.operations.nowcast.series import CAP_KM, Series, Steps
from fsocore.weather.columns import dew_point_c

LAGS_MIN = 120
L2 = 1e-4
# MATLAB's boosting, which the paper used, grows trees of up to 10 splits with 5 rows in a leaf.
BOOSTING = {"cycles": 2000, "rate": 0.1, "leaves": 11, "least_rows": 5}
EPOCHS, _BATCH_ROWS = 40, 64
_LAYERS = {"short": (256, 128, 64, 32), "long": (256, 256, 128, 64, 32)}
_CHUNK_ROWS = 20_000
Progress = Callable[[float], None]

VISIBILITY = "Visibility"
LEAST_CORRELATION, MOST_P = 0.3, 0.001
_MEASURED = {"Temperature": "temperature_c", "Humidity": "humidity_pct", "Pressure": "pressure_hpa"}
_WIND = {"Wind speed": "wind_m_s", "Wind direction": "wind_direction_deg"}
# The paper has the spread within each minute. A record has one value a step, so it is taken over the last few.
_SPREAD_STEPS = 3
_MAPPED_ROWS = 1000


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


def build_network(name: str, shape: tuple[int, ...], seed: int) -> Any:
    import keras

    from fsocore.ml.networks import SeededLayers

    rows = inputs = keras.Input(shape)
    new = SeededLayers(seed)
    for units in _LAYERS[name]:
        rows = new.dense(units, None, kernel_regularizer=keras.regularizers.L2(L2))(rows)
        rows = keras.layers.ReLU()(keras.layers.BatchNormalization()(rows))
    return keras.Model(inputs, new.dense(1, None)(rows), name=name)


def _fit_network(rows: Floats, targets: Floats, is_short: bool, progress: Progress) -> Core:
    os.environ.update(KERAS_SETTINGS | os.environ)
    from fsocore.ml.networks import Examples, Recipe, train_network

    shares = iter(np.arange(1, EPOCHS + 1) / EPOCHS)
    # The paper trains for a fixed time, so nothing is held back.
    training, watched = Examples(rows, targets), Examples(rows[:_BATCH_ROWS], targets[:_BATCH_ROWS])
    recipe, name = Recipe("mae", _BATCH_ROWS, stops_early=False), "short" if is_short else "long"
    return Network(
        train_network(build_network, name, training, watched, EPOCHS, 0, lambda *_: progress(next(shares)), recipe)
    )


def paper_variables(series: Series, train: Steps) -> dict[str, Floats]:
    """Those that vary, and that most training steps have."""
    found = {VISIBILITY: series.visibility_km} | {
        label: series.column(name) for label, name in (_MEASURED | _WIND).items()
    }
    found["Dew-point depression"] = found["Temperature"] - dew_point_c(found["Temperature"], found["Humidity"])
    steps = np.arange(len(series))
    recent = np.minimum(series.back(steps[:, None], np.arange(_SPREAD_STEPS)), steps[:, None])
    found |= {f"{label} spread": found[label][recent].std(axis=1) for label in _MEASURED}
    is_known = {label: ~np.isnan(values[train]) for label, values in found.items()}
    return {
        label: values
        for label, values in found.items()
        if label == VISIBILITY or (is_known[label].mean() > 0.5 and np.ptp(values[train][is_known[label]]) > 1e-9)
    }


def correlate(variables: dict[str, Floats], steps: Steps) -> dict[str, Any]:
    """Pearson's r between each two, and the variables that pass the paper's two tests against visibility."""
    import pandas as pd
    from scipy.stats import t

    table = pd.DataFrame({label: values[steps] for label, values in variables.items()})
    matrix = table.corr().fillna(0)
    r, freedom = matrix[VISIBILITY].clip(-0.999999, 0.999999), np.maximum(table.count() - 2, 1)
    p = 2 * t.sf(r.abs() * np.sqrt(freedom / (1 - r**2)), freedom)
    passes = (r.abs() > LEAST_CORRELATION) & (p < MOST_P)
    selected = [VISIBILITY, *(label for label in variables if passes[label] and label != VISIBILITY)]
    return {"names": list(variables), "r": matrix.to_numpy().round(3).tolist(), "p": p.tolist(), "selected": selected}


def t_sne(rows: Floats, visibility_km: Floats, seed: int) -> dict[str, list[float]]:
    from sklearn.manifold import TSNE

    kept = thinned(len(rows), _MAPPED_ROWS, seed)
    scaled = Scaling.standard(rows[kept]).apply(rows[kept])
    # Equal rows, which observers' round numbers make many of, would leave it nothing to measure.
    scaled += np.random.default_rng(seed).normal(0, 0.01, scaled.shape)
    x, y = (
        TSNE(perplexity=min(30, len(kept) / 4), max_iter=500, random_state=seed).fit_transform(scaled).T.astype(float)
    )
    return {"x": x.round(2).tolist(), "y": y.round(2).tolist(), "visibility_km": visibility_km[kept].round(3).tolist()}
