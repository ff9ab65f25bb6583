import numpy as np
import pandas as pd
import pytest

from fsocore.operations.air.reading import read_hourly
from tests.air.stations import NO2, PM10, station_table


def as_in_italy(table):
    parts = {"Date": table["time"].dt.strftime("%d/%m/%Y"), "Time": table["time"].dt.strftime("%H.00.00")}
    text = table.drop(columns="time").fillna(-200).assign(**parts).to_csv(sep=";", decimal=",", index=False)
    return ("Station 7\n\n" + text + ";;;\n").encode("utf-16")


def in_parts(table):
    parts = {part: getattr(table["time"].dt, part) for part in ("year", "month", "day", "hour")}
    return table.drop(columns="time").assign(No=range(len(table)), **parts).to_csv(index=False, na_rep="NA").encode()


def every_twenty_minutes(table):
    return pd.concat([table.assign(time=table["time"] + pd.Timedelta(minutes=own)) for own in (0, 20, 40)])


@pytest.mark.parametrize(
    "saved", [as_in_italy, in_parts, every_twenty_minutes, lambda table: pd.concat([table, table]).sample(frac=1)]
)
def test_a_table_as_people_save_it_reads_like_a_clean_one(saved):
    clean = read_hourly(station_table(), PM10).measured
    pd.testing.assert_frame_equal(read_hourly(saved(station_table()), "pm10").measured, clean, check_index_type=False)


def test_gaps_are_filled_from_the_past_and_outliers_pulled_in_but_the_truth_is_kept():
    table = station_table().ffill().assign(wind=["N", "se ", "SE", None] * 180)
    table.loc[100:109, PM10], table.loc[700, PM10] = np.nan, 1e6
    hourly = read_hourly(table, PM10)
    filled = hourly.filled[PM10].to_numpy()
    assert filled[100:110].tolist() == [table[PM10][99]] * 3 + table[PM10][79:86].tolist()
    assert filled[700] < 3000 and hourly.truth[700] == 1e6
    assert not {94, 99 + 1, 103, 109} & set(hourly.forecast_hours(6).train) and 93 in hourly.forecast_hours(6).train
    assert hourly.labels == ("wind = N", "wind = SE")


@pytest.mark.parametrize(
    ("change", "target", "words"),
    [
        (lambda table: table, "ozone", f"The columns are 'time', '{PM10}'"),
        (lambda table: table, "", f"pass --target ('{PM10}'"),
        (lambda table: table, "time", "gives the time"),
        (lambda table: table[::24], PM10, "a day apart. A forecast needs one at least every hour"),
        (lambda table: table.assign(ozone=-200), "ozone", "has no readings"),
        (lambda table: table.assign(ozone=None), "ozone", "has no readings"),
        (lambda table: table.assign(ozone="high"), "ozone", "holds text"),
        (lambda table: table[:300], PM10, "Three whole weeks are enough"),
        (lambda table: table[:1], PM10, "too short"),
        (lambda table: table.drop(columns="time"), PM10, "no column of dates"),
        (lambda table: pd.concat([table, station_table(seed=2)]), PM10, "Keep one station's rows"),
        (lambda table: table.assign(time=table["time"].mask(table.index == 0, "1980-01-01")), NO2, "30 years"),
    ],
)
def test_what_cannot_be_forecast_is_refused_with_what_is_needed(run, tmp_path, empty_home, change, target, words):
    change(station_table()).to_csv(tmp_path / "station.csv", index=False)
    result = run("air", "evaluate", tmp_path / "station.csv", "--target", target)
    assert (result.exit_code, result.stdout) == (2, "") and words in result.stderr
    assert not empty_home.exists()


def test_a_record_ends_at_its_last_real_reading():
    table = station_table().ffill()
    table.loc[717:, PM10] = -1
    hourly = read_hourly(table, PM10)
    assert len(hourly) == 717 and "negative mass" in hourly.notes[0] and "3 hours before" in hourly.notes[1]
