import numpy as np
import pytest

from fsocore import FsoError, explain, open_run, train
from fsocore.ml.study.explanation import TREE_MODELS, explain_planner, stored_explanation
from tests.study.logs import turbulent_site

pytestmark = pytest.mark.slow

PAPER_FEATURES = {"visibility_km", "rain_mm_h", "snow_mm_h", "dust_mg_m3", "temperature_c", "humidity_pct"}
PAPER_FEATURES |= {"wind_m_s", "pressure_hpa", "month", "season"}


def total(explanation):
    return explanation.base + np.sum(list(explanation.shap.values()), axis=0)


@pytest.mark.parametrize("model", TREE_MODELS)
def test_values_add_up_to_the_prediction(model, small_study):
    explanation = explain(model, small_study.run.id)
    np.testing.assert_allclose(total(explanation), small_study.predictions[model], atol=1e-4)
    assert sum(explanation.importance.values()) == pytest.approx(1)
    assert stored_explanation(model, small_study.run.id) == explanation
    if model != "best":
        assert set(explanation.shap) == set(explanation.impurity) == PAPER_FEATURES
        assert next(iter(explanation.importance)) == "dust_mg_m3"


@pytest.mark.parametrize("model", TREE_MODELS)
@pytest.mark.parametrize("run", ["paper", "planning"])
def test_the_recorded_values_belong_to_the_recorded_models(model, run):
    explanation, predicted = stored_explanation(model, run), open_run(run).predictions[model]
    np.testing.assert_allclose(total(explanation), explanation.predicted, atol=2e-3)
    assert np.isin(explanation.predicted, predicted).all()


def test_the_planners_forest_is_explained_despite_its_huge_trees():
    fresh, shipped = explain_planner(), explain("planner")
    np.testing.assert_allclose(total(fresh), fresh.predicted, atol=1e-5)
    assert shipped.importance == pytest.approx(fresh.importance, abs=1e-4)
    assert fresh.importance["pressure_hpa"] < 0.001 < 0.3 < fresh.importance["visibility_km"]


def test_a_series_is_explained_by_its_measured_columns():
    study = train(turbulent_site(1000), target="strength", log_target=True, models="best", folds=0)
    explanation = explain("best", study.run.id)
    np.testing.assert_allclose(total(explanation), study.predictions["best"], atol=1e-4)
    assert list(explanation.importance)[:2] == ["lower − upper", "time_of_day"]


@pytest.mark.parametrize(
    ("model", "run", "message"),
    [("svr", "paper", "no trees"), ("rff", "paper", "Did you mean rf"), ("rf", "../x", "no run")],
)
def test_what_cannot_be_explained_is_refused(model, run, message):
    with pytest.raises(FsoError, match=message):
        explain(model, run)
