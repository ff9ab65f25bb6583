import numpy as np
import pytest

from fsocore import FsoError, Link, Radio, open_site, read_record, site_availability
from fsocore.link import itu
from fsocore.physics.conditions import Cause
from fsocore.weather.record import Origin
from tests.availability.records import hours_of, record_of
from tests.network.networks import planned
from tests.notes import codes

BAGHDAD, JFK = {"latitude": 33.31, "longitude": 44.37}, {"latitude": 40.64, "longitude": -73.78}
LINK = Link(length_km=1.5)


@pytest.mark.parametrize(("place", "outage_pct"), [(BAGHDAD, 0.0036), (JFK, 0.017)])
def test_the_reference_radio_by_itu_r_p530(place, outage_pct):
    radio = site_availability(record_of(hours_of(1), 10), LINK, radio=Radio(), **place).as_dict()["radio"]
    assert radio["margin_db"] == pytest.approx(21.5, abs=0.06)
    assert [radio["rain_outage_pct"], 100 - radio["availability_pct"]] == pytest.approx([outage_pct] * 2, rel=0.03)


@pytest.mark.parametrize("pct", [0.002, 0.05, 0.8])
def test_the_tables_invert_iturs_own_curves(pct):
    rain, models = itu.rain_climate(1.3, 103.8), itu.itur_models()
    fade_db = models.itu530.rain_attenuation(1.3, 103.8, 0.73, 61, 0, pct, 0).value
    assert rain.time_faded_pct(fade_db, 0.73, 61, "horizontal") == pytest.approx(pct, rel=0.02)
    assert rain.time_above_pct(models.itu837.rainfall_rate(1.3, 103.8, pct).value) == pytest.approx(pct, rel=0.1)


def test_gas_and_fog_by_itu_r_p676_and_p840():
    assert [itu.gas_db_km(60), itu.gas_db_km(80)] == pytest.approx([15, 0.35], rel=0.05)
    assert itu.fog_db_km(80, np.array([0.3, 0.05]), np.array([10, 10])) == pytest.approx([0.167, 1.67], rel=0.01)


def test_rain_is_not_counted_twice():
    def down_pct(wet_hours, **place):
        rain_mm_h = np.where(np.arange(8760) < wet_hours, 60.0, 0.0)
        return (
            100 - site_availability(record_of(hours_of(1), 10, rain_mm_h=rain_mm_h), Link(), **place).availability_pct
        )

    by_itu = down_pct(0, **JFK)
    assert 0.1 < by_itu < 0.15 and down_pct(0) == 0
    assert down_pct(5, **JFK) == pytest.approx(by_itu)
    assert down_pct(50, **JFK) == pytest.approx(down_pct(50)) == pytest.approx(50 / 87.6)


def test_peaks_add_to_fog_and_do_not_hide_in_it():
    record = record_of(hours_of(1), np.where(np.arange(8760) < 876, 0.2, 10))
    clear = site_availability(record_of(hours_of(1), 10), **JFK)
    assert site_availability(record, **JFK).availability_pct == pytest.approx(0.9 * clear.availability_pct)
    assert len(clear.outages) == 0 < clear.cause_hours["Rain"]


def test_a_radio_carries_fog_until_the_fog_takes_it_too():
    def service(visibility_km, link):
        record = record_of(hours_of(1), np.where(np.arange(8760) < 876, visibility_km, 10), causes=Cause.FOG)
        return list(site_availability(record, link, radio=Radio(), **BAGHDAD).service_pct.values())

    assert service(0.1, LINK) == pytest.approx([90, 10, 0], abs=0.005)
    assert service(0.02, Link(length_km=5))[1:] == pytest.approx([0, 10], abs=0.15)


def test_the_longest_link_and_the_extra_margin_just_reach_the_target():
    def judged(**changes):
        return site_availability(
            open_site("jfk"), Link(length_km=2.5).changed(**changes), radio=Radio(), target_pct=99.98
        )

    goal = judged().goal(99.98)
    for changes, reaches in [
        ({"length_km": goal.max_length_km}, True),
        ({"length_km": goal.max_length_km + 0.001}, False),
        ({"power_dbm": 20.001 + goal.extra_margin_db}, True),
        ({"power_dbm": 19.98 + goal.extra_margin_db}, False),
    ]:
        assert (judged(**changes).availability_pct >= 99.98) == reaches
    assert judged().outage_grid.sum() == pytest.approx(judged().outage_hours)
    assert judged().goal(99).extra_margin_db == -np.inf


def test_a_radio_needs_a_place(run):
    with pytest.raises(FsoError, match="latitude and longitude"):
        site_availability(record_of(hours_of(0.01), 10), radio=Radio())
    assert "longitude is empty" in run("availability", "--site", "jfk", "--latitude", 40).stderr
    assert "Allowed: 6 to 86 GHz" in run("availability", "--site", "jfk", "--radio-ghz", 5).stderr


def test_the_shipped_rain_table_is_what_itur_gives():
    rng, models = np.random.default_rng(0), itu.itur_models()
    for latitude, longitude in [*zip(rng.uniform(-90, 90, 200), rng.uniform(-180, 180, 200), strict=True), (90, 180)]:
        expected = models.itu837.rainfall_rate(latitude, longitude, 0.01).value
        assert itu.rain_climate(latitude, longitude).rate_mm_h == pytest.approx(expected, abs=0.11)
    for cell in ((41, 2), (-23, -46), (64, -148)):
        rates = np.array([models.itu837.rainfall_rate(*cell, pct).value for pct in (1, 0.1, 0.010001, 0.001)])
        rain = itu.RainClimate(rates[2], cell)
        assert list(map(rain.time_above_pct, rates)) == pytest.approx([1, 0.1, 0.01, 0.001], rel=0.02)


def test_heavy_rain_counts_wherever_the_place_is_known_and_is_asked_about_where_it_is_not():
    def judged(length_km=2.5, origin=None, **settings):
        return site_availability(record_of(hours_of(3), [9, 10] * 13_140, origin=origin), Link(length_km), **settings)

    singapore = Origin("Test", latitude=1.36, longitude=103.99)
    assert judged(origin=singapore).verdict == judged(latitude=1.36, longitude=103.99).verdict == "fails"
    assert judged().verdict == "unproven" and "rain_needs_place" in codes(judged().notes)
    for result in (judged(origin=singapore, rain_peaks=False), judged(rain_peaks=False), judged(0.5)):
        assert result.verdict == "meets" and codes(result.notes) & {"rain_peaks_off", "rain_peaks_without_place"}


def test_barcelona_has_one_verdict(real_data):
    record = read_record(real_data / "weather" / "metar_barcelona.txt")
    [link] = planned("name,length_km,weather\nA,3.5,own\n", records={"own": record}).links
    alone = site_availability(record, Link(length_km=3.5))
    assert (link.verdict, link.availability_pct) == (alone.verdict, alone.availability_pct) and alone.verdict == "fails"
