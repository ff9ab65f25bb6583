import numpy as np
import pytest

from fsocore import FsoError
from fsocore.core.notes import Note
from fsocore.physics.conditions import THICK_FOG, Cause
from fsocore.weather.archives.each_row import read_weather
from fsocore.weather.record import time_label, weather_at, worst_reports
from fsocore.weather.sites import NEW_YORK, open_site
from tests.notes import says

IEM = """#DEBUG: Format Typ    -> comma
#DEBUG: Time Zone     -> Etc/UTC
station,valid,tmpf,relh,sknt,p01i,alti,vsby,wxcodes,metar
XYZ,2020-02-01 00:00,32.00,90.0,10.00,0.50,29.92,0.62,-SN,KXYZ 010000Z 18010KT 1000 -SN OVC005 00/M01 A2992
XYZ,2020-02-01 01:00,M,M,M,T,M,6.21,M,KXYZ 010100Z AUTO 18010KT //// OVC005 05/04 A2992
XYZ,2020-02-01 02:00,50.00,M,M,M,M,2.00,+RA BR,M
XYZ,2020-02-01 03:00,M,M,M,M,M,M,M,M
Q1013 NOSIG,M,M,M,M,M,M,M,M,M
XYZ,2020-02-01 04:00,M,M,M,M,M,M,M,KXYZ 010400Z 18010KT M1/4SM FG VV001 05/05 A2992
"""


def fault(code, header, allowed, cell):
    return f"{Note(code, header=header, allowed=allowed)}: {cell!r}"


def read(text, **options):
    return read_weather(text.encode(), **options)


def test_an_iem_download():
    rows = read(IEM)
    weather = rows.conditions
    np.testing.assert_allclose(weather.visibility_km, [1, np.nan, 3.218688, np.nan, np.nan, 0.402336])
    assert rows.skipped.counts(once_a_row=True) == {
        Note("no_visibility_because", problem=Note("metar_marks_missing")): 1,
        Note("no_visibility"): 2,
    }
    assert weather.causes[[0, 2, 5]].tolist() == [Cause.SNOW, Cause.HEAVY_RAIN | Cause.FOG, THICK_FOG]
    assert weather.temperature_c[[0, 2, 5]].tolist() == [0, 10, 5]
    assert (weather.wind_m_s[0], weather.pressure_hpa[0]) == pytest.approx((5.144, 1013.2), abs=0.01)
    assert rows.conditions.is_upper_bound.tolist() == [False] * 5 + [True]
    assert weather.month[0] == 2
    assert np.isnan(weather.rain_mm_h).all(), "p01i is a running total, not a rate"


@pytest.mark.parametrize(
    ("header", "cell"),
    [
        ("visibility_km", "0.8"),
        ("visibility_m", "800"),
        (" Visibility (km) ", "0.8 km"),
        ("VIS [m]", "800m"),
        ("Visibility in metres", "800"),
        ("visibility_mi", "0.49709695"),
        ("Visibility\n(m)", "800"),
    ],
)
def test_visibility_headers(header, cell):
    assert read(f"{header}\n{cell}\n").conditions.visibility_km == pytest.approx([0.8])


def test_a_unit_is_asked_for_and_never_guessed():
    with pytest.raises(FsoError, match="--visibility-unit"):
        read("visibility\n8\n")
    assert read("visibility\n8\n", visibility_unit="m").conditions.visibility_km[0] == 0.008


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("time,temp_c\n2024-01-01,3", "It has no visibility column"),
        ("visibility_km,rian_mm_h\n1,3", "pass --column rian_mm_h=rain_mm_h"),
        ("visibility_km,Rain (mm)\n1,3", "=precipitation_step_mm"),
        ("visibility_km,dust (ppm)\n1,3", "=dust_mg_m3"),
        ("visibility_km,peak_rain_mm_h\n1,3", "'peak_rain_mm_h' seems to hold rain"),
        ("visibility_km,visibility_m\n1,3", "Several columns hold visibility"),
        ("visibility_km,visibility_km\n1,3", "Several columns"),
    ],
)
def test_doubtful_columns_are_refused(text, message):
    with pytest.raises(FsoError, match=message):
        read(text)


def test_bad_cells_skip_the_row_only_if_the_loss_depends_on_them():
    rows = read(
        "visibility_km,rain_mm_h,wind_m_s,cause\n-1,0,1,\nfoggy,0,1,\n5,900,1,\n5,0,1,fgo\n5,0,470,\n"
        "800 m,0,1,\nNaN,0,1,"
    )
    assert rows.skipped.texts().tolist() == [
        fault("out_of_range", "visibility_km", "0 to 200 km", "-1"),
        fault("not_a_number", "visibility_km", "0 to 200 km", "foggy"),
        fault("out_of_range", "rain_mm_h", "0 to 400 mm/h", "900"),
        fault("word_not_known", "cause", "unknown, haze, fog, dust, rain, snow, METAR or WMO codes", "fgo"),
        "",
        fault("not_a_number", "visibility_km", "0 to 200 km", "800 m"),
        str(Note("no_visibility")),
    ]
    assert rows.notes.texts()[4].startswith("wind_m_s") and says(rows.notes.texts()[4], "out_of_range")
    assert np.isnan(rows.conditions.wind_m_s[4])


def test_amounts_under_a_loggers_names():
    rows = read("visibility_km,rain_mm_h_avg,Snow intensity (mm/h),Dust conc. (mg/m3)\n9,1,2,3\n9,T,0,0")
    weather = rows.conditions
    assert (weather.rain_mm_h[0], weather.snow_mm_h[0], weather.dust_mg_m3[0]) == (1, 2, 3)
    assert not rows.skipped.any.any()
    [note] = read("visibility_km,rain_gauge,snowdepth,terrain_height\n9,wet,2,3").caveats
    assert (note.code, note.values["header"], note.values["holds"]) == ("column_not_used", "rain_gauge", "rain")


def test_causes_in_words():
    rows = read("visibility_km,Weather\n2,Dust storm\n2,heavy rain and mist\n2,Overcast\n2,windy")
    assert rows.conditions.causes.tolist() == [Cause.DUST, Cause.RAIN | Cause.HEAVY_RAIN | Cause.FOG, 0, 0]
    assert not rows.skipped.any.any()


def test_bounds_and_missing_value_codes():
    rows = read("visibility_m\n<50\n> 10000\n99999\n-9999\n")
    np.testing.assert_array_equal(rows.conditions.visibility_km, [0.05, 10, np.nan, np.nan])
    assert rows.conditions.is_upper_bound.tolist() == [True, False, False, False]
    assert rows.skipped.texts()[3] == fault("out_of_range", "visibility_m", "0 to 200000", "-9999")


def test_precipitation_is_snow_in_the_cold():
    weather = read("visibility_km,precipitation_mm_h,temperature_c\n2,3,-2\n2,3,10\n2,3,\n2,0,10").conditions
    assert np.nan_to_num(weather.snow_mm_h).tolist() == [3, 0, 0, 0]
    assert np.nan_to_num(weather.rain_mm_h).tolist() == [0, 3, 3, 0]


def test_a_total_row_is_not_an_observation():
    rows = read("time,visibility_km\n2024-01-01,3\n2024-01-02,4\nTotal,7")
    assert rows.skipped.texts().tolist() == ["", "", f"{Note('time_not_a_date')}: 'Total'"]


def test_ambiguous_dates_are_named_and_not_guessed():
    rows = read("time,visibility_km\n01/02/2024,3\n")
    assert np.isnan(rows.conditions.month[0])
    assert "'01/02/2024' could be day first or month first" in str(rows.caveats[0])


def test_the_built_in_record():
    assert sum(len(open_site(code)) for code in NEW_YORK) == 26_115
    jfk = open_site("jfk")
    worst = worst_reports(jfk, 1550)
    assert time_label(jfk, worst[0]) == "30 Jan 2013, 04:00"
    assert {weather_at(jfk, row).cause for row in worst} >= {"rain", "snow"}
