"""Layouts and faults that people bring, on a year in which a 0.8 km link is down for 148 hours, and on real files."""

import numpy as np
import pandas as pd
import pytest

from fsocore import Link, open_network, plan_network, site_availability
from fsocore.core.errors import ColumnQuestionError, NetworkError, QuestionError
from tests.availability.records import CHECK_LINK
from tests.importing.providers import DWD_PLACES, zipped
from tests.network.networks import opened
from tests.weather.damaged import csv_of, where_under
from tests.weather.test_checks import blocking_defects

UP_PCT = pytest.approx(100 * (1 - 148 / 8760))
RAIN = "Regen [mm/h]"


@pytest.fixture(scope="module")
def year():
    """37 fogs of four hours at 100 m, each with an hour of mist on either side."""
    metres = np.random.default_rng(0).integers(60, 300, 8760) * 100
    for start in range(100, 8700, 235):
        metres[start : start + 6] = 1500, 100, 100, 100, 100, 2500
    return pd.DataFrame({"time": pd.date_range("2022-01-01 01:00", periods=8760, freq="h"), "visibility_m": metres})


def judged(data, link=CHECK_LINK, **answers):
    return site_availability(data.encode() if isinstance(data, str) else data, link, rain_peaks=False, **answers)


def coded(metres):
    return np.where(metres <= 5000, metres // 100, 50 + metres // 1000)


def test_intact(year):
    result = judged(csv_of(year))
    assert (result.verdict, result.availability_pct) == ("fails", UP_PCT)


@pytest.mark.parametrize(
    ("damage", "defect"),
    [
        (where_under(1000, np.nan), "gaps_beside_fog"),
        (where_under(1000, 9999), "gaps_beside_fog"),
        (where_under(1200, 1200), "high_floor"),
        (lambda year: year.assign(visibility_m=year["visibility_m"].where(year.index < 50, 12_300)), "stuck_sensor"),
    ],
    ids=["fog missing", "fog as 9999", "a floor", "stuck"],
)
def test_hidden_fog_is_not_approved_and_the_defect_is_named(year, damage, defect):
    result = judged(csv_of(damage(year)))
    assert result.verdict == "unproven" and defect in blocking_defects(result)


def test_fog_that_is_missing_or_in_metres_among_km_fails_by_its_code(year):
    missing = where_under(1000, np.nan, wxcodes="FG")(year)
    mixed = missing.assign(visibility_km=(missing.pop("visibility_m") / 1000).fillna(100))
    for table in (where_under(1000, np.nan, wxcodes="FG")(year), mixed):
        result = judged(csv_of(table))
        assert (result.verdict, result.availability_pct) == ("fails", UP_PCT)


def test_two_devices_are_asked_about(year):
    clear = year.assign(time=year["time"] + pd.Timedelta("1min"), visibility_m=20_000, device="mast")
    both = csv_of(pd.concat([year.assign(device="roof"), clear]).sort_values("time"))
    with pytest.raises(QuestionError, match=r"--station \(mast, roof\)"):
        judged(both)
    assert judged(both, station="roof").availability_pct == UP_PCT


def test_knmi_hourly(year):
    began = year["time"] - pd.Timedelta("1h")
    rows = zip(began, coded(year["visibility_m"]), strict=True)
    text = "# STN,YYYYMMDD,   HH,   VV\n\n" + "".join(f"  260,{at:%Y%m%d},{at.hour + 1:5},{vv:5}\n" for at, vv in rows)
    result = judged(text)
    assert (result.availability_pct, result.observed_hours) == (UP_PCT, 8760)
    assert judged(text, visibility_column="VV", visibility_unit="km").availability_pct == UP_PCT


@pytest.mark.parametrize("answers", [{"visibility_column": "VV", "visibility_unit": "km"}, {"visibility_column": "VV"}])
def test_the_code_is_questioned_in_any_table_even_when_called_km(year, answers):
    data = csv_of(year[["time"]].assign(VV=coded(year["visibility_m"])))
    with pytest.raises(ColumnQuestionError, match="VV=visibility_wmo4377"):
        judged(data, **answers)
    assert judged(data, columns={"VV": "visibility_wmo4377"}).availability_pct == UP_PCT
    assert judged(data, columns={"VV": "visibility_km"}).availability_pct == 100


def test_dwd_hourly(year):
    rows = "".join(f"691;{at:%Y%m%d%H};3;I;{metres};eor\n" for at, metres in year.itertuples(index=False))
    result = judged(zipped(produkt="STATIONS_ID;MESS_DATUM;QN_8;V_VV_I;V_VV;eor\n" + rows, places=DWD_PLACES))
    assert (result.availability_pct, result.record.origin.place) == (UP_PCT, (53.045, 8.7979))


def test_asos_five_minute():
    lines = []
    for at in pd.date_range("2022-03-01", periods=48, freq="5min"):
        report = f"KJFK 01{at.hour + 5:02}{at:%M}Z 09004KT {'1/8SM FG VV001' if at.hour == 2 else '10SM CLR'} 04/03"
        lines.append(f"94789KJFK JFK{at:%Y%m%d%H%M}105{at:%m/%d/%y %H:%M}:31  5-MIN {report} A3001 -70 93 RMK AO2\n")
    result = judged("".join(lines))
    assert (result.observed_hours, result.outage_hours) == (4, 1)
    assert result.record.times_s[0] == pd.Timestamp("2022-03-01 05:00").timestamp()


def test_own_sensor_with_rain():
    hours = pd.date_range("2022", periods=480, freq="h")
    text = f"Datum;Uhrzeit;Sichtweite [m];{RAIN}\n" + "".join(
        f"{at:%d.%m.%Y;%H:%M};{20_000 + 100 * (at.hour % 7)};{60 * (at.hour == 15)},0\n" for at in hours
    )
    with pytest.raises(ColumnQuestionError) as asked:
        judged(text, Link(length_km=2))
    assert (asked.value.header, asked.value.options[0]) == (RAIN, "rain_mm_h")
    assert judged(text, Link(length_km=2), columns={RAIN: "rain_mm_h"}).outage_hours == 20
    dismissed = judged(text, Link(length_km=2), columns={RAIN: "ignore"})
    assert dismissed.outage_hours == 0 and any(RAIN in caveat for caveat in dismissed.as_dict()["caveats"])


def check_two_sites(project):
    [link] = plan_network(project).links
    heights_m = [float(link.planned.row.cells[f"{end}_height_m"]) for end in "ab"]
    assert (link.planned.link.length_km, *heights_m) == pytest.approx((1.55, 79.2, 61), abs=0.05)


def test_sites_in_degrees_and_minutes():
    text = 'Site,Latitude,Longitude,Height (ft)\nA,"51°30\'00.0""N","0°07\'30.0""W",260\nB,51 30 50.2 N,0 07 30 W,200\n'
    check_two_sites(opened(text.encode()))


def test_the_real_cases(real_data):
    cases = real_data / "cases"
    for name in ("knmi_hourly.txt", "dwd_hourly.zip"):
        assert judged(cases / name).availability_pct == UP_PCT
    assert judged(cases / "asos_5min.dat").outage_hours == 1
    with pytest.raises(ColumnQuestionError):
        judged(cases / "own_sensor_with_rain.csv")
    assert judged(cases / "own_sensor_with_rain.csv", Link(length_km=2), columns={RAIN: "rain_mm_h"}).outage_hours == 20
    check_two_sites(open_network(cases / "sites_in_degrees_minutes.csv"))


def test_a_real_mesh_is_judged_without_its_links_of_no_length(real_data):
    files = [real_data / "network" / f"mesh_{part}.csv" for part in ("sites", "links")]
    places, links = pd.read_csv(files[0], index_col=0)[["latitude", "longitude"]], pd.read_csv(files[1])
    is_bad = (places.loc[links["from"]].to_numpy() == places.loc[links["to"]].to_numpy()).all(axis=1)
    with pytest.raises(NetworkError, match="--skip-bad-rows"):
        plan_network(open_network(files, ["jfk"]))
    network = plan_network(open_network(files, ["jfk"], skip_bad_rows=True))
    assert [bad.row.number - 2 for bad in network.left_out] == is_bad.nonzero()[0].tolist()
    assert len(network.links) + len(network.left_out) == 1186
    assert all(link.availability_pct for link in network.links)
