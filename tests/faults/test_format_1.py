"""What version 0.3 stored, and 0.4 for air quality. Every later release must open it, so never rewrite it."""

import json
import shutil

import pytest

from fsocore import Link, load_link, open_network, open_run, open_site
from fsocore.air.study import AirStudy
from fsocore.nowcast.results import Evaluation
from fsocore.runs.store import shelved_run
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
    assert load_link("link.toml") == Link(length_km=0.6, power_dbm=17, window_loss_db=2)
    project = open_network("project.fsonet")
    assert (len(project.rows), project.radio.radio_ghz, project.target_pct) == (2, 80, 99.5)
    assert len(project.records["weather.csv"]) == len(open_site("Roof")) == 500
    assert len(open_run("latest").predictions) == 100
    assert len(Evaluation(shelved_run("nowcast", "latest")).predictions) > 100
    air = AirStudy(shelved_run("air", "latest"))
    assert len(air.predictions) == air.manifest["test_forecasts"] and len(air.manifest["outlook"]["hours"]) == 24
