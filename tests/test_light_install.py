"""Without the `study` extra, everything that plans works, and the rest says how to get it."""

import sys

import pytest
from streamlit.testing.v1 import AppTest

from fsocore import Weather, explain, plan, train
from fsocore.core.errors import MissingExtraError
from tests.air.stations import station_table

ADVICE = 'pip install ".[study]"'


@pytest.fixture(autouse=True)
def light(monkeypatch, empty_home, tmp_path):
    for module in ("tensorflow", "keras", "xgboost", "shap"):
        monkeypatch.setitem(sys.modules, module, None)
    monkeypatch.chdir(tmp_path)
    station_table(22).to_csv("station.csv", index=False)


@pytest.mark.parametrize(
    "command",
    [
        "plan --visibility-km 2 --model planning/xgboost",
        "availability --site jfk --report link.html",
        "network --example new-york",
        "nowcast predict --site jfk --model jfk",
        "underwater predict",
        "explain --model xgboost",
        "runs paper",
    ],
)
def test_planning_needs_none_of_it(command, run):
    assert run(*command.split()).exit_code == 0


@pytest.mark.parametrize(
    "command",
    [
        "train --models mlp",
        "train --models voting,xgboost",
        "nowcast evaluate --site jfk --models dl",
        "air evaluate station.csv --target pm10 --models ggo-lstm",
    ],
)
def test_a_command_that_needs_it_says_so_and_stores_nothing(command, run, empty_home):
    result = run(*command.split())
    assert result.exit_code == 2 and ADVICE in result.stderr
    assert not list(empty_home.rglob("request.json"))


def test_a_run_trains_what_it_can():
    study = train(models="linear,lightgbm,xgboost,voting", rows=100, folds=0)
    assert {"linear", "lightgbm"} <= study.models.keys() and "rf" not in study.models
    assert {name: ADVICE in why for name, why in study.failed.items()} == {"xgboost": True, "voting": True}
    with pytest.raises(MissingExtraError):
        explain("lightgbm", study.run.id)


def test_a_stored_network_cannot_plan():
    with pytest.raises(MissingExtraError):
        plan(Weather(2), model="paper/cnn")


def test_the_training_page_offers_the_rest():
    page = AppTest.from_string("from fsocore.ui.training import new_run_form; new_run_form()", default_timeout=60).run()
    assert ADVICE in page.info[0].value.replace("\\", "").replace("\u2060", "")
    assert {"rf", "best"} <= set(page.pills[0].value) and not {"xgboost", "mlp", "voting"} & set(page.pills[0].value)
