import pytest

from fsocore import Link, Weather, open_site, plan, predict, predict_nowcast, site_availability, weather_from_metar
from fsocore.operations.air.margins import margins_of
from fsocore.planning.judge import Judge
from fsocore.present.planner import budget_lines
from tests.air.test_margins import outlook
from tests.network.networks import planned
from tests.notes import says

SHORT = Link(length_km=0.03)
OUTSIDE = {
    "absorption_band": {"wavelength_nm": 1380},
    "overload": {"overload_dbm": -10},
    "needs_tracking": {"divergence_mrad": 0.2},
    "turbulence_past_range": {"cn2": 1e-11, "length_km": 0.35, "power_dbm": 22},
    "past_quantum_limit": {"sensitivity_dbm": -45, "bit_rate_gbps": 100},
    "sway_past_tracker": {"tracking": True, "sway_mrad": 6, "divergence_mrad": 20, "power_dbm": 23},
    "sway_not_judged": {"rated_range_km": 1, "rated_attenuation_db_km": 9, "rating_only": True, "mount": "mast"},
    "past_vendors_length": {"longest_km": 0.02},
}


@pytest.mark.parametrize("code", OUTSIDE)
def test_outside_the_model_no_output_approves_and_each_says_why(code):
    link, site = SHORT.changed(**OUTSIDE[code]), open_site("lga")
    moment = plan(Weather(20, "fog"), link)
    [note] = [note for note in moment.assessment.notes if note.severity]
    assert (moment.verdict, note.code) == ("marginal", code) and str(note) in moment.reason

    rows = predict(b"visibility_km\n20\n", link)
    period = site_availability(site, link, target_pct=90)
    network = planned(f"name,length_km,weather\nA,{link.length_km},lga\n", link=link, target_pct=90)
    nowcast = predict_nowcast(site, link, model="jfk")
    air = margins_of(outlook({"pm2.5": 5, "RH": 40}, 5), Judge(link))
    verdicts = rows.table["verdict"][0], nowcast.state, air.verdict, period.verdict, network.links[0].verdict
    assert verdicts == ("marginal",) * 3 + ("unproven",) * 2
    for said in (rows.caveats, rows.table["caveat"], period.caveats, network.caveats, nowcast.caveats, air.caveats):
        assert str(note) in " ".join(said)
    assert str(note) in network.links[0].figures["reason"] and network.summary.startswith("0 of 1 link")


@pytest.mark.parametrize(
    "settings",
    [{}, {"divergence_mrad": 0.2, "tracking": True}, {"wavelength_nm": 1310}, {"cn2": 1e-13, "length_km": 3}],
)
def test_inside_the_model_the_same_link_is_up(settings):
    assert plan(Weather(20, "fog"), SHORT.changed(**settings)).verdict == "up"


def test_the_top_of_a_reported_class_of_rain_must_be_survived():
    storm = weather_from_metar("WSSS 150600Z 20010KT 9999 +TSRA 25/24")
    result = plan(storm, Link(length_km=2))
    assert result.verdict == "marginal" and says(result.reason, "top_of_rain_class")
    assert plan(storm.changed(rain_mm_h=7.6), Link(length_km=2)).verdict == "up"


def test_the_expected_level_leaves_out_the_reserve():
    calm, rough = (plan(Weather(23), Link(cn2=cn2)).as_dict() for cn2 in (0, 1e-13))
    assert (
        rough["expected_level_dbm"]
        == calm["expected_level_dbm"]
        == pytest.approx(20 - 3.10 - 23.52 - 1 - 0.79, abs=0.01)
    )
    assert rough["expected_level_dbm"] - rough["physics"]["received_dbm"] == pytest.approx(7.4, abs=0.05)
    assert dict(budget_lines(plan(Weather(23)).budget))["Expected level"] == "-8.4 dBm"


def test_the_reason_for_down_gives_each_cause_its_own_loss():
    result = plan(Weather(2, "fog", rain_mm_h=1, dust_mg_m3=1.5))
    assert "dust 7.8 dB" in result.reason and "rain 3.9 dB" in result.reason and "fog or haze 7.6 dB" in result.reason
