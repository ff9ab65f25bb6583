"""Stored models in place of the planner's forest."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given

from fsocore import FsoError, Link, Weather, open_run, plan, predict
from fsocore.ml.stored_model import why_not_in_planner
from fsocore.planning.whatif.planner import plan_scenario
from fsocore.planning.whatif.scenario import Scenario, scenario_from_query
from fsocore.planning.whatif.sweeps import why
from tests.notes import codes, says
from tests.strategies import log_floats
from tests.study.logs import kim_db_km

pytestmark = pytest.mark.slow


@pytest.fixture
def site(site_study):
    return f"{site_study.run.id}/best"


def test_a_site_that_is_worse_than_the_physics_takes_the_link_down(site):
    weather, link = Weather(1.7, "fog"), Link(required_margin_db=1)
    result = plan(weather, link, model=site)
    assert result.model.attenuation_db_km == pytest.approx(0.07 + 1.5 * kim_db_km(np.array(1.7)), rel=0.01)
    assert plan(weather, link).verdict == "up" and result.verdict == "down" and not result.point.learned_notes
    assert result.interval_db_km[0] < result.model.attenuation_db_km < result.interval_db_km[1]
    assert plan(Weather(10, "fog"), model=site).headroom.fails_at_visibility_km > 1.7


@pytest.mark.parametrize(
    ("weather", "link", "named"),
    [
        (Weather(0.2, "fog"), Link(length_km=0.4), "Visibility"),
        (Weather(1.7, "fog", rain_mm_h=0.1), Link(), "Rain"),
        (Weather(1.7, "fog", temperature_c=35), Link(), "Temperature"),
        (Weather(2.5, "fog"), Link(wavelength_nm=850, length_km=2.5), "Wavelength"),
    ],
)
def test_outside_its_range_the_model_keeps_what_it_learned(site, weather, link, named):
    result = plan(weather, link, model=site)
    assert result.judged is result.model
    assert result.model.attenuation_db_km > 1.2 * result.physics.attenuation_db_km
    assert named in [note.values["label"] for note in result.notes if note.code == "past_log_range"]


@pytest.mark.parametrize(
    ("edge", "beyond"),
    [
        ({"temperature_c": 20}, {"temperature_c": 23}),
        ({"wavelength_nm": 1550}, {"wavelength_nm": 1560}),
        ({"rain_mm_h": 0}, {"rain_mm_h": 0.01}),
        ({"visibility_km": 0.3}, {"visibility_km": 0.1}),
    ],
)
@given(log_floats(0.3, 20))
def test_leaving_the_logs_range_never_lowers_the_loss(site_study, edge, beyond, visibility_km):
    scenario = Scenario(Weather(visibility_km, "fog"), model=f"{site_study.run.id}/best")
    at_edge, outside = (plan_scenario(scenario.changed(**own)).model.attenuation_db_km for own in (edge, beyond))
    assert outside >= at_edge


def test_a_model_of_the_papers_data_never_decides():
    result = plan(Weather(2, "dust"), model="paper/rf")
    assert result.judged.attenuation_db_km == result.physics.attenuation_db_km < result.model.attenuation_db_km
    assert "model_not_for_planning" in codes(result.notes)


def test_every_single_row_model_can_be_chosen_and_none_approves_what_the_physics_refuses():
    study = open_run("planning")
    usable = [name for name, model in study.models.items() if why_not_in_planner(study.data, model) is None]
    assert len(usable) == 14
    for name in usable:
        result = plan(Weather(1, "fog"), model=f"planning/{name}")
        assert result.verdict == "down" and np.isfinite(result.model.attenuation_db_km)


@pytest.mark.parametrize(
    ("model", "message"),
    [("paper/lstm", "ten rows before"), ("rf", "a run and one of its models"), ("../../etc/rf", "Give a run")],
)
def test_what_the_planner_cannot_use_is_refused(model, message):
    with pytest.raises(FsoError, match=message):
        plan(Weather(5), model=model)


def test_a_table_is_predicted_by_the_stored_model(site):
    table = predict(pd.DataFrame({"visibility_km": [2.0, 0.1]}), model=site).table
    assert table["model_db_km"][0] == pytest.approx(1.5 * table["physics_db_km"][0], rel=0.02)
    assert table["caveat"][0] == "" and says(table["caveat"][1], "past_log_range")


def test_the_address_holds_the_model(site):
    scenario = Scenario(model=site)
    assert scenario_from_query(scenario.query()) == (scenario, [])
    assert "no run 'gone'" in scenario_from_query({"model": "gone/rf"})[1][0]


@pytest.mark.parametrize("model", ["", "planning/xgboost"])
def test_why_adds_up_to_the_number_shown(model):
    result = plan(Weather(0.8, "snow", rain_mm_h=3, temperature_c=-4, wind_m_s=9), model=model)
    reasons = why(result)
    assert reasons.clear_db_km + sum(reasons.contributions_db_km.values()) == pytest.approx(
        result.model.attenuation_db_km
    )


def test_why_gives_a_lone_input_the_whole_change():
    # 25 mm/h takes 10.26 dB/km, and leaves none of the clear day's haze.
    reasons = why(plan(Weather(23, rain_mm_h=25), model="planning/best"))
    assert reasons.contributions_db_km == pytest.approx({"rain_mm_h": 10.26 + 0.07 - 0.262}, abs=0.01)
