"""What version 0.3 stored, and 0.4 for air quality. Every later release must open it, so never rewrite it."""

import json
import shutil

import pytest

from fsocore import Link, load_link, open_network, open_run, open_site, plan_network
from fsocore.core.notes import Note
from fsocore.jobs.run import find_run
from fsocore.operations.air.study import AirStudy
from fsocore.operations.nowcast.results import Evaluation
from fsocore.physics.visibility import CONVENTIONS
from fsocore.weather.storage import note_of, record_bytes, stored_record
from tests.faults.stored import FORMAT_1, contents

EXPECTED = json.loads((FORMAT_1 / "expected.json").read_text(encoding="utf-8"))


@pytest.fixture(autouse=True)
def home(empty_home, monkeypatch):
    shutil.copytree(FORMAT_1 / "home", empty_home)
    monkeypatch.chdir(FORMAT_1)
    before = contents(empty_home)
    yield
    assert contents(empty_home) == before


@pytest.mark.parametrize("command", EXPECTED)
def test_a_command_gives_what_it_gave(run_json, command):
    found = run_json(*command.split())
    for path, expected in EXPECTED[command].items():
        value = found
        for key in path.split("."):
            value = value[int(key) if key.isdigit() else key]
        assert value == (expected if isinstance(expected, str) else pytest.approx(expected, rel=1e-3)), path


def test_everything_opens_whole():
    assert load_link("link.toml") == Link(length_km=0.6, power_dbm=17, pointing_loss_db=1, window_loss_db=2)
    project = open_network("project.fsonet")
    assert (len(project.rows), project.radio.radio_ghz, project.target_pct) == (2, 80, 99.5)
    assert len(project.records["weather.csv"]) == len(open_site("Roof")) == 500
    assert len(open_run("latest").predictions) == 100
    assert len(Evaluation(find_run("latest", "nowcast")).predictions) > 100
    air = AirStudy(find_run("latest", "air"))
    assert len(air.predictions) == air.manifest["test_forecasts"] and len(air.manifest["outlook"]["hours"]) == 24


@pytest.fixture
def airports(monkeypatch):
    monkeypatch.setenv("FSOCORE_HOME", str(FORMAT_1 / "airports"))


@pytest.mark.parametrize(
    ("name", "convention"),
    [("Logan", "asos"), ("Heathrow", "icao"), ("Typical", "asos"), ("Synop", "2pct"), ("Mast", "2pct")],
)
def test_a_site_gets_the_convention_that_its_origin_implies(airports, name, convention):
    assert {CONVENTIONS[own] for own in open_site(name).conditions.convention} == {convention}


def test_a_projects_old_default_is_no_choice(airports):
    default, chosen = (open_network(f"airports/{name}.fsonet") for name in ("default", "mor"))
    assert (default.visibility_kind, chosen.visibility_kind) == ("auto", "mor")
    # It holds 400 m after sunrise, and half a mile at night.
    assert default.records["Logan"].conditions.is_day.tolist() == [False, True, True, True, False]
    assert (
        plan_network(default).links[0].weather.state_hours["down"]
        > plan_network(chosen).links[0].weather.state_hours["down"]
    )


def test_stored_sentences_become_notes(airports):
    logan, mast = open_site("Logan").origin, open_site("Mast").origin
    nil = Note("no_visibility_because", problem=Note("metar_is_nil"))
    assert [own.reason for own in logan.skipped] == [Note("undated"), nil]
    assert [note.code for note in mast.notes] == ["station_is", "column_not_used", "only_metres_fit", "in_some_rows"]
    assert mast.notes[2].values == {"header": "visibility", "top": 20_000}
    assert mast.notes[3].values == {
        "count": 1,
        "fault": Note("left_out", fault=Note("not_a_number", header="rain_mm_h", allowed="0 to 400 mm/h")),
    }
    assert mast.skipped[0].reason == Note("not_a_number", header="visibility", allowed="0 to 200000")
    assert str(note_of("Never said by any version.")) == "Never said by any version."
    assert stored_record(record_bytes(open_site("Mast"))).origin == mast


def test_an_air_run_whose_sensor_had_stopped_says_so():
    run = find_run("latest", "air")
    study = AirStudy(run)
    assert study.outlook["unread_h"] == 0
    stopped = AirStudy(run)
    stopped.manifest["data"]["notes"].append("The last reading of 'pm' is 1,200 hours before the table's end.")
    assert stopped.outlook["unread_h"] == 1200
