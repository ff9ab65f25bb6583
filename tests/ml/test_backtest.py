import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fsocore.ml.backtest import Backtest, ForecastSteps


@given(st.lists(st.booleans(), min_size=2, max_size=60), st.integers(1, 8), st.integers(0, 60))
def test_training_never_reaches_into_the_test(has_reading, lead, test_from):
    usable = [at for at in range(len(has_reading) - lead) if has_reading[at] and has_reading[at + lead]]
    steps = ForecastSteps.of(np.array(has_reading), lead, test_from)
    assert steps.train.tolist() == [at for at in usable if at + lead < test_from]
    assert steps.test.tolist() == [at for at in usable if at >= test_from]


def test_scores_worked_by_hand():
    actual = np.array([1.0, 2, 3, 4])
    forecasts = {
        "persistence": actual + 2,
        "ours": actual + np.array([1, -1, 1, -1]),
        "low": np.full(4, 2),
        "high": actual,
    }
    tested = Backtest(actual, forecasts)
    assert (tested.rmse("ours"), tested.skill("ours"), tested.coverage_pct("low", "high")) == (1, 0.5, 75)
    # Of the 16 ways to swap four blocks, two give as large a difference.
    assert tested.p_value("ours", "persistence", 4) == pytest.approx(2 / 16, abs=0.01)


@pytest.mark.parametrize("scale", [1e-12, 1, 1e9])
def test_skill_needs_a_baseline_that_errs_in_any_unit(scale):
    actual = scale * np.array([1.0, 2, 3])
    tested = Backtest(actual, {"ours": 1.1 * actual, "persistence": 1.2 * actual, "exact": actual * (1 + 1e-15)})
    assert tested.skill("ours") == pytest.approx(0.5) and tested.skill("ours", "exact") is None
