import miepython
import numpy as np
import pandas as pd
import pytest

from fsocore import FsoError, Link, Weather, forecast_air, plan
from fsocore.operations.air.hourly import Hourly, kind_of, particles_of
from fsocore.operations.air.margins import margins_of
from fsocore.physics.particles import aerosol_db_km
from fsocore.planning.judge import Judge
from tests.air.stations import NO2, PM25, station_table
from tests.notes import codes

pytestmark = pytest.mark.slow


def outlook(columns, amount, unit=None, spread=1.0):
    hourly = Hourly("", pd.DataFrame(columns, range(30), dtype=float), next(iter(columns)))
    hours = [{"expected": amount, "high": spread * amount}] * 24
    return {"hours": hours, "particles": particles_of(hourly, unit), "recent": [1, 2], "unread_h": 0}


@pytest.mark.parametrize(("humidity_pct", "wavelength_nm"), [(0, 850), (84, 1310)])
def test_fine_particles_match_a_sum_over_counted_spheres(humidity_pct, wavelength_nm):
    dry_um = np.geomspace(0.02, 1.25, 150)
    counts = np.exp(-0.5 * ((np.log(dry_um / 0.25) + 3 * np.log(1.9) ** 2) / np.log(1.9)) ** 2)
    water = 0.3 * humidity_pct / (100 - humidity_pct)
    wet_um = dry_um * (1 + water) ** (1 / 3)
    efficiency = miepython.efficiencies((1.53 - 0.02j + 1.33 * water) / (1 + water), 2000 * wet_um, wavelength_nm)[0]
    m2_per_g = (counts * efficiency * wet_um**2).sum() / (1.5 * 4 / 3 * counts * dry_um**3).sum()
    assert aerosol_db_km("fine", 1, wavelength_nm, humidity_pct) == pytest.approx(4.343 * m2_per_g, rel=0.02)


def test_dust_costs_what_it_does_in_the_planner():
    expected = plan(Weather(16.99 / (2 * 1.466), "dust")).judged.margin_db
    for columns, amount, unit in [
        ({"dust_mg_m3": 1}, 2, None),
        ({"Dust (µg/m³)": 1}, 2000, "mg-m3"),
        ({"dust": 1}, 2, "mg-m3"),
    ]:
        assert margins_of(outlook(columns, amount, unit), Judge()).margin_db == pytest.approx(expected, abs=0.03)
    with pytest.raises(FsoError, match="--unit"):
        outlook({"dust": 1}, 2)


def test_the_sizes_and_the_humidity_come_from_the_record():
    by_pm25 = margins_of(outlook({"pm2.5": 20, "PM10": 80, "RH": 0.8}, 100), Judge())
    by_pm10 = margins_of(outlook({"PM10": 80, "pm2.5": 20, "TEMP": 68, "DEWP": 61.6}, 400), Judge())
    expected = 0.07 + aerosol_db_km("fine", 0.1, 1550, 80) + aerosol_db_km("coarse", 0.3, 1550, 80)
    assert by_pm25.attenuation_db_km == pytest.approx(expected) == pytest.approx(by_pm10.attenuation_db_km[0], rel=0.01)
    unknown = margins_of(outlook({"pm2.5": 20, "PM10": 80}, 100), Judge())
    assert unknown.cautious_margin_db[0] < by_pm25.margin_db[0] < unknown.margin_db[0]


@pytest.mark.parametrize(
    ("amount", "spread", "humidity", "verdict", "code"),
    [
        (50, 2, 50, "up", None),
        (50, 2, 99, "marginal", "damp_enough_for_fog"),
        (300, 5, 50, "marginal", "in_cautious_case"),
        (1500, 1, 50, "down", "no_margin"),
    ],
)
def test_the_verdict(amount, spread, humidity, verdict, code):
    margins = margins_of(outlook({"PM2.5": 1, "humidity": humidity}, amount, spread=spread), Judge())
    assert margins.verdict == verdict and (not code or code in codes(margins.assessment.notes))


def test_only_a_mass_of_particles_is_converted(run_json, tmp_path):
    kinds = {"PM₂.₅": "pm25", "pm2_5_atm": "pm25", "pm25": "pm25", "PM10 (ug/m3)": "pm10", "TSP": "dust"}
    kinds |= {"PM10 concentration": "pm10", "dust_concentration": "dust", "Kern County PM2.5": "pm25", "pm25_std": None}
    kinds |= dict.fromkeys(["CO(GT)", "pm1.0", "pm1_0", "PM2.5 AQI", "industry", "sensor_1", "pm100"])
    assert {header: kind_of(header) for header in kinds} == kinds
    station_table().to_csv(tmp_path / "station.csv", index=False)
    found = run_json("air", "forecast", tmp_path / "station.csv", "--target", NO2)
    assert found["verdict"] is None and len(found["hours"]) == 24 and "margin_db" not in found["hours"][0]
    assert found["hours"][0]["time"] == "2025-01-31T00:00:00"


def test_a_doubtful_second_size_never_flatters_the_link():
    labelled = outlook({"pm10 (mg/m3)": 3, "pm25 (mg/m3)": 2}, 3)["particles"]["mg_m3"]
    assert outlook({"pm10 (mg/m3)": 3, "pm25_raw_volts": 0.001, "pm25": 2}, 3)["particles"]["mg_m3"] == labelled
    assert outlook({"pm10": 3000, "pm25": 2}, 3)["particles"]["mg_m3"]["fine"] == pytest.approx(0.6e-3)


@pytest.mark.parametrize("target", ["pm25", "dust_ug_m3"])
def test_one_damp_hour_in_the_last_day_is_enough_to_doubt(target):
    assert margins_of(outlook({target: 1, "RH": [99] * 8 + [None] * 22}, 10), Judge()).verdict == "marginal"


@pytest.mark.parametrize(
    ("last_days", "verdict", "expected"),
    [(None, "up", []), (np.nan, "marginal", ["sensor_stopped"]), (12.0, "marginal", ["sensor_unchanged"])],
)
def test_a_sensor_that_has_stopped_approves_nothing(last_days, verdict, expected):
    table = station_table(40)[["time", PM25, NO2]]
    if last_days is not None:
        table.loc[table.index[-8 * 24 :], PM25] = last_days
    table.loc[100, "time"] = pd.Timestamp("2032-01-05")
    found = forecast_air(table, PM25, Link(length_km=0.5))
    assert found["verdict"] == verdict and found["issued"].startswith("2025")
    assert [note["code"] for note in found["assessment"]["notes"] if note["code"].startswith("sensor")] == expected
