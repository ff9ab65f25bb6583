import numpy as np
import pandas as pd
import pytest

from fsocore import FsoError, keep_site, open_site, read_record
from fsocore.physics.conditions import Cause
from fsocore.weather import sites
from fsocore.weather.sites import iraqi_year
from tests.weather.archives import ARCHIVES

pytestmark = pytest.mark.usefixtures("empty_home")


@pytest.mark.parametrize("name", ["Roof", "../../up", "=1+1 <b>![x](y)", "بغداد", "CON"])
def test_a_kept_site_opens_whole(name, empty_home):
    record = read_record({"a.csv": ARCHIVES["iem"].encode() + b"junk\n"})
    keep_site(record, name)
    again = open_site(name.upper())
    assert sites.kept_sites() == [name] and len([*empty_home.glob("sites/*.parquet")]) == 1
    assert (again.origin.name, again.origin.skipped, again.origin.files) == (
        name,
        record.origin.skipped,
        record.origin.files,
    )
    np.testing.assert_equal(vars(again.conditions), vars(record.conditions))
    np.testing.assert_equal(again.times_s, record.times_s)


def test_sites_from_the_command_line(run, run_json, tmp_path):
    (path := tmp_path / "a.csv").write_text(ARCHIVES["iem"])
    assert "--site" in run("availability").stderr
    assert run_json("weather", "keep", "Roof", path)["reports"] == 4
    assert "already a site" in run("weather", "keep", "ROOF", path).stderr
    assert "built-in" in run("weather", "keep", "JFK", path, "--replace").stderr
    assert run_json("weather", "sites", "--default", "roof")["default"] == "Roof"
    assert run_json("availability")["outage_hours"] == run_json("availability", path)["outage_hours"] > 0
    assert run_json("weather", "sites", "--delete", "Roof") == {
        "kept": [],
        "built_in": sites.BUILT_IN,
        "default": None,
        "damaged": {},
    }
    assert "There is no site" in run("availability", "--site", "Roof").stderr


def test_a_damaged_site_is_named_and_hides_no_other(empty_home):
    for name in ("a", "b"):
        keep_site(open_site("iraq"), name)
    next(empty_home.glob("sites/a-*")).write_bytes(b"PAR1")
    assert sites.kept_sites() == ["b"]
    assert open_site("b").origin.kind == "synthetic"
    with pytest.raises(FsoError, match="'a' is damaged"):
        open_site("a")


def test_the_new_york_records_are_three_stations():
    assert [len(open_site(code)) for code in ("jfk", "lga", "ewr")] == [8706, 8706, 8703]


@pytest.mark.parametrize("seed", range(3))
def test_the_iraqi_year_has_the_papers_shares_of_days_and_few_hours_of_dense_weather(seed):
    record = iraqi_year(seed)
    weather, times = record.conditions, record.local(record.times_s)
    for cause, share_pct in {Cause.DUST: 24.9, Cause.FOG: 10.5, Cause.RAIN: 7.4, Cause.SNOW: 2.8}.items():
        assert times[weather.has(cause)].normalize().nunique() / 3.65 == pytest.approx(share_pct, abs=0.2)
    assert 40 < np.count_nonzero(weather.visibility_km < 1) / 2 < 110
    assert set(times[weather.has(Cause.FOG | Cause.SNOW)].month) <= {11, 12, 1, 2, 3}
    assert pd.Series(times[weather.has(Cause.DUST)].month).between(4, 8).mean() > 0.5
