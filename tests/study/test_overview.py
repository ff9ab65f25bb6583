import numpy as np
import plotly.graph_objects as go
import pytest

from fsocore import explain, open_run
from fsocore.ml.study import explorer as collection
from fsocore.ml.study.explorer import Filters, Overview
from fsocore.ml.study.logs import read_log, read_log_table
from fsocore.present.charts import explanation, explorer, leaderboard
from fsocore.tables.importing import Answers
from tests.study.logs import turbulent_site


def uploaded(table):
    return collection.log_collection(read_log(read_log_table(table), Answers()), 1550.0)


def test_filters_shares_and_summary_agree_with_the_rows():
    paper = collection.paper_collection(5000, 1)
    overview = Overview(paper, Filters({"condition": ["fog", "rain"], "season": []}, {"visibility_km": (1, 4)}))
    rows = paper.table.query("condition in ('fog', 'rain') and 1 <= visibility_km <= 4")
    assert overview.shares("daylight")["day"] == rows["time"].dt.hour.isin(range(6, 18)).sum() > 0
    assert overview.summary["Median"]["rain_mm_h"] == rows["rain_mm_h"].median()
    spearman = rows[["visibility_km", "snr_db"]].corr("spearman").iloc[0, 1]
    assert overview.correlations["visibility_km"]["snr_db"] == pytest.approx(spearman)
    counts = overview.distribution("attenuation_db_km").counts
    assert {regime: own.sum() for regime, own in counts.items()} == dict(rows["condition"].astype(str).value_counts())


def test_the_real_record_is_mostly_clear():
    shares = Overview(collection.new_york_collection(), Filters()).shares("condition")
    assert sum(shares.values()) == 26_115 and shares["clear"] > 20_000 and shares["dust"] == 0 < shares["snow"]


def test_an_uploads_weather_codes_name_its_regimes():
    table = uploaded(b"visibility_km,wxcodes\n2,BLDU\n2,+RA\n2,BR\n20,\n").table
    assert table["condition"].tolist() == ["dust", "rain", "fog", "clear"]
    assert table["physics_db_km"][0] == pytest.approx(10.07, abs=0.01)


@pytest.mark.parametrize(
    "build",
    [
        lambda: collection.paper_collection(1, 1),
        lambda: collection.planning_collection(40_000, 1),
        collection.new_york_collection,
        lambda: uploaded(turbulent_site(99).assign(flat=1.0, **{"<b>x</b>": np.arange(99) % 7})),
    ],
)
def test_the_explorers_charts_are_valid_and_small(build):
    overview = Overview(build(), Filters())
    figures = [explorer.shares_chart(overview), explorer.correlation_chart(overview)]
    for name in overview.collection.numeric:
        spread = overview.distribution(name)
        figures += [explorer.histogram_chart(name, spread), explorer.box_chart(name, spread)]
        figures.append(explorer.scatter_chart(overview, name, overview.collection.target))
    for figure in figures:
        checked = go.Figure(figure._asdict()).update_layout(title=None)
        assert len(checked.to_json()) < 60_000 and "\\u003cb\\u003ex" not in checked.to_json()


@pytest.mark.parametrize("run", ["paper", "planning"])
def test_the_studys_charts_are_valid(run):
    study, values = open_run(run), explain("best", run)
    figures = [
        leaderboard.ranking_chart(study),
        leaderboard.regime_chart(study),
        leaderboard.predicted_chart(study, "lstm"),
        leaderboard.residual_chart(study, "rf"),
        leaderboard.loss_chart("MLP", study.models["mlp"]["losses"]),
        *(leaderboard.cost_chart(study, cost) for cost in leaderboard.COSTS),
        explanation.beeswarm_chart(values),
        explanation.bar_chart(values),
        explanation.impurity_chart(values),
        explanation.row_chart(values, 0),
        *(explanation.dependence_chart(values, name) for name in values.shap),
    ]
    assert all(go.Figure(figure._asdict()).data for figure in figures)
