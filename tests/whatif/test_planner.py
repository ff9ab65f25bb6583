from dataclasses import replace

import numpy as np
import plotly.graph_objects as go
import pytest
from hypothesis import given

from fsocore import Link, Models, Weather, plan, weather_from_metar
from fsocore.core.notes import Note
from fsocore.link.budget import budget
from fsocore.link.catalogue import shipped
from fsocore.planning.whatif.planner import plan_scenario
from fsocore.planning.whatif.scenario import Scenario, scenario_from_query
from fsocore.planning.whatif.sweeps import SWEEPABLE, sweep_weather
from fsocore.present.charts import planner as charts
from fsocore.present.planner import other_settings
from fsocore.weather.observation import SCENARIOS
from tests.notes import codes, values
from tests.strategies import links, weathers


@pytest.mark.parametrize(
    ("weather", "link", "verdict", "code"),
    [
        (weather_from_metar("ORBI 151200Z 32025KT 2000 BLDU NSC 41/02 Q1002"), Link(), "down", "no_margin"),
        (Weather(2), Link(), "marginal", "if_dust"),
        (Weather(2, "haze"), Link(), "marginal", "if_dust"),
        (Weather(2, "dust", dust_mg_m3=0), Link(), "marginal", "if_dust"),
        (Weather(2, "rain", rain_mm_h=0), Link(), "marginal", "if_dust"),
        (weather_from_metar("ORBI 151200Z 32025KT 2500 -RA HZ 35/05 Q1002"), Link(), "marginal", "if_dust"),
        (weather_from_metar("ORBI 151200Z 32025KT 2500 -RA 15/14 Q1002"), Link(), "up", None),
        (Weather(2, "fog"), Link(), "up", None),
        (Weather(2, humidity_pct=90), Link(), "up", None),
        (Weather(1.7, "fog"), Link(), "marginal", "short_margin"),
        (Weather(5, "dust"), Link(), "marginal", "by_model"),
        (Weather(0.9, "fog"), Link(length_km=1.6), "marginal", "by_model"),
        (Weather(30), Link(length_km=60), "down", "no_margin"),
        (Weather(0.4, "fog"), Link(length_km=0.5), "up", None),
        (Weather(0.4, "fog", visibility_is_upper_bound=True), Link(length_km=0.5), "down", "visibility_is_bound"),
        (Weather(0.4, "fog", visibility_is_upper_bound=True), Link(length_km=0.03), "up", None),
    ],
)
def test_verdicts(weather, link, verdict, code):
    result = plan(weather, link)
    assert result.verdict == verdict
    assert code in codes(result.assessment.notes) if code else result.assessment.is_approved


@given(weathers, links)
def test_the_verdict_goes_by_the_worse_of_forest_and_physics(weather, link):
    result = plan(weather, link)
    worse_db = min(result.model.margin_db, result.physics.margin_db)
    assert (result.verdict == "down") == (worse_db < 0)
    assert result.verdict != "up" or worse_db >= link.required_margin_db
    for side in (result.model, result.physics):
        assert (side.margin_db >= 0) == (side.snr_db >= 20 * np.log10(6)) == (side.ber <= 9.8659e-10)


def test_beyond_the_forests_range_the_physics_decides():
    result = plan(Weather(30, rain_mm_h=350), Link(length_km=0.8))
    assert result.model.margin_db > 0 > result.physics.margin_db
    assert result.verdict == "down"
    assert values(result.notes, "past_forest_range")["high"] == 150


def test_visibility_under_the_floor_is_computed_at_the_floor():
    result = plan(Weather(0))
    assert result.physics.attenuation_db_km == pytest.approx(16.99 / 0.02 + 0.07)
    assert values(result.notes, "visibility_under_floor") == {"km": 0.02}


def test_every_result_states_the_visibility_convention():
    assert plan(Weather(0.3)).notes[0].code == "read_at_contrast"
    mor = plan(Weather(0.3, visibility_kind="mor"))
    assert mor.notes[0].code == "read_as_mor"
    assert mor.physics.attenuation_db_km == pytest.approx(56.63 / 1.306 + 0.07, abs=0.01)


def test_a_chosen_alternative_moves_the_physics_but_cannot_approve_what_the_forest_fails():
    result = plan(Weather(0.5, "fog"), Link(length_km=1.1), Models(fog_model="kruse"))
    assert result.physics.margin_db > 3
    assert result.verdict == "down"
    assert "model_out_of_range" in codes(plan(Weather(9), models=Models(fog_model="ijaz")).notes)


@given(weathers, links)
def test_every_fix_works_when_applied(weather, link):
    fixes = plan(weather, link).fixes
    for fix in fixes.options if fixes else []:
        if fix.closes_at is not None:
            assert plan(weather, link.changed(**{fix.setting: fix.closes_at})).verdict != "down"
        if fix.up_at is not None:
            assert plan(weather, link.changed(**{fix.setting: fix.up_at})).verdict == "up"


def test_fixes_are_the_least_change_and_power_carries_a_caution():
    result = plan(Weather(1.3, "fog"))
    short_db = -min(result.model.margin_db, result.physics.margin_db)
    length, power, *_ = result.fixes.options
    assert length.closes_at == pytest.approx(min(result.model.range_km, result.physics.range_km), abs=0.01)
    assert power.closes_at == pytest.approx(20 + short_db, abs=0.1)
    assert "Laser safety" in power.caution
    assert not result.fixes.no_optical_fix


def test_dense_fog_has_no_optical_fix():
    fixes = plan(SCENARIOS["Dense fog"]).fixes
    assert fixes.no_optical_fix
    assert fixes.summary.startswith("No optical fix")
    assert [fix.setting for fix in fixes.options if fix.closes_at] == ["length_km"]


@pytest.mark.parametrize("cause", ["unknown", "dust", "snow", "rain"])
def test_a_working_link_fails_where_the_headroom_says(cause):
    weather = Weather(20, cause)
    headroom = plan(weather).headroom
    for name, value, easier in (
        ("visibility_km", headroom.fails_at_visibility_km, 1.05),
        ("rain_mm_h", headroom.fails_at_rain_mm_h, 0.9),
    ):
        assert plan(weather.changed(**{name: value})).verdict == "down"
        assert plan(weather.changed(**{name: value * easier})).verdict != "down"


def test_a_short_link_outlasts_the_sliders():
    headroom = plan(Weather(20), Link(length_km=0.03)).headroom
    assert (headroom.fails_at_visibility_km, headroom.fails_at_rain_mm_h) == (None, None)


@given(weathers, links)
def test_the_url_reproduces_the_scenario(weather, link):
    scenario = Scenario(replace(weather, visibility_is_upper_bound=True), link, Models(rain_model="japan"))
    assert scenario_from_query(dict(sorted(scenario.query().items(), reverse=True))) == (scenario, [])


def test_the_url_reproduces_a_rating():
    scenario = Scenario(link=Link(rated_range_km=2, rated_attenuation_db_km=10, power_dbm=25))
    assert scenario_from_query(scenario.query()) == (scenario, [])


@pytest.mark.parametrize("name", SWEEPABLE)
def test_each_sweep_passes_through_the_present_point(name):
    result = plan(Weather(2.2, "rain", None, 0.3, 1.1, -4, 40, 7, 990, 3))
    sweep = sweep_weather(result, name)
    (at,) = np.flatnonzero(sweep.values == sweep.present)
    assert (sweep.model[at], sweep.physics[at]) == pytest.approx(
        (result.model.attenuation_db_km, result.physics.attenuation_db_km)
    )
    assert np.all((sweep.rivals_low <= sweep.physics) & (sweep.physics <= sweep.rivals_high))


@pytest.mark.parametrize("weather", SCENARIOS.values(), ids=SCENARIOS)
def test_charts_are_valid_plotly_and_the_waterfall_adds_up(weather):
    result = plan(weather)
    drawn = [charts.attenuation_chart(result, name) for name in ("visibility_km", "month")]
    drawn += [chart(result) for chart in (charts.distance_chart, charts.causes_chart, charts.budget_chart)]
    for figure in drawn:
        assert {"Forest", "Physics"} <= {trace.name for trace in go.Figure(figure._asdict()).data}
    *steps, margin = drawn[-1].data[0]["x"]
    assert sum(steps) == pytest.approx(margin) == budget(Link(), result.physics.attenuation_db_km).margin_db


def test_pins_that_differ_read_differently():
    changes = [{}, {"power_dbm": 25}, {"cn2": 1e-13}, {"humidity_pct": 90}, {"fog_model": "kruse"}]
    assert len({other_settings(plan_scenario(Scenario().changed(**c)), shipped()) for c in changes}) == len(changes)


@pytest.mark.parametrize(
    ("settings", "note"),
    [
        ({"wavelength_nm": 1380}, Note("absorption_band", wavelength_nm=1380)),
        ({"divergence_mrad": 0.01}, Note("diffraction_limited", mrad=0.0789)),
        ({"divergence_mrad": 0.2}, Note("needs_tracking", mrad=0.5)),
        ({"rated_range_km": 2, "rated_attenuation_db_km": 10}, Note("rated_link")),
    ],
)
def test_a_doubtful_link_carries_a_caveat(settings, note):
    found = values(plan(Weather(10), Link(**settings)).notes, note.code)
    assert {name: found[name] for name in note.values} == pytest.approx(note.values, rel=1e-3)
    assert note.code not in codes(plan(Weather(10)).notes)


@pytest.mark.parametrize("weather", [Weather(2, "dust"), Weather(0.8, "fog", dust_mg_m3=1.5)])
def test_the_reason_for_down_gives_each_cause_its_own_loss(weather):
    result = plan(weather)
    largest_db = 3 * max(result.causes_db_km.values())
    assert result.verdict == "down" and f"{largest_db:.1f} dB" in result.reason
