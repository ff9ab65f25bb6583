import numpy as np
import pandas as pd
import pytest
from pvlib.solarposition import get_solarposition

from fsocore import FsoError, Link, open_site, plan, predict, read_record, site_availability, weather_from_metar
from fsocore.physics.conditions import Cause
from fsocore.physics.visibility import CONVENTIONS
from fsocore.weather import download
from fsocore.weather.conventions import sun_is_up
from fsocore.weather.metar import parse_metar
from tests.availability.records import CHECK_LINK
from tests.weather.archives import ARCHIVES, DUSTLESS

MILE = 1.609344


def conventions(record):
    return {CONVENTIONS[own] for own in record.conditions.convention}


@pytest.mark.parametrize("place", [(40.6, -73.8), (-33.9, 151.2), (78.2, 15.5), (1.3, 103.8)])
def test_daylight_agrees_with_pvlib(place):
    times = pd.date_range("1995", "2035", periods=5001, tz="UTC").floor("s").as_unit("s")
    elevation_deg = get_solarposition(times, *place)["elevation"].to_numpy()
    is_clear_cut = np.abs(elevation_deg) > 0.03
    assert (sun_is_up(times.asi8, place) == (elevation_deg > 0))[is_clear_cut].all()


@pytest.mark.parametrize(
    ("text", "month", "verdict", "db_km"),
    [
        ("KJFK 150651Z 00000KT 1/2SM FG VV002 10/10 A3000", None, "down", 34.6),
        ("KJFK 151651Z 00000KT 1/2SM FG VV002 10/10 A3000", None, "up", 15.5),
        ("KJFK 151051Z 00000KT 1/2SM FG VV002 10/10 A3000", None, "down", 34.6),
        ("KJFK 151051Z 00000KT 1/2SM FG VV002 10/10 A3000", 6, "up", 15.5),
        ("ZZZZ 151200Z 00000KT 0200 FG", None, "down", 224.8),
    ],
)
def test_a_pasted_report_is_of_lamps_unless_the_sun_is_known_to_be_up(text, month, verdict, db_km):
    result = plan(weather_from_metar(text, month), Link(length_km=1, required_margin_db=0))
    assert (result.verdict, result.physics.attenuation_db_km) == (verdict, pytest.approx(db_km, abs=0.1))


@pytest.mark.parametrize("name", ARCHIVES | DUSTLESS)
def test_each_format_has_its_convention(name):
    is_us_airport = name.startswith(("iem", "lcd", "metar", "epw"))
    assert conventions(read_record((ARCHIVES | DUSTLESS)[name].encode())) == {"asos" if is_us_airport else "2pct"}


def test_the_built_in_records():
    assert [conventions(open_site(name)) for name in ("jfk", "iraq")] == [{"asos"}, {"2pct"}]
    assert open_site("jfk").conditions.is_day.mean() == pytest.approx(0.5, abs=0.01)


def night_fogs(count, runway_m, year=2020, auto=""):
    days = pd.date_range(f"{year}-01-01 22:00", periods=count)
    return "".join(f"{day:%Y%m%d%H%M} VIDP {day:%d%H%M}Z {auto} 00000KT 0300 R28/{runway_m:04} FG=\n" for day in days)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (night_fogs(30, 900), {"2pct"}),
        (night_fogs(29, 900), {"icao"}),
        (night_fogs(40, 400), {"icao"}),
        (night_fogs(40, 900, auto="AUTO"), {"icao"}),
        (night_fogs(60, 900) + night_fogs(40, 350, 2021), {"2pct", "icao"}),
    ],
    ids=["observer", "too few", "machine", "says AUTO", "automated later"],
)
def test_runway_range_tells_an_observer_from_a_machine(text, expected):
    assert conventions(read_record(text.encode())) == expected
    table = pd.DataFrame([line.split(" ", 1) for line in text.splitlines()], columns=["time", "metar"])
    assert ((predict(table).table["used_visibility_km"] == 0.3).any()) == ("2pct" in expected)


@pytest.mark.parametrize(
    ("groups", "ceiling_m", "surface_km"),
    [
        ("FEW002 BKN004 OVC010 10/10 RMK SFC VIS 1 1/2 SLP1", 121.92, 1.5 * MILE),
        ("VV001 10/10 RMK SFC VIS M1/4", 30.48, 0),
        ("SCT002 10/10 TEMPO BKN001 RMK TWR VIS 4", np.inf, np.nan),
        ("VV/// 10/10", np.nan, np.nan),
    ],
)
def test_a_metars_ceiling_and_surface_visibility(groups, ceiling_m, surface_km):
    text = f"KJFK 150651Z 00000KT 1/2SM {groups}"
    record = read_record(f"202001150651 {text}\n202001150751 {text.replace('0651Z', '0751Z')}\n".encode())
    for found in (parse_metar(text), record.conditions.take(slice(1))):
        assert np.ravel([found.ceiling_m, found.surface_km]) == pytest.approx([ceiling_m, surface_km], nan_ok=True)


def test_real_stations(real_data):
    delhi, jfk = (read_record(real_data / "weather" / name) for name in ("iem_delhi.csv.gz", "iem_jfk.txt"))
    assert (conventions(delhi), conventions(jfk)) == ({"2pct"}, {"asos"})
    for height_m, in_cloud_h, added_h in ((100, 246, 97), (150, 353, 200)):
        assert jfk.durations_s[jfk.conditions.ceiling_m <= height_m].sum() / 3600 == pytest.approx(in_cloud_h, abs=1)
        result = site_availability(jfk, CHECK_LINK.changed(height_m=height_m), visibility_kind="2pct")
        assert result.outage_hours == pytest.approx(155.7 + added_h, abs=1)


@pytest.mark.parametrize(
    ("miles", "decoded", "visibility_km", "is_bound"),
    [
        ("1/8", 0.03, 0.03 * MILE, False),
        ("1/8", 0.12, MILE / 8, True),
        ("1/4", "M", MILE / 8, False),
        ("1", 0.62, 0.62 * MILE, False),
        ("1", 1.0, MILE / 2, False),
        ("6", 6.21, 6.21 * MILE, False),
        ("10", 10, 9.5 * MILE, False),
    ],
)
@pytest.mark.parametrize("tag", ["IEM_DS3505", "IEM_GHCNH"])
def test_iems_generated_reports_were_rounded_up(tag, miles, decoded, visibility_km, is_bound):
    rows = (
        f"EDDB,2005-01-01 0{at}:00,{decoded},EDDB 010{at}00Z AUTO 18005KT {miles}SM 01/01 RMK {tag}" for at in (1, 2)
    )
    record = read_record("\n".join(["station,valid,vsby,metar", *rows]).encode())
    assert record.conditions.visibility_km == pytest.approx([visibility_km] * 2)
    assert record.conditions.is_upper_bound.all() == is_bound and not record.origin.shows_dust


def test_ghcnhs_errors_and_its_code_for_missing_are_no_readings():
    more = [
        f"USW00014739|2020|01|15|{16 + at}|00||{own}\n" for at, own in enumerate(["16|3", "16|7", "9999|5", "0.1|2"])
    ]
    record = read_record("".join([ARCHIVES["ghcnh"], *more]).encode())
    assert record.conditions.visibility_km.tolist() == [10, 0.4, 2, 3, 0.1]


def test_open_meteos_thunderstorm_keeps_its_rain():
    weather = read_record(DUSTLESS["open-meteo"].replace(",0,0,02,", ",6,0,96,").encode()).conditions
    assert weather.rain_mm_h[0] == 6 and not weather.has(Cause.SNOW).any()


def test_an_iem_code_of_three_letters_is_in_the_us():
    origin = read_record(b"station,valid,vsby\nSAW,2020-01-15 12:00,10\nSAW,2020-01-15 13:00,9\n").origin
    assert origin.name.endswith("(KSAW)") and origin.place == pytest.approx((46.35, -87.39), abs=0.02)
    assert [download.station_id(code) for code in ("KSAW", "JFK", "LHR")] == ["SAW", "JFK", "EGLL"]
    with pytest.raises(FsoError, match=r"SAW is both .*LTFJ.* and .*KSAW"):
        download.station_id("SAW")
