import gzip
import socket
from datetime import date
from itertools import pairwise

import pytest

from fsocore import FsoError, open_site
from fsocore.weather.airports import distance_km, locate, nearest_airports
from fsocore.weather.download import download, station_id
from tests.weather.iem_server import reports

YEAR = date.today().year - 1


def whole(station="EGLL", years=1):
    return reports(station, f"{YEAR - years + 1}-01-01", f"{YEAR + 1}-01-01").encode()


def test_years_arrive_as_one_table_and_then_from_the_cache(iem, run, run_json, tmp_path):
    result = run("weather", "download", "KJFK", "--years", 3, "--out", tmp_path / "jfk.csv")
    assert (tmp_path / "jfk.csv").read_bytes() == whole("JFK", 3)
    assert "100%" in result.stderr and "100%" not in result.stdout
    facts = run_json("weather", "download", "jfk", "--years", 4, "--out", tmp_path / "jfk.gz", "--keep", "Roof")
    assert gzip.decompress((tmp_path / "jfk.gz").read_bytes()) == whole("JFK", 4)
    assert len(iem.requests) == 4
    assert facts["rows"] == len(open_site("roof")) == 1461 * 8


def test_requests_keep_to_the_rate_limit(iem, monkeypatch):
    monkeypatch.setattr("fsocore.weather.download.PAUSE_S", 1.05)
    iem.faults = ["busy"]
    download("EGLL", 1)
    download("LFPG", 1)
    assert [later - earlier > 1 for (earlier, _), (later, _) in pairwise(iem.requests)] == [True, True]


@pytest.mark.parametrize(
    "fault", ["busy", "empty", "hang up", "short of its length", "cut in a line", "cut between lines"]
)
def test_a_spoilt_reply_is_asked_for_again(iem, fault):
    iem.faults, iem.always = [fault], "no length"
    assert download("EGLL", 1).text == whole()


@pytest.mark.parametrize(
    ("fault", "words", "tries"),
    [
        ("busy", "busy", 4),
        ("cut in a line", "cut off", 4),
        ("bad", "422: 'Request too large'", 1),
        ("web page", "did not answer with weather reports", 1),
        ("no rows", "no reports from EGLL", 1),
    ],
)
def test_a_failure_names_its_cause_and_leaves_nothing(iem, run, tmp_path, fault, words, tries):
    iem.always = fault
    result = run("weather", "download", "EGLL", "--years", 1, "--out", tmp_path / "out.csv")
    assert (result.exit_code, len(iem.requests)) == (2, tries)
    assert words in result.stderr
    assert not [*tmp_path.rglob("*.csv*")]


def test_a_failed_download_goes_on_where_it_stopped_and_a_damaged_copy_is_fetched_again(iem, empty_home):
    iem.faults = [None, "bad"]
    with pytest.raises(FsoError):
        download("EGLL", 2)
    assert download("EGLL", 2).text == whole(years=2)
    assert len(iem.requests) == 3
    next(empty_home.rglob(f"EGLL-{YEAR}*")).write_bytes(gzip.compress(whole())[:500])
    assert download("EGLL", 2).text == whole(years=2)


def test_a_year_without_reports_is_named(iem):
    iem.faults = ["no rows"]
    assert download("EGLL", 2)[1:] == (whole(), [YEAR], [YEAR - 1])


def test_offline_it_says_how_to_download_by_hand(iem):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(FsoError, match=r"offline\. To download by hand, open https://mesonet.*station EGLL"):
            download("EGLL", 1, f"http://127.0.0.1:{closed.getsockname()[1]}/")


def test_station_codes():
    assert list(map(station_id, ["KJFK", "lhr", " orbi ", "PANC", "LGA"])) == ["JFK", "EGLL", "ORBI", "PANC", "LGA"]
    for code in ("../x", "EGLL&data=x", ""):
        with pytest.raises(FsoError, match="not an airport code"):
            station_id(code)


@pytest.mark.parametrize(
    "place", ["-33.9, 151.2", "33.9S 151.2E", "-33,9; 151,2", "33.9° S, 151.2° E", "(-33.9 151.2)"]
)
def test_coordinates_as_people_type_them(place):
    assert locate(place) == (-33.9, 151.2)


def test_nearest_airports(run_json, run):
    first, *others = run_json("weather", "airports", -33.95, 151.18)["airports"]
    assert first["icao"] == "YSSY" and first["distance_km"] < 1 < others[0]["distance_km"]
    assert [(airport.icao, round(km)) for airport, km in nearest_airports("JFK", 2)] == [("KJFK", 0), ("KLGA", 17)]
    assert "off the map" in run("weather", "airports", "151.2, -33.9").stderr


def test_the_distance_of_vincentys_line_from_flinders_peak_to_buninyong():
    assert distance_km(-37.95103342, 144.42486789, -37.65282114, 143.92649554) == pytest.approx(54.972271, abs=1e-5)
