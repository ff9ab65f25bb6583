import gzip
import re
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fsocore import FsoError, read_record, site_availability
from fsocore.core.errors import QuestionError
from fsocore.physics.conditions import ANY_RAIN, Cause
from fsocore.tables import limits
from tests.notes import codes
from tests.weather.archives import ARCHIVES, DUSTLESS, METRES

EVERY = ARCHIVES | DUSTLESS
NOON_S = pd.Timestamp("2020-01-15 12:00").timestamp()


def read(*texts, **answers):
    return read_record({f"{place}.csv": text.encode() for place, text in enumerate(texts)}, **answers)


def table(header, values, start="2020-01-01"):
    times = pd.date_range(start, periods=len(values), freq="h")
    return f"time,{header}\n" + "".join(f"{at},{value}\n" for at, value in zip(times, values, strict=True))


def question(*texts, **answers):
    with pytest.raises(QuestionError) as asked:
        read(*texts, **answers)
    return asked.value.setting, asked.value.options


@pytest.mark.parametrize("name", EVERY)
def test_every_format_gives_the_same_record(name):
    record = read(EVERY[name], time_zone="America/New_York")
    weather = record.conditions
    assert record.times_s.tolist() == [NOON_S + 3600 * hour for hour in range(4)]
    assert weather.visibility_km == pytest.approx(np.array(METRES) / 1000, abs=1e-3)
    assert record.origin.shows_dust == (name in ARCHIVES)
    flags = [weather.has(cause).nonzero()[0].tolist() for cause in (Cause.FOG, Cause.DUST, ANY_RAIN)]
    assert flags == [[1], [2] * (name in ARCHIVES), [3]]


@pytest.mark.parametrize("name", ["iem", "iem in local time", "isd", "lcd in miles", "metar lines", "epw", "toa5"])
def test_the_sites_own_time_needs_no_flag(name):
    record = read(EVERY[name])
    assert record.local(record.times_s).hour.tolist() == [7, 8, 9, 10]


@pytest.mark.parametrize("name", EVERY)
def test_packed_doubled_and_windows_copies_read_alike(name):
    text, clean = EVERY[name], read(EVERY[name])
    for copy in (gzip.compress(text.encode()), (text + text).encode(), text.replace("\n", "\r\n").encode("utf-16")):
        record = read_record(copy)
        np.testing.assert_equal((record.times_s, vars(record.conditions)), (clean.times_s, vars(clean.conditions)))


def test_one_station_merges_across_formats():
    later = ARCHIVES["metar lines"].replace("20200115", "20200116").replace(" 151", " 161")
    record = read(ARCHIVES["lcd in miles"], later, ARCHIVES["isd"], ARCHIVES["ghcnh"])
    assert (len(record), record.origin.repeats) == (8, 8)


def test_stations_never_merge():
    boston = ARCHIVES["iem"]
    albany = boston.replace("BOS", "ALB").replace("0400", "0200")
    for texts in ([boston, albany], [boston + albany.partition("\n")[2]]):
        assert question(*texts) == ("station", ("ALB", "BOS"))
        assert read(*texts, station="kalb").conditions.visibility_km.min() == 0.2
    lines = ARCHIVES["metar lines"]
    assert question(lines + lines.replace("KBOS", "KALB"))[0] == "station"
    assert question(DUSTLESS["open-meteo"], DUSTLESS["open-meteo"].replace("42.36", "43"))[0] == "station"
    with pytest.raises(FsoError, match="seem to come from several stations"):
        read(table("vis_km", [5] * 200), table("vis_km", [9] * 200))
    with pytest.raises(FsoError, match="cannot be merged"):
        read(ARCHIVES["isd"], DUSTLESS["open-meteo"].replace("42.36,-71.01", ","))


def test_a_correction_wins_and_otherwise_the_lower_visibility():
    first, second = (
        "202001151200 METAR {} EGLL 151200Z 00000KT {} NSC=\n",
        "202001151300 METAR EGLL 151300Z 00000KT 9999=\n",
    )
    for reports, expected_km in (([("", "0300"), ("COR", "0900")], 0.9), ([("", "0900"), ("", "0300")], 0.3)):
        for order in (reports, reports[::-1]):
            text = "".join(first.format(*report) for report in order) + second
            assert read(text).conditions.visibility_km[0] == expected_km


@pytest.mark.parametrize(
    ("header", "values", "km", "is_said"),
    [
        ("visibility", [300, 4000, 9999], 0.3, True),
        ("visibility_km", [100, 4000, 9999], 0.1, True),
        ("visibility_km", [0.3, 4, 10, 9999, 9999, 9999], 0.3, False),
        ("visibility_m", [50, 80, 60], 0.05, False),
    ],
)
def test_a_unit_is_settled_if_only_one_fits(header, values, km, is_said):
    record = read(table(header, values))
    assert record.conditions.visibility_km[0] == km
    assert ("only_metres_fit" in codes(record.origin.notes)) == is_said


@pytest.mark.parametrize(
    ("header", "values", "unit", "km"),
    [
        ("visibility", [0.25, 4, 10], "mi", 0.402336),
        ("visibility", [1000, 20000, 52800], "ft", 0.3048),
        ("visibility_m", [0.3, 4, 10], "km", 0.3),
        ("visibility_km", [150, 900, 2000], "m", 0.15),
    ],
)
def test_otherwise_it_is_asked_for(header, values, unit, km):
    assert question(table(header, values))[0] == "visibility_unit"
    assert read(table(header, values), visibility_unit=unit).conditions.visibility_km[0] == km


def test_columns_and_dates_are_asked_for():
    assert question(table("range_m,volts", ["300,12", "900,12"])) == ("visibility_column", ("range_m", "volts"))
    assert read(table("range_m", [300, 900]), visibility_column="Range m").conditions.visibility_km[0] == 0.3
    assert question(table("vis_km,visibility_m", ["1,300", "2,900"]))[0] == "visibility_column"
    dates = "time,vis_km\n01/02/2020 10:00,1\n01/02/2020 11:00,2\n"
    assert question(dates)[0] == "date_order"
    assert read(dates, date_order="day-first").conditions.month.tolist() == [2, 2]
    assert question(table("vis_km", [1, 2]), ARCHIVES["iem"])[0] == "time_zone"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (table("visibility_km,temp_c", [",4", ",5"]), "no visibility: column 'visibility_km' is empty"),
        (table("temp_c", [4, 5]), "no visibility column"),
        (table("visibility_km", [0, 0]), "every value is 0"),
        (table("visibility_km", [4]), "fewer than two rows"),
        ("visibility_km\n4\n5\n", "no time column"),
        ("SAUS80 KWBC 010000\nKBOS 312354Z 17012KT 10SM CLR\n   RMK AO2=\n", "no month or year"),
        ("", "no rows"),
    ],
)
def test_refusals_name_the_file_and_the_cause(text, words):
    with pytest.raises(FsoError, match=rf"'0\.csv'.*{words}"):
        read(text)


def test_skipped_lines_are_counted_with_their_reasons():
    record = read(table("visibility_km", [1, "", "fog", 2, 300, *[5] * 40]) + "Total,18\n")
    assert [(own.reason.code, own.count, own.first_lines) for own in record.origin.skipped] == [
        ("undated", 1, (47,)),
        ("not_a_number", 1, (4,)),
        ("out_of_range", 1, (6,)),
        ("no_visibility", 1, (3,)),
    ]


def test_the_limits_hold_for_all_files_together_and_unpacked(monkeypatch):
    text = table("visibility_km", [5] * 100)
    monkeypatch.setattr(limits, "MAX_BYTES", 2 * len(text) + 1)
    assert len(read(text, text)) == 100
    for sources in ([text.encode()] * 3, gzip.compress(3 * text.encode())):
        with pytest.raises(FsoError, match="unpacked"):
            read_record(sources)


@settings(max_examples=250)
@given(st.sampled_from(sorted(EVERY)), st.data())
def test_a_damaged_archive_gives_a_result_or_a_message(name, data):
    text = EVERY[name]
    start = data.draw(st.integers(0, len(text)))
    patch = data.draw(st.text('0123456789,;|"\n /-.:MZ=', max_size=4))
    with suppress(FsoError):
        record = read(text[:start] + patch + text[start + data.draw(st.integers(0, 12)) :])
        assert 0 <= site_availability(record).as_dict()["availability_pct"] <= 100


def test_visibility_as_reports_write_it():
    record = read(table("visibility_mi", ["1 3/4", "M1/4", "10+", "less than 0.5", "M", "1/8"]))
    assert (record.conditions.visibility_km / 1.609344).round(6).tolist() == [1.75, 0.25, 10, 0.5, 0.125]
    assert record.conditions.is_upper_bound.tolist() == [False, True, False, True, False]
    assert read(table("visibility_m", [99.9, 99999, 500])).conditions.visibility_km.tolist() == [0.0999, 0.5]


@pytest.mark.parametrize(
    ("header", "stamp"),
    [
        ("Year,Month,Day,Time", "%Y,%m,%d,%H:%M"),
        ("YEAR,MO,DY,Hour (UTC)", "%Y,%m,%d,%H"),
        ("Date,HrMn", "%Y-%m-%d,%H%MZ"),
        ("Date,Time,Half", "%Y-%m-%d,%I:%M,%p"),
        ("YYYYMMDD,HH", "%Y%m%d,%H"),
        ("MESS_DATUM", "%Y%m%d%H"),
        ("date", "%d-%b-%Y %H:%M"),
        ("time", "%m/%d/%Y %I:%M %p MST"),
    ],
)
def test_times_as_providers_write_them(header, stamp):
    times = pd.date_range("2023-01-30", periods=72, freq="h")
    text = f"{header},vis_km\n" + "".join(f"{at:{stamp}},5\n" for at in times)
    assert read(text.replace("Jan", "jan").replace("Feb", "feb")).times_s.tolist() == times.as_unit("s").asi8.tolist()


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (table("vis_km", [1, 2]) + table("vis_m", [100, 200], "2021"), "Line 4 is a second header"),
        (table("vis_km,temp", ["1,9", "2,9"]) + table("temp,vis_km", ["9,1"], "2021"), "second header"),
        ("date,vis_km\n" + "".join(f"2020-01-0{1 + n // 6},{n}\n" for n in range(1, 12)), "time of day was not found"),
        ("time,vis_km\n" + "".join(f"23-01-{day} 10:00,5\n" for day in range(10, 20)), "start with the year"),
        (table("name,vis_km", ["London,1", "London,2", "Dubai,9"]), "2 stations"),
        (table("Visibility (feet AGL)", [300, 9000, 20000]), "unit is in doubt"),
        (table("visibility_km", [9999, 9999]), "fewer than two rows"),
        (re.sub(r"[\d.]+,300,", "9999,300,", ARCHIVES["epw"]), "no visibility"),
    ],
)
def test_what_would_be_misread_is_refused(text, words):
    with pytest.raises(FsoError, match=words):
        read(text)
