from dataclasses import replace

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest

from fsocore import evaluate_air
from fsocore.jobs.run import find_run
from fsocore.ml.scores import agreement
from fsocore.operations.air import settings
from fsocore.operations.air.forecaster import Features, forecast
from fsocore.operations.air.margins import margins_of
from fsocore.operations.air.study import AirStudy
from fsocore.operations.air.synthetic import synthetic_station
from fsocore.planning.judge import Judge
from fsocore.present.air import findings, headline
from fsocore.present.charts import air as charts
from fsocore.present.charts.air import copula_charts, source_charts
from tests.air.stations import NO2, PM10, station_table
from tests.cluster import dask_cluster

pytestmark = pytest.mark.slow


@pytest.fixture
def tiny_budget(monkeypatch):
    monkeypatch.setitem(settings.BUDGETS, "quick", settings.SearchBudget(3, 1, 2, 3, 400))
    monkeypatch.setattr(
        "fsocore.operations.air.windows.Shape.at", classmethod(lambda cls, place: cls(learning_rate=place[0] / 50))
    )


def test_the_papers_scores_by_hand():
    found = agreement(np.array([1.0, 2, 3, 6]), np.array([2.0, 2, 5, 5]))
    expected = {"mse": 1.5, "rmse": 1.5**0.5, "mae": 1, "mbe": 0.5, "r": 9 / 126**0.5, "r2": 81 / 126}
    assert found == pytest.approx(expected | {"rrmse_pct": 100 * 1.5**0.5 / 3, "nse": 1 - 6 / 14, "wi": 1 - 6 / 42})
    assert agreement(np.zeros(3), np.zeros(3))["r"] is None


def test_altering_the_future_changes_no_earlier_forecast(tiny_budget):
    table, models = station_table(), "default,ggo-bss-lstm"
    altered = table.copy()
    altered.iloc[650:, 1:] = altered.iloc[650:, 1:].to_numpy()[::-1] * 7 + 300
    altered.iloc[655:665, 1:] = np.nan
    before, after = (
        evaluate_air(own, PM10, 6, models, jobs=1).predictions.set_index("issued") for own in (table, altered)
    )
    earlier = after.index[after.index < table["time"][650]]
    assert len(earlier) > 60
    assert set(after) == {"due", "actual", "persistence", "yesterday", "low", "high", *models.split(",")}
    pd.testing.assert_frame_equal(
        *(own.loc[earlier].drop(columns="actual") for own in (before, after)), check_exact=True
    )
    assert not np.allclose(before["default"][-20:], after["default"][-20:])


def test_a_cluster_trains_the_same_candidates(tiny_budget):
    table = station_table()
    here = evaluate_air(table, NO2, 1, "lstm,ggo-lstm", jobs=1, repeats=2)
    with dask_cluster(1, threads=2) as (address, *_):
        there = evaluate_air(table, NO2, 1, "lstm,ggo-lstm", scheduler=address, repeats=2)
    assert there.models["ggo-lstm"]["rmse"] == pytest.approx(here.models["ggo-lstm"]["rmse"], rel=1e-3)
    assert here.models["ggo-lstm"]["skill"] > 0
    assert len(here.manifest["searches"][0]["methods"][0]["values"]) == 2
    assert "Against no tuning, it" in findings(here.manifest)[0]


def test_only_measured_hours_are_scored_and_the_scores_follow_from_them(run_json, run, tmp_path):
    table = station_table(60)
    table.loc[1300:1320, NO2] = np.nan
    table.to_csv(tmp_path / "station.csv", index=False)
    flags = ["air", "evaluate", tmp_path / "station.csv", "--target", NO2, "--horizon-h", 3]
    found = run_json(*flags, "--out", tmp_path / "forecasts.csv")
    written, test = pd.read_csv(tmp_path / "forecasts.csv"), table[NO2][1152:]
    errors = (test.shift(-3) - test).dropna()
    models = {own["name"]: own for own in found["models"]}
    assert len(written) == len(errors) == found["test_forecasts"]
    assert models["persistence"]["rmse"] == pytest.approx(np.sqrt((errors**2).mean()))
    ours = np.sqrt(((written["default"] - written["actual"]) ** 2).mean())
    assert 0.5 < models["default"]["skill"] == pytest.approx(1 - ours / models["persistence"]["rmse"])
    assert 70 < models["default"]["coverage_pct"] < 90
    assert found["run"] in run("air", "runs").stdout
    assert run(*flags, "--out", tmp_path / "station.csv").exit_code == 2


@pytest.mark.parametrize("values", [lambda rng: rng.normal(size=2000).cumsum() - 500, lambda _: np.full(2000, 7.0)])
def test_no_skill_is_claimed_where_there_is_none(values):
    times = pd.date_range("2024", periods=2000, freq="h")
    study = evaluate_air(pd.DataFrame({"time": times, "x": values(np.random.default_rng(0))}), "x", 1)
    assert (study.models["default"]["skill"] or 0) < 0.01
    assert "less error" not in headline(study.manifest) or "chance" in headline(study.manifest)


def test_a_storm_far_beyond_the_training_values_is_not_forecast_away():
    hourly = synthetic_station(1, 60)
    measured = hourly.measured.copy()
    measured.iloc[-2:, 0] = 20_000
    assert forecast(Features(replace(hourly, measured=measured)), 1).expected[-1] > 15_000


@pytest.mark.parametrize(
    ("name", "target", "least"),
    [
        ("uci_air_quality.csv", "CO(GT)", (0.32, 0.48, 0.10)),
        ("kaggle_july_2021.csv", "target_carbon_monoxide", (0.17, 0.45, 0.22)),
        ("beijing_pm25_2010_2012.csv", "pm2.5", (0, 0, 0)),
    ],
)
def test_skill_on_real_records(real_data, name, target, least):
    for horizon_h, goal in zip((1, 6, 24), least, strict=True):
        ours = evaluate_air(real_data / "air" / name, target, horizon_h).models["default"]
        assert ours["skill"] > goal and 75 < ours["coverage_pct"] < 85


def test_the_shipped_example_is_current_and_its_charts_are_valid():
    study = AirStudy(find_run("synthetic", "air"))
    manifest, fresh = study.manifest, forecast(Features(synthetic_station()), 6)
    assert set(study.models) == set(settings.MODELS), "run `make air`"
    assert manifest["outlook"]["hours"][5]["expected"] == pytest.approx(fresh.expected[-1], rel=0.02), "run `make air`"
    figures = [
        *charts.outlook_charts(manifest["outlook"], PM10, margins_of(study.outlook, Judge())),
        *charts.tested_charts(manifest, study.predictions),
        charts.convergence_chart("", "", manifest["sources"]["optimisers"]["copula"], "The closed form"),
        *source_charts(manifest["sources"], manifest["data"]["end"]),
        *copula_charts(manifest["sources"], 1),
    ]
    assert len(figures) == 15 and all(go.Figure(own._asdict()).data for own in figures)


@pytest.mark.parametrize(
    ("skills", "p", "words"),
    [((0.1, 0.2), 0.001, "(GGO) helped"), ((0.1, 0.2), 0.04, "did not help"), ((0.1, -0.2), 0.001, "not reliably")],
)
def test_help_is_claimed_only_where_it_is_significant(skills, p, words):
    assert (
        words
        in findings({"contrasts": [{"of": "goose", "against": "random-lstm", "skill": own, "p": p} for own in skills]})[
            0
        ]
    )
