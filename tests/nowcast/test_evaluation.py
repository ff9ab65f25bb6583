import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest
from scipy.stats import permutation_test

from fsocore import FsoError, Link, Weather, evaluate_nowcast, plan, read_record
from fsocore.jobs.run import find_run
from fsocore.ml.backtest import Backtest
from fsocore.ml.scores import gain_p_values
from fsocore.operations.nowcast import paper_models, results
from fsocore.operations.nowcast.forecaster import features, forecaster_of
from fsocore.operations.nowcast.results import NO_FOG, Evaluation
from fsocore.operations.nowcast.scoring import Outlook, limit_km, score_models
from fsocore.operations.nowcast.series import in_subset, on_a_clock, split
from fsocore.planning.judge import Judge
from fsocore.present.charts.nowcast import alert_charts, replay_charts, variable_charts
from tests.availability.records import hours_of, record_of
from tests.nowcast.conftest import misty

pytestmark = pytest.mark.slow


def test_altering_the_future_leaves_every_earlier_forecast_unchanged(evaluated):
    record = misty()
    change = 2600
    for values in (record.conditions.visibility_km, record.conditions.humidity_pct, record.conditions.wind_m_s):
        values[change:] = np.random.default_rng(1).uniform(0.1, 9, len(record) - change)
    before, after = (own.predictions.drop(columns=["due_km"]) for own in (evaluated, evaluate_nowcast(record)))
    is_earlier = before["time_s"] < record.times_s[change]
    assert {"default", "svr", "lsb", "dl", "low_km", "fog_chance"} <= set(before) and is_earlier.sum() > 200
    pd.testing.assert_frame_equal(before[is_earlier], after[is_earlier], check_exact=True)
    assert (before["default"] != after["default"])[~is_earlier].mean() > 0.9


def test_no_window_spans_a_gap_and_no_target_reaches_the_test_period():
    times = pd.date_range("2021", periods=1500, freq="10min").delete([700, 1199])
    records = [record_of(times, np.append(np.full(700, before_km), np.linspace(1, 9, 798))) for before_km in (0.1, 7)]
    one, other = (on_a_clock(record, 60) for record in records)
    train, test, lead = split(one, 60)
    assert train.max() + lead < test.min() and not {694, 700, 1193, 1199} & {*train, *test}
    after = np.arange(701, 800)
    for seen in (
        lambda own: features(own, after, True),
        lambda own: paper_models.lagged(own, [own.visibility_km], after),
        lambda own: paper_models.window_mean_km(own, after),
    ):
        np.testing.assert_allclose(seen(one), seen(other))
    assert paper_models.has_whole_window(one, np.array([712, 713])).tolist() == [False, True]


def test_special_reports_never_put_the_future_on_the_clock():
    times = (hours_of(0.01) + pd.Timedelta("51min")).union(pd.to_datetime(["2021-01-01 01:10", "2021-01-01 02:55"]))
    series = on_a_clock(record_of(times.delete(5), np.arange(len(times) - 1)), 60)
    assert (series.step_min, series.reported_km[:5].tolist()) == (60, [0, 2, 3, 4, 5])


@pytest.mark.parametrize("seed", range(2))
def test_on_white_noise_steps_no_model_claims_skill(seed):
    walk_km = 5 + np.cumsum(np.random.default_rng(seed).normal(0, 0.03, 3000))
    result = evaluate_nowcast(record_of(pd.date_range("2021", periods=3000, freq="10min"), walk_km), 30)
    assert [model["significant"] for model in result.as_dict()["models"]] == [False] * 4


def test_it_learns_what_can_be_learned(evaluated):
    ours, table = evaluated.models["default"], evaluated.predictions
    hazy = table[table["persistence"] < 10]
    errors = [np.sqrt(np.mean((hazy[name] - hazy["due_km"]) ** 2)) for name in ("default", "persistence")]
    assert ours["skill"] == pytest.approx(1 - errors[0] / errors[1]) and ours["skill"] > 0.4 and ours["significant"]
    assert 70 < ours["coverage_pct"] < 90 and ours["brier_skill"] > 0.5
    assert evaluated.as_dict()["selected"] == ["Visibility", "Humidity", "Humidity spread"]
    assert min(evaluated.models[name]["skill"] for name in ("svr", "lsb")) > 0.3


def test_the_weighted_error_of_the_papers_table_3():
    due_km = np.repeat([0.3, 5.0], [20, 200])
    forecast_km = due_km + np.repeat([2.601, 3.764], [20, 200])
    scores = score_models(
        Backtest(due_km, dict.fromkeys(["persistence", "window_mean"], forecast_km)), 60 * np.arange(220)
    )
    assert scores["persistence"]["rmse_weighted_km"] == pytest.approx(3.235, abs=5e-4)


def test_the_permutation_test_agrees_with_scipys_exact_one():
    gains = np.random.default_rng(0).normal(0.4, 1, (12, 2)) * [1, -1]
    exact = permutation_test((gains,), np.sum, permutation_type="samples", alternative="greater", axis=0).pvalue
    assert gain_p_values(gains, 0) == pytest.approx(exact, abs=0.01)


def test_one_lucky_day_is_significant_by_cases_and_not_by_blocks():
    due_km, times_s = np.full(3000, 5.0), 600 * np.arange(3000)
    forecasts = {"lucky": due_km + (times_s >= 86_400), "persistence": due_km + 1, "window_mean": due_km + 1}
    lucky = score_models(Backtest(due_km, forecasts), times_s)["lucky"]
    assert lucky["p"] < 0.001 < 0.4 < lucky["p_block"] and not lucky["significant"]


def test_the_papers_subsets_leave_out_rain_and_clear_air():
    record = record_of(hours_of(1)[:6], [0.5, 0.5, 0.5, 0.5, 5, 20], rain_mm_h=[0, 0.04, 0, 0.05, 0, 0])
    series, steps = on_a_clock(record, 60), np.arange(5)
    assert in_subset(series, steps, 1, "1km").tolist() == [0, 1]
    assert in_subset(series, steps[:4], 2, "10km").tolist() == [0, 2]
    result = evaluate_nowcast(misty(), models=["svr"], subset="1km")
    assert result.predictions.query("is_scored")[["due_km", "persistence"]].max().max() < 1


def test_the_networks_have_the_papers_layers():
    for name, widths in {"short": [256, 128, 64, 32, 1], "long": [256, 256, 128, 64, 32, 1]}.items():
        layers = paper_models.build_network(name, (599,), 0).layers[1:]
        assert [layer.units for layer in layers[::3]] == widths
        assert [type(layer).__name__ for layer in layers[:3]] == ["Dense", "BatchNormalization", "ReLU"]


@pytest.mark.parametrize(
    ("record", "lead_min", "words"),
    [
        (misty(40, "1h"), 30, "every 60 minutes cannot check a forecast 30 minutes ahead.*a lead of 60"),
        (misty(40, "20min"), 30, "a lead of 40"),
        (misty(400, "3h"), 60, "at most 60 minutes apart"),
        (misty(3), 60, "needs at least 4 days of unbroken reports every 10 minutes, and has 71.0 h"),
        (record_of(hours_of(1), 20), 60, "needs 50 training reports under 10 km"),
    ],
)
def test_refusals_say_what_is_needed_and_store_nothing(record, lead_min, words, empty_home):
    with pytest.raises(FsoError, match=words):
        evaluate_nowcast(record, lead_min)
    assert not empty_home.exists()


def test_without_fog_in_the_test_part_there_is_no_figure_for_it(run, run_json, real_data):
    command = "nowcast", "evaluate", real_data / "series" / "oklahoma_1min.csv", "--models", "default"
    facts = run_json(*command)
    [ours] = facts["models"]
    assert [ours[key] for key in ("skill", "brier_skill", "rmse_dense_km")] == [None] * 3 and NO_FOG in facts["caveats"]
    assert run(*command).stdout.startswith(NO_FOG)


def test_the_targets_on_de_bilt(real_data):
    record = read_record(real_data / "series" / "de_bilt_10min.csv")
    ours = evaluate_nowcast(record, models=["default"]).models["default"]
    assert ours["skill"] >= 0.15 and ours["brier_skill"] >= 0.35 and 75 <= ours["coverage_pct"] <= 85


@pytest.mark.parametrize("cause", ["fog", "dust"])
def test_a_links_limit_is_where_the_planner_says_it_fails(cause):
    link = Link(length_km=2)
    [found_km] = limit_km(Judge(link), Weather(5, cause).conditions())
    assert plan(Weather(found_km, cause), link).judged.margin_db == pytest.approx(0, abs=0.15)
    assert [limit_km(Judge(Link(length_km=km)), Weather(5).conditions())[0] for km in (0.01, 100)] == [0, np.inf]


def test_hits_misses_false_alarms_and_warning_times():
    chance = np.array([0.1, 0.5, 0.5, 0.9, 0.1, 0.1, 0.1, 0.6, 0.1])
    is_down = np.array([0, 0, 0, 1, 1, 0, 0, 0, 1, 0, 0], bool)
    outlook = Outlook(1800 * np.arange(9), 60, chance, chance, is_down[:-2], is_down[2:], 1800 * np.array([3, 8]))
    found = outlook.alerts(50)
    assert [found[key] for key in ("hits", "misses", "false_alarms")] == [2, 1, 2]
    assert (outlook.warnings_min(50).tolist(), outlook.warnings_min(55).tolist()) == ([60, 30], [0, 30])


def test_a_links_chance_rises_with_its_length_and_is_calibrated(evaluated):
    short, long = (evaluated.outlook(Judge(Link(length_km=km))) for km in (1.5, 4))
    assert (short.chance <= long.chance).all() and len(long.onsets_s) in (3, 4, 5)
    for outlook in (short, long):
        assert outlook.chance.mean() == pytest.approx(outlook.is_down_then.mean(), abs=0.02)


@pytest.mark.parametrize("name", ["jfk", "synthetic"])
def test_the_shipped_examples_are_current_and_draw(name):
    evaluation = Evaluation(find_run(name, "nowcast"))
    forecaster, table = forecaster_of(evaluation.run), evaluation.predictions
    again = forecaster.forecast(forecaster.see(evaluation.series, evaluation.steps))
    assert again.visibility_km == pytest.approx(table["default"].to_numpy(), abs=1e-4), "run `make nowcast`"
    for link in (Link(), Link(length_km=0.01)):
        outlook = evaluation.outlook(Judge(link))
        event = results.replay(evaluation, outlook, next(iter(results.events(evaluation, outlook))))
        charts = [*replay_charts(event, 0, 30, "UTC"), *alert_charts(outlook, 30)]
        for chart in (*charts, *variable_charts(evaluation.manifest["correlation"], evaluation.manifest["t_sne"])):
            go.Figure(chart._asdict())
    with pytest.raises(FsoError, match="cannot be deleted"):
        evaluation.run.delete()


def test_stamps_a_few_seconds_off_make_no_gaps():
    times = pd.date_range("2021", periods=500, freq="10min") + pd.to_timedelta(
        np.random.default_rng(0).integers(-3, 4, 500), "s"
    )
    assert on_a_clock(record_of(times, 5), 60).rows.tolist() == list(range(500))
