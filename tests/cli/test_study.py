import json
import subprocess

import pandas as pd
import pytest

from fsocore.jobs.run import own_runs
from tests.commands import FSOCORE
from tests.study.logs import foggy_site

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("empty_home")]


def test_dataset_writes_the_named_columns(run_json, tmp_path):
    summary = run_json(
        "dataset", "--rows", 200, "--seed", 3, "--shares", "Fog=1,clear=3", "--out", tmp_path / "set.csv"
    )
    table = pd.read_csv(tmp_path / "set.csv")
    weather = "time visibility_km rain_mm_h snow_mm_h dust_mg_m3 temperature_c humidity_pct wind_m_s pressure_hpa month"
    assert list(table) == [*weather.split(), "season", "condition", "attenuation_db_km", "range_km", "snr_db"]
    assert summary["regimes"]["fog"]["rows"] == (table["condition"] == "fog").sum() == 50


def test_train_prints_one_json_object_whatever_the_libraries_print():
    arguments = ["train", "--models", "LightGBM,mlp", "--rows", "100", "--epochs", "1", "--folds", "0", "--json"]
    finished = subprocess.run([*FSOCORE, *arguments], capture_output=True, text=True, check=True)
    result = json.loads(finished.stdout, parse_constant=pytest.fail)
    assert [model["name"] for model in result["models"]] == ["lightgbm", "mlp"]
    assert all(model["rmse"] >= model["mae"] > 0 < model["train_s"] and model["r2"] < 1 for model in result["models"])
    assert {model["name"] for model in result["reference"]} == {"physics", "mean"}
    assert len(finished.stderr.splitlines()) == 3


def test_a_log_is_trained_listed_reopened_used_and_deleted(run, run_json, tmp_path):
    foggy_site().to_csv(tmp_path / "site.csv", index=False)
    trained = run_json(
        "train", "--data", tmp_path / "site.csv", "--models", "rf", "--test-fraction", 0.25, "--folds", 0
    )
    assert trained["data"]["test_rows"] == 100 and trained["data"]["test_from"] == "2024-03-13T12:00"
    assert run_json("runs")["runs"][0] == {
        "id": trained["run"],
        "status": "finished",
        "title": "site.csv",
        "error": None,
    }
    assert run_json("runs", "latest") == trained
    assert "Random forest leads" in run("runs", trained["run"]).output
    assert run_json("explain", "--run", "latest")["importance"]["visibility_km"] > 0.95
    planned = run_json("plan", "--visibility-km", 2, "--model", "latest/rf")
    assert planned["model"]["name"] == f"{trained['run']}/rf"
    assert planned["model"]["attenuation_db_km"] == pytest.approx(
        1.5 * planned["physics"]["attenuation_db_km"], rel=0.1
    )
    run_json("runs", "latest", "--delete")
    assert [own["id"] for own in run_json("runs")["runs"]] == ["paper", "planning"]


def test_explain_opens_on_the_recorded_forest(run_json):
    result = run_json("explain")
    assert len(result["importance"]) == 10 and sum(result["importance"].values()) == pytest.approx(1)
    assert (
        next(iter(result["importance"])) == "dust_mg_m3" and result["paper_impurity_importance"]["dust_mg_m3"] == 0.673
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("train --models rff", "Did you mean rf"),
        ("train --rows 10", "at least 50"),
        ("train --folds 1", "2 to 10"),
        ("train --target y", "need a log"),
        ("train --data nowhere.csv --target y", "Cannot read 'nowhere.csv'"),
        ("train --data a.csv --rows 100", "built-in set"),
        ("train --data a.csv --rename Sicht", "HEADER=MEANING"),
        ("train --data a.csv --target-kind received-power", "--length-km"),
        ("train --models physics --log-target", "without its logarithm"),
        ("dataset --rows 0", "1 to 1000000"),
        ("dataset --out set.xlsx", "End its name"),
        ("runs latest", "no finished run"),
    ],
)
def test_bad_input_is_one_message_and_leaves_no_run(run, arguments, message):
    result = run(*arguments.split())
    assert result.exit_code == 2 and message in result.stderr and not result.stdout
    assert not own_runs()
