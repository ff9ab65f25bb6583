from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from sklearn.ensemble import RandomForestRegressor

from fsocore import FsoError
from fsocore.ml import trees as tree_kernel
from fsocore.ml.trees import TreeArrays, Trees


def fitted(features, constant=False):
    rng = np.random.default_rng(features)
    rows = rng.normal(size=(2000, features)).astype(np.float32)
    target = np.zeros(len(rows)) if constant else np.sin(3 * rows[:, 0]) + rows[:, -1] ** 2
    forest = RandomForestRegressor(5, max_features=min(features, 20), random_state=0).fit(rows, target)
    return forest, Trees(TreeArrays.from_sklearn(forest.estimators_), features), rng


@pytest.mark.parametrize("features", [1, 14, 16, 200])
@pytest.mark.parametrize("row_count", [1, 513, 40_000])
def test_the_kernel_equals_scikit_learn(features, row_count):
    forest, trees, rng = fitted(features)
    rows = rng.normal(size=(row_count, features)).astype(np.float32)
    mean, spread = trees.mean_and_spread(rows)
    assert np.abs(mean - forest.predict(rows)).max() < 1e-6
    assert np.abs(spread - np.std([tree.predict(rows) for tree in forest.estimators_], axis=0)).max() < 1e-5


def test_rows_on_a_threshold_go_the_same_way():
    forest, trees, _ = fitted(1)
    thresholds = forest.estimators_[0].tree_.threshold.astype(np.float32)
    rows = np.concatenate(
        [thresholds, np.nextafter(thresholds, np.float32(9)), np.nextafter(thresholds, np.float32(-9))]
    )
    assert np.abs(trees.mean_and_spread(rows[:, None])[0] - forest.predict(rows[:, None])).max() < 1e-6


def test_trees_that_are_one_leaf_and_no_rows():
    _, trees, _ = fitted(3, constant=True)
    assert trees.mean_and_spread(np.ones((2, 3)))[0].tolist() == [0, 0]
    assert len(trees.mean_and_spread(np.ones((0, 3)))[0]) == 0


def test_the_wrong_number_of_columns_is_refused():
    with pytest.raises(FsoError, match="takes 3 columns"):
        fitted(3)[1].mean_and_spread(np.ones((2, 2)))


def test_concurrent_callers_get_the_same_answer():
    _, trees, rng = fitted(14)
    rows = rng.normal(size=(50_000, 14))
    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(lambda threads: trees.mean_and_spread(rows, threads)[0], [1, 2, 3, 4]))
    assert all(np.array_equal(answer, answers[0]) for answer in answers)


def test_the_numpy_walk_equals_the_compiled_one(monkeypatch):
    _, trees, rng = fitted(14)
    rows = rng.normal(size=(20, 14))
    answers = []
    for walks in (10**6, 0):
        monkeypatch.setattr(tree_kernel, "_walks_before_compiling", walks)
        answers.append(trees.mean_and_spread(rows))
    np.testing.assert_array_equal(*answers)
