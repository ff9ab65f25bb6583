import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from fsocore.ml.inputs import Inputs, Scaling, folds, hold_out
from fsocore.ml.scores import bootstrap_intervals, holm, paired_p_value, scores


def rows(count, **more):
    return Inputs(("a",), np.zeros((count, 1)), 1550, **more)


def test_the_stratified_split_has_the_papers_counts():
    strata = np.repeat(np.arange(5, dtype=np.int8), [814, 375, 157, 111, 43])
    split = hold_out(rows(1500, strata=strata), 0.2, 42)
    assert np.bincount(strata[split.test]).tolist() == [163, 75, 31, 22, 9]


@given(st.lists(st.integers(0, 4), min_size=20, max_size=200), st.integers(2, 10), st.integers(0, 99))
def test_folds_part_the_rows_evenly(strata, count, seed):
    strata = np.array(strata, np.int8)
    parts = folds(rows(len(strata), strata=strata), count, seed)
    assert sorted(np.concatenate([part.test for part in parts])) == list(range(len(strata)))
    assert all(sorted([*part.train, *part.test]) == list(range(len(strata))) for part in parts)
    assert np.ptp([np.bincount(strata[part.test], minlength=5) for part in parts], axis=0).max() <= 1


@given(st.lists(st.integers(0, 3), min_size=40, max_size=200).filter(lambda steps: sum(steps[1:20])), st.integers(2, 5))
def test_a_series_is_only_ever_tested_on_later_moments(steps, count):
    inputs = rows(len(steps), times=np.cumsum(steps).astype("datetime64[h]"))
    for part in [hold_out(inputs, 0.2, 0), *folds(inputs, count, 0)]:
        assert inputs.times[part.train].max() < inputs.times[part.test].min()


def test_scalers_fill_with_the_median_and_survive_a_constant():
    values = np.array([[1, 7, np.nan], [np.nan, 7, np.nan], [2, 7, np.nan], [9, 7, np.nan]])
    assert Scaling.min_max(values).apply(values).T.tolist() == [[0, 0.125, 0.125, 1], [0] * 4, [0] * 4]
    np.testing.assert_allclose(Scaling.standard(values).apply(values)[:, 0], stats.zscore([1, 2, 2, 9]))


def test_the_bootstrap_interval_agrees_with_scipy():
    errors = np.random.default_rng(0).normal(size=400)
    theirs = stats.bootstrap([errors], lambda x, axis: np.sqrt(np.mean(x**2, axis)), method="percentile", rng=1)
    actual = np.arange(400.0)
    ours = bootstrap_intervals(actual, actual + errors, 400, 0)["rmse"]
    assert ours == pytest.approx(list(theirs.confidence_interval), rel=0.01)


def test_the_paired_test_agrees_with_scipys_exact_one():
    first, second = np.random.default_rng(0).normal([[0.8], [0]], 1, (2, 12))
    exact = stats.permutation_test([first - second], np.mean, permutation_type="samples").pvalue
    assert paired_p_value(first, second, 12, 0) == pytest.approx(exact, abs=0.01)
    assert paired_p_value(first, first, 12, 0) == 1


def test_blocks_keep_lasting_errors_from_looking_significant():
    losses = np.repeat(np.random.default_rng(0).normal(size=(40, 2, 20)), 20, axis=2)
    by_row, by_block = (np.mean([paired_p_value(*pair, blocks, 0) < 0.05 for pair in losses]) for blocks in (400, 20))
    assert by_block <= 0.125 and by_row > 0.4


def test_holm_by_hand():
    assert holm(np.array([0.04, 0.01, 0.03, 0.5])) == pytest.approx([0.09, 0.04, 0.09, 0.5])


def test_r2_is_undefined_for_a_constant():
    assert np.isnan(scores(np.full(5, 1e-14), np.zeros(5))["r2"])
