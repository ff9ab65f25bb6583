import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fsocore import FsoError, Link, Radio, Weather, open_site, plan, preset_link, preset_radio, site_availability
from fsocore.core.quantities import TARGETS
from fsocore.link import itu
from fsocore.link.catalogue import shipped
from fsocore.physics.conditions import Cause
from tests.availability.records import hours_of, record_of
from tests.notes import codes

BAGHDAD = {"latitude": 33.31, "longitude": 44.37}
RATES = {10: -24, 2.5: -29, 1: -35}
LINK = Link(length_km=1, bit_rate_gbps=10, sensitivity_dbm=-24, fallback_rates=[(2.5, -29), (1, -35)])


def foggy(hours, visibility_km=0.1):
    return record_of(
        hours_of(3), np.where(np.arange(26_280) % 8760 < hours, visibility_km, [9, 10] * 13_140), causes=Cause.FOG
    )


def test_availability_at_each_rate_equals_a_plain_loop_over_the_reports():
    visibilities_km = np.random.default_rng(0).lognormal(0, 1, 300).round(2).clip(0.05)
    result = site_availability(record_of(hours_of(1)[:300], visibilities_km, causes=Cause.FOG), LINK)
    carried = []
    for visibility_km in visibilities_km:
        received_dbm = plan(Weather(visibility_km, "fog", humidity_pct=90), LINK).judged.received_dbm
        carried.append(max((rate for rate, dbm in RATES.items() if received_dbm >= dbm), default=0))
    expected = [(rate, 100 * np.mean(np.array(carried) >= rate)) for rate in sorted(RATES)]
    found = result.as_dict()
    assert np.array([(own["rate_gbps"], own["availability_pct"]) for own in found["by_rate"]]) == pytest.approx(
        np.array(expected)
    )
    assert found["mean_gbps"] == pytest.approx(np.mean(carried)) and len(set(carried)) == 4


@settings(max_examples=40)
@given(
    st.sampled_from([*shipped().terminals]),
    st.sampled_from([None, *shipped().radio_sets]),
    st.floats(0.1, 20),
    st.floats(0.01, 30),
)
def test_availability_never_rises_with_the_rate(terminal, radio, length_km, rate_gbps):
    link, radio = preset_link(terminal, Link(length_km)), radio and preset_radio(radio)
    result = site_availability(open_site("jfk"), link, radio=radio, rate_gbps=rate_gbps)
    table = np.array(result.capacity.by_rate)
    assert (np.diff(table[:, 1:], axis=0) <= 1e-9).all() and (table[:, 1] >= table[:, 2:].max(axis=1) - 1e-9).all()
    assert result.availability_pct == pytest.approx(next((own[1] for own in table if own[0] >= rate_gbps), 0))
    assert 0 <= result.as_dict()["mean_gbps"] <= table[-1, 0]


def test_a_one_rate_terminal_gives_the_figure_that_it_always_gave(run_json):
    asked = "availability", "--site", "jfk", "--length-km", 0.8
    plain, at_rate, too_fast = (run_json(*asked, *more) for more in ((), ("--rate-gbps", 1), ("--rate-gbps", 10)))
    assert plain["availability_pct"] == at_rate["availability_pct"] == pytest.approx(98.64452060582363, abs=1e-9)
    assert plain["mean_gbps"] == pytest.approx(plain["availability_pct"] / 100) and "at 1 Gbit/s," in plain["reason"]
    assert (too_fast["verdict"], too_fast["availability_pct"], too_fast["max_length_km"]) == ("fails", 0, 0)


def test_every_target_must_be_met_and_the_longest_link_meets_all():
    record = foggy(438, np.where(np.arange(26_280) == 0, 0.1, [0.24, 0.25] * 13_140))

    def judged(targets, length_km=0.5):
        return site_availability(record, LINK.changed(length_km=length_km), targets=targets, rain_peaks=False)

    assert judged([(10, 50), (1, 99.9)]).verdict == "meets"
    both = judged("10 Gbit/s for 99%, 1 at 99.9")
    assert (both.verdict, both.target, [own.verdict for own in both.each]) == ("fails", (10, 99), ["fails", "meets"])
    assert both.availability_pct == pytest.approx(95) and "1 Gbit/s for 99.9% (99.9961%, meets)" in both.reason
    assert [judged(both.targets, both.max_length_km + more).verdict != "fails" for more in (0, 0.001)] == [True, False]


@pytest.mark.parametrize(
    "text", ["10@99,1@99.99", "1 at 99,99; 10 at 99", "10 Gbps: 99 %, 1:99.99", [(1, 99.99), (10, "99")]]
)
def test_targets_as_people_type_them(text):
    assert TARGETS.check(text) == "10 at 99; 1 at 99.99"


@pytest.mark.parametrize("text", ["10", "10 at", "10 at 99 at 5", "fast at 99", "10 at 101", [3], "1 at 99;" * 30])
def test_bad_targets_are_refused(text):
    with pytest.raises(FsoError, match=r"targets.*Allowed"):
        TARGETS.check(text)


def test_with_no_rate_stated_the_headline_says_what_its_figure_is_for():
    result = site_availability(foggy(876), Link(length_km=1), radio=Radio(), **BAGHDAD)
    assert result.verdict == "meets" and "at 100 Mbit/s or more" in result.reason
    assert "full rate of 1 Gbit/s for 89.99% of the time" in result.reason
    assert result.capacity.means_gbps == pytest.approx([0.91, 0.9, 0.1], abs=1e-3)


def test_a_link_whose_laser_is_down_in_median_weather_never_simply_meets():
    dark = site_availability(foggy(5000), Link(length_km=1), radio=Radio(), **BAGHDAD)
    assert dark.availability_pct > 99.99 and dark.verdict == "marginal" and "light_mostly_down" in codes(dark.notes)
    alone = site_availability(foggy(5000), Link(length_km=1), radio=Radio(radio_only=True), **BAGHDAD)
    assert (alone.verdict, alone.safety, alone.capacity.means_gbps[1]) == ("meets", None, 0)


def test_equipment_failures_stand_beside_the_weather():
    link, unit = Link(length_km=1, mtbf_h=9_900, repair_h=100), 0.99
    light = site_availability(foggy(876), link, rain_peaks=False, target_pct=89)
    assert light.faults[:2] == pytest.approx((100 * unit**2, 90 * unit**2)) and "faults_miss_target" in codes(
        light.notes
    )
    both = site_availability(
        foggy(876), link.changed(length_km=0.3, power_dbm=5), radio=Radio(radio_mtbf_h=9_900), **BAGHDAD
    )
    path = unit**2
    assert both.faults[:2] == pytest.approx(
        (100 * (1 - (1 - path) ** 2), 100 * (path + 0.9 * path * (1 - path))), abs=1e-3
    )
    assert (light.faults.is_assumed, site_availability(foggy(0)).faults.is_assumed) == (False, True)


def test_the_radio_must_survive_its_own_alternative_model():
    def judged(target_pct):
        link = Link(length_km=4, required_margin_db=0)
        return site_availability(
            foggy(0), link, radio=Radio(radio_only=True), target_pct=target_pct, latitude=1.3, longitude=103.8
        )

    by_p530, by_cell = judged(99).availability_pct, judged(99).spread[-1].availability_pct
    rate_mm_h = itu.rain_law(80, "vertical").rate_mm_h(Radio().margin_db(4) / 4)
    assert by_cell == pytest.approx(100 - itu.rain_climate(1.3, 103.8).time_above_pct(rate_mm_h)) and by_cell < by_p530
    notes = judged((by_p530 + by_cell) / 2).assessment.notes
    assert "by_rain_cell" in [note.values["reading"].code for note in notes if note.code == "misses_by_alternative"]


@pytest.mark.parametrize(("latitude", "longitude"), [(40, -74), (60, 11), (-7, 112)])
def test_multipath_by_itu_r_p530(latitude, longitude):
    rain, model = itu.rain_climate(latitude, longitude), itu.itur_models().itu530
    worst_month_pct = model.multipath_loss_for_A(latitude, longitude, 0, 0, 30, 11, 40).value
    cosine = abs(math.cos(math.radians(2 * latitude))) ** 0.7
    to_year_db = 10.5 - 5.6 * math.log10(1.1 + (cosine if abs(latitude) <= 45 else -cosine)) - 2.7 * math.log10(30)
    assert rain.multipath_pct(40, 30, 11) == pytest.approx(worst_month_pct * 10 ** (-to_year_db / 10))
    curve = np.array([rain.multipath_pct(db, 30, 11) for db in np.arange(0, 45, 0.01)])
    assert curve[0] == pytest.approx(63.2, abs=0.1) and (np.abs(np.diff(np.log(curve)) + 0.01) < 0.01).all()
    assert rain.multipath_pct(20, 4, 11) == rain.multipath_pct(20, 30, 80) == 0


def test_multipath_takes_a_long_microwave_link_down():
    radio = Radio(6, 29, 35, -60, radio_only=True)
    result = site_availability(foggy(0), Link(length_km=50), radio=radio, **BAGHDAD)
    multipath_pct = result.radio_figures["multipath_outage_pct"]
    assert multipath_pct > 0.1 and 100 - result.availability_pct == pytest.approx(multipath_pct, rel=0.01)
    assert result.cause_hours["Multipath"] == pytest.approx(result.outage_hours, rel=0.01)


def test_the_planner_names_the_rate_that_is_left(run_json):
    asked = "plan", "--visibility-km", 1.3, "--cause", "fog", "--preset", "tracked-medium"
    full, slow = run_json(*asked), run_json(*asked, "--rate-gbps", 1)
    assert (full["verdict"], full["rate_gbps"]) == ("down", 1.25) and "falls back to 1.25 Gbit/s" in full["reason"]
    assert slow["verdict"] != "down" and slow["judged"]["margin_db"] == pytest.approx(full["by_rate"][-1]["margin_db"])
    assert run_json(*asked, "--bit-rate-gbps", 1)["judged"]["margin_db"] == pytest.approx(slow["judged"]["margin_db"])
