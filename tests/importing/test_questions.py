"""What the import step asks, how each way in answers, and saved mappings."""

import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fsocore import FsoError, read_record
from fsocore.core.errors import ColumnQuestionError, QuestionError
from fsocore.ml.study.logs import read_log, read_log_table
from fsocore.operations.air.reading import read_hourly
from fsocore.tables import columns
from fsocore.tables.importing import Answers
from fsocore.tables.read import read_table
from fsocore.tables.times import read_offsets, read_times
from fsocore.weather import mapping
from fsocore.weather.archives.each_row import read_weather
from tests.air.stations import station_table
from tests.notes import codes
from tests.weather.archives import ARCHIVES
from tests.weather.damaged import csv_of

SENSOR = "time,visibility_m,{}\n2020-01-15 10:00,9000,0\n2020-01-15 10:10,8000,3\n2020-01-15 10:20,9500,0\n"


@pytest.fixture
def sensor(tmp_path, empty_home):
    (path := tmp_path / "roof.csv").write_text(SENSOR.format("Regen [mm/h]"))
    return path


@pytest.mark.parametrize("read", [read_record, read_weather])
@pytest.mark.parametrize(
    ("header", "likeliest"),
    [
        ("Regen [mm/h]", "rain_mm_h"),
        ("Roof rain gauge (mm/h)", "rain_mm_h"),
        ("Rain", "precipitation_step_mm"),
        ("Precip (in)", "precipitation_step_in"),
        ("Gauge 2 (in/hr)", "rain_in_h"),
        ("RR mm/min", "rain_mm_min"),
        ("Neige (mm/h)", "snow_mm_h"),
        ("Staub µg/m³", "dust_ug_m3"),
        ("осадки, мм/ч", "rain_mm_h"),
    ],
)
def test_a_column_that_could_add_loss_is_mapped_or_dismissed(read, header, likeliest):
    data = SENSOR.format(f'"{header}"').replace(",3", ",0.1").encode()
    with pytest.raises(ColumnQuestionError) as asked:
        read(data)
    assert (asked.value.header, asked.value.options[0], asked.value.options[-1]) == (header, likeliest, "ignore")
    for meaning in asked.value.options:
        weather = read(data, columns={header: meaning}).conditions
        amounts = np.nan_to_num([weather.rain_mm_h, weather.snow_mm_h, weather.dust_mg_m3])
        assert amounts.any() == (meaning != "ignore")


@pytest.mark.parametrize("header", ["terrain", "Rain probability", "snow depth", "Wind (km/h)", "Battery"])
def test_other_columns_raise_no_question(header):
    assert len(read_record(SENSOR.format(header).encode())) == 3


@pytest.mark.parametrize(
    ("meaning", "mm_h"), [("rain_in_h", 76.2), ("rain_mm_min", 180), ("precipitation_step_mm", 18), ("Rain mm/h", 3)]
)
def test_a_meaning_carries_its_unit(meaning, mm_h):
    assert read_record(SENSOR.format("x").encode(), columns={"X": meaning}).conditions.rain_mm_h[1] == mm_h


def test_any_column_of_any_format_can_be_changed():
    without = read_record(ARCHIVES["iem"].encode(), columns={"metar": "ignore", "vsby": "visibility_km"})
    assert without.conditions.visibility_km[0] == 6.22 and "column_dismissed" in codes(without.origin.notes)
    assert np.isnan(read_record(ARCHIVES["isd"].encode(), columns={"TMP": "ignore"}).conditions.temperature_c).all()


@pytest.mark.parametrize(
    ("answer", "words"), [({"Regn": "rain_mm_h"}, "no column 'Regn'"), ({"x": "rian_mm_h"}, "Did you mean rain_mm_h")]
)
def test_a_misspelt_answer_is_refused(answer, words):
    with pytest.raises(FsoError, match=words):
        read_record(SENSOR.format("x").encode(), columns=answer)


@pytest.mark.parametrize(
    "stamp",
    ["20150101_240000_000000", "2015010124", "2015010124.0", "2015-01-01 24:00", "01/01/2015 24:00", "20150102T0000Z"],
)
def test_hour_24_is_the_next_days_start(stamp):
    assert read_times(pd.Series([stamp])).tolist() == [pd.Timestamp("2015-01-02")]


def test_any_other_stamp_takes_a_format():
    data = b"time,visibility_m\nd031y2015h23,9000\nd031y2015h24,8000\n"
    with pytest.raises(QuestionError, match=r"'d031y2015h23'.*--time-format"):
        read_record(data)
    record = read_record(data, time_format="d%jy%Yh%H")
    assert record.local(record.times_s).tolist() == [pd.Timestamp("2015-01-31 23:00"), pd.Timestamp("2015-02-01")]
    with pytest.raises(FsoError, match="has no year"):
        read_record(data, time_format="%H")


@given(
    st.sampled_from(["%d.%m.%Y %H:%M", "%m/%d/%y %I:%M %p", "%Y-%m-%dT%H:%M:%S%z", "%Y%m%d%H%M", "%d %b %Y %H:%M"]),
    st.sampled_from(["UTC", "Europe/Paris", "Asia/Kolkata"]),
    st.integers(1, 60),
)
def test_times_read_back_in_blocks_of_any_size(spelling, zone, block_rows):
    # Only its last days show which of the day and the month comes first.
    times = pd.Series(pd.date_range("2021-03-01", periods=60, freq="13h", tz=zone))
    texts = times.dt.strftime(spelling)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("fsocore.tables.times._BLOCK_ROWS", block_rows + 20)
        assert read_times(texts).tolist() == times.dt.tz_localize(None).tolist()
    assert "%z" not in spelling or read_offsets(texts).tolist() == [own.utcoffset() for own in times]


def test_typed_columns_stay_typed_and_each_column_is_parsed_once(monkeypatch):
    times = pd.date_range("2020", periods=500, freq="h", tz="Asia/Tokyo")
    frame = pd.DataFrame({"time": times, "visibility_km": np.linspace(0.1, 50, 500, dtype="f4"), "rain_mm_h": 1})
    assert [kind.kind for kind in read_table(frame.to_parquet()).cells.dtypes] == ["M", "f", "i"]
    parsed = []

    def counted(table, header, *others, **named):
        parsed.append(header)
        return columns.read_numbers(table, header, *others, **named)

    monkeypatch.setattr(mapping, "read_numbers", counted)
    typed, text = read_record(frame.to_parquet()), read_record(csv_of(frame))
    assert parsed == ["visibility_km", "rain_mm_h"] * 2
    assert typed.times_s.tolist() == text.times_s.tolist() == times.as_unit("s").asi8.tolist()
    assert typed.conditions.visibility_km == pytest.approx(text.conditions.visibility_km, rel=1e-6)


def test_the_command_shows_the_columns_with_its_question(run, run_json, sensor):
    asked = run("import", sensor)
    assert asked.exit_code == 2 and not asked.stdout
    assert "Visibility, metres" in asked.stderr and "--column 'Regen [mm/h]=rain_mm_h'" in asked.stderr
    [file] = run_json("import", sensor, "--column", "Regen [mm/h]=rain_mm_h")["files"]
    assert [own["meaning"] for own in file["columns"]] == ["time", "visibility_m", "rain_mm_h"]


def test_a_saved_mapping_serves_the_next_file_of_its_layout(run, sensor, tmp_path):
    assert run("import", sensor, "--column", "Regen [mm/h]=rain_mm_h", "--save-mapping").exit_code == 0
    later = SENSOR.format("REGEN (mm/h)").replace("2020", "2021").encode()
    record = read_record(later)
    assert record.conditions.rain_mm_h[1] == 3 and "saved_mapping" in codes(record.origin.notes)
    assert read_record(later, columns={"REGEN (mm/h)": "snow_mm_h"}).conditions.snow_mm_h[1] == 3
    assert run("predict", sensor, "--out", tmp_path / "out.csv").exit_code == 0
    assert run("availability", sensor, "--no-saved-mapping").exit_code == 2
    with pytest.raises(ColumnQuestionError):
        read_record(SENSOR.format("Regen [in/h]").encode())
    assert "is removed" in run("import", sensor, "--forget-mapping").stdout
    assert run("availability", sensor).exit_code == 2


def test_nothing_is_saved_for_a_file_that_cannot_be_read_and_damage_is_named(run, sensor, empty_home):
    assert run("import", sensor, "--time-format", "%Y", "--save-mapping").exit_code == 2
    assert not (empty_home / "mappings").exists()
    run("import", sensor, "--column", "Regen [mm/h]=ignore", "--save-mapping")
    [stored] = (empty_home / "mappings").iterdir()
    for content, words in (("{", "is damaged"), (json.dumps({"format_version": 2}), "newer version")):
        stored.write_text(content)
        assert words in run("availability", sensor).stderr
    assert run("import", sensor, "--forget-mapping").exit_code == 0 and not stored.exists()


def test_a_logs_column_is_weather_only_if_the_planner_can_use_it():
    table = read_log_table(b"Sicht,Precip,Loss\n900,0,3.5\n8000,2,1.5\n")
    plain, mapped = Answers(), Answers({"Sicht": "visibility_m", "Precip": "rain_mm_h", "Loss": "attenuation_db_km"})
    assert list(read_log(table, plain).columns) == ["Sicht", "Precip", "Loss"]
    assert "not weather" in plain.imports[0].label("Precip")
    log = read_log(table, mapped)
    assert log.header_of == {"visibility_km": "Sicht", "rain_mm_h": "Precip", "attenuation_db_km": "Loss"}


def test_air_data_takes_the_same_answers():
    table = station_table(22).iloc[:, :3].set_axis(["Stamp", "Feinstaub", "Spare"], axis="columns")
    table["Stamp"] = pd.to_datetime(table["Stamp"]).dt.strftime("%Y/%j+%H")
    meanings = {"Stamp": "time", "Feinstaub": "pm10_ug_m3", "Spare": "ignore"}
    hourly = read_hourly(csv_of(table), "Feinstaub", columns=meanings, time_format="%Y/%j+%H")
    assert (hourly.target, list(hourly.measured), len(hourly)) == ("pm10_ug_m3", ["pm10_ug_m3"], len(table))


@pytest.mark.parametrize("kind", ["weather", "log", "air", "network"])
def test_an_empty_file_is_called_by_its_name(run, tmp_path, kind):
    (tmp_path / "mine.csv").touch()
    assert run("import", tmp_path / "mine.csv", "--as", kind).stderr == "Error: 'mine.csv': It has no rows of data.\n"
