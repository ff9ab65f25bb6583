import os
import random
import subprocess
import sys
from itertools import combinations
from math import comb

import numpy as np
import pytest
from sklearn.ensemble import RandomForestRegressor

from fsocore.core.extras import is_installed
from fsocore.ml import classical, tree_shap
from fsocore.ml.catalogue import MODELS, NETWORKS
from fsocore.ml.fitting import Method, fit, grid
from fsocore.ml.inputs import Inputs
from fsocore.ml.models import Derivation, windows
from fsocore.ml.trees import TreeArrays

pytestmark = pytest.mark.slow

RNG = np.random.default_rng(0)
ROWS = np.column_stack([RNG.normal(size=(600, 3)), RNG.integers(0, 4, 600)]).astype(np.float32).astype(float)
TARGET = 5 + np.sin(2 * ROWS[:, 0]) * ROWS[:, 3] + ROWS[:, 1] ** 2


@pytest.mark.parametrize("name", ["rf", "xgboost", "lightgbm", "svr", "knn", "linear"])
def test_stored_arrays_predict_what_the_library_does(name):
    library = classical.estimator(name, MODELS[name].settings, 0, 1).fit(ROWS[:400], TARGET[:400])
    ours = classical.as_arrays(name, library, ROWS[:400], TARGET[:400])
    np.testing.assert_allclose(ours.predict(ROWS), library.predict(ROWS), atol=2e-5)


def test_xgboost_asks_for_a_gpu_that_is_there_and_survives_one_that_is_not(monkeypatch):
    assert classical.estimator("xgboost", {}, 0, 1).device == ("cuda" if classical.gpu_name() else "cpu")
    if not classical.gpu_name():
        monkeypatch.setattr(classical, "gpu_name", lambda: "A card whose driver is broken")
        with pytest.warns(UserWarning, match="(?i)gpu|cuda"):
            assert fit("xgboost", Inputs(tuple("abcd"), ROWS, 1550), TARGET, Method()).device == "CPU"


def test_the_grids_are_the_papers():
    assert [len(grid(name)) for name in ("rf", "xgboost", "lightgbm", "svr", "knn")] == [25, 48, 48, 16, 5]
    assert all(MODELS[name].settings in grid(name) for name in MODELS if MODELS[name].grid)


@pytest.mark.parametrize(
    ("name", "shape", "weights"),
    [
        ("mlp", (13,), 14 * 64 + 65 * 32 + 33 * 16 + 17),
        ("dnn", (13,), 14 * 128 + 129 * 64 + 65 * 32 + 33 * 16 + 17 + 4 * (128 + 64 + 32)),
        ("lstm", (10, 5), 4 * 64 * (5 + 64 + 1) + 4 * 32 * (64 + 32 + 1) + 33),
        ("cnn", (13,), 4 * 64 + 193 * 128 + 385 * 256 + 257 * 128 + 129),
        ("cnn_lstm", (10, 5), 16 * 64 + 193 * 128 + 4 * 64 * (128 + 64 + 1) + 4 * 32 * 97 + 33 * 32 + 33),
        ("attention", (13,), 2 * 13 * 64 + 3 * 65 * 256 + 257 * 64 + 2 * 128 + 65 * 128 + 129 * 64 + 65 * 32 + 33),
    ],
)
def test_the_networks_have_the_papers_layers(name, shape, weights):
    from fsocore.ml.networks import build_network

    assert build_network(name, shape, 0).count_params() == weights


@pytest.mark.parametrize("name", NETWORKS)
def test_a_fit_carries_its_own_seed(name):
    from fsocore.ml.networks import build_network

    def start(seed, shared_seed):
        random.seed(shared_seed)
        network = build_network(name, (10, 5) if MODELS[name].is_sequence else (13,), seed)
        return np.concatenate([np.ravel(own.numpy()) for layer in network.layers for own in layer.variables])

    assert np.array_equal(start(1, shared_seed=5), start(1, shared_seed=6))
    assert not np.array_equal(start(1, shared_seed=5), start(2, shared_seed=5))


def without_dropout(name, shape, seed):
    import keras

    from fsocore.ml.networks import SeededLayers

    new = SeededLayers(seed)
    return keras.Sequential([keras.Input(shape), new.dense(8), new.dense(1, None)])


def test_the_compiled_epoch_trains_as_keras_fit_does():
    import keras

    from fsocore.ml.networks import Examples, train_network

    losses, training, held = [], Examples(ROWS[:500], TARGET[:500]), Examples(ROWS[500:], TARGET[500:])
    ours = train_network(without_dropout, "net", training, held, 1, 7, lambda *pair: losses.append(pair))
    plain, order = without_dropout("net", (4,), 7), np.random.default_rng(7).permutation(500)
    plain.compile(keras.optimizers.Adam(1e-3), "mse")
    history = plain.fit(ROWS[order], TARGET[order], 32, shuffle=False, validation_data=held, verbose=0).history
    assert losses[0] == pytest.approx((history["loss"][0], history["val_loss"][0]), rel=1e-4)
    for own, theirs in zip(ours.get_weights(), plain.get_weights(), strict=True):
        np.testing.assert_allclose(own, theirs, atol=1e-5)


def test_a_network_stops_early_keeps_its_best_epoch_and_repeats_itself():
    from fsocore.ml.fitting import network_examples

    inputs, noise, method = Inputs(tuple("abcd"), ROWS[:150], 1550), RNG.normal(size=150), Method(3)
    first, _, again = (fit("dnn", inputs, noise, own) for own in (method, Method(4), method))
    held_losses = [held for _, held in first.losses]
    assert len(held_losses) == np.argmin(held_losses) + 21 < 200
    rows, targets = network_examples("dnn", inputs, noise, method)[3]
    assert np.mean((first.model.core.predict(rows) - targets) ** 2) == pytest.approx(min(held_losses), rel=1e-4)
    assert again.losses == first.losses


@pytest.mark.parametrize("backend", ["jax", "torch"])
def test_the_other_backends_train_as_well(backend):
    if not is_installed(backend):
        pytest.skip(f"{backend} is not installed")
    # A process keeps the backend that it started with.
    command = [sys.executable, "-m", "pytest", __file__, "-k", "compiled_epoch or stops_early"]
    subprocess.run(command, env=os.environ | {"KERAS_BACKEND": backend, "CUDA_VISIBLE_DEVICES": "-1"}, check=True)


def test_a_window_is_the_ten_earlier_rows_of_one_regime():
    strata = np.array([0, 1] * 12 + [2] * 10, np.int8)
    before, following = windows(Inputs(("a",), np.zeros((34, 1)), 1550, strata=strata))
    assert following.tolist() == [20, 21, 22, 23]
    assert before[1].tolist() == list(range(1, 21, 2))


def test_trailing_columns_never_look_ahead_or_across_a_gap():
    times = np.datetime64("2024-01-01T00:00") + np.r_[0:300, 5000:5300] * np.timedelta64(10, "m")
    inputs, derivation = Inputs(tuple("abcd"), ROWS, 1550, times), Derivation(np.arange(4), np.array([[0, 1]]), True)
    whole = derivation.derive(inputs)[0]
    for rows in (np.arange(200), np.arange(300, 600)):
        np.testing.assert_allclose(derivation.derive(inputs.take(rows))[0], whole[rows], atol=1e-6)


@pytest.mark.parametrize("most_leaves", [15_000, 7])
def test_tree_shap_equals_shapleys_formula(most_leaves, monkeypatch):
    monkeypatch.setattr(tree_shap, "_MOST_LEAVES", most_leaves)
    forest, row, background = RandomForestRegressor(3, random_state=0).fit(ROWS, TARGET), ROWS[0], ROWS[1:9]

    def worth(known):
        return forest.predict(np.where(np.isin(range(4), known), row, background)).mean()

    expected = [
        sum(
            (worth([*known, feature]) - worth(known)) / (4 * comb(3, size))
            for size in range(4)
            for known in combinations(set(range(4)) - {feature}, size)
        )
        for feature in range(4)
    ]
    values, base = tree_shap.tree_shap(TreeArrays.from_sklearn(forest.estimators_), ROWS[:1], background)
    np.testing.assert_allclose([*values[0], base], [*expected, worth([])], atol=1e-4)
