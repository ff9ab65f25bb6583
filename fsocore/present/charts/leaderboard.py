"""The leaderboard's charts, and a network's loss curves."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from fsocore.core.quantities import significant
from fsocore.ml.catalogue import MODELS
from fsocore.ml.inputs import REGIMES, thinned
from fsocore.ml.study.results import Study, label
from fsocore.present.charts import style
from fsocore.present.charts.style import Trace, axis, figure, line, plain, points
from fsocore.present.labels import column_label, with_unit
from fsocore.present.report import Chart

COSTS = {
    "train_s": "Training time (s)",
    "predict_us_per_row": "Time to predict a row (µs)",
    "size_bytes": "Size (bytes)",
}
_FAMILY_COLOURS = {
    "Machine learning": style.MODEL,
    "Deep learning": "#8e6bd1",
    "Hybrid": "#1fa3a3",
    "Ours": style.SUCCESS,
    "Baseline": style.NEUTRAL,
}
_MOST_POINTS = 1500
_LOG_AXIS = {"type": "log", "dtick": 1, "exponentformat": "e", "minexponent": 6}


def ranking_chart(study: Study) -> Chart:
    floor = _least_shown(study)
    traces = []
    for family, names in _by_family(list(study.models)).items():
        errors = np.maximum([study.models[name]["rmse"] for name in names], floor)
        low, high = np.maximum([study.models[name]["intervals"]["rmse"] for name in names], floor).T
        bars = {"array": (high - errors).tolist(), "arrayminus": (errors - low).tolist(), "width": 0, "thickness": 2}
        traces.append(
            {
                "type": "scatter",
                "mode": "markers",
                "name": family,
                "x": errors.tolist(),
                "y": [label(name) for name in names],
                "error_x": bars | {"color": _colour(names[0])},
                "marker": {"size": 10, "color": _colour(names[0])},
                "hovertext": [f"{label(name)}: {significant(study.models[name]['rmse'])}" for name in names],
                "hoverinfo": "text",
            }
        )
    exact = [label(name) for name, model in study.models.items() if model["rmse"] < floor]
    return figure(
        "Test error, with 95% bootstrap intervals" + (". Errors near 0 are drawn at the left edge" if exact else ""),
        traces,
        height=_rows_height(study),
        margin=style.MARGIN | {"l": 170},
        xaxis=_error_axis(study),
        yaxis={"categoryorder": "array", "categoryarray": [label(name) for name in reversed(study.models)], "dtick": 1},
    )


def regime_chart(study: Study) -> Chart:
    found = [model["rmse_by_regime"] for model in study.models.values()]
    regimes = [regime for regime in REGIMES if any(regime in own for own in found)]
    counts = study.predictions["regime"].value_counts()
    errors = np.array([[own.get(regime, np.nan) for regime in regimes] for own in found])
    heat: Trace = {
        "type": "heatmap",
        "x": [f"{regime}<br>{counts[regime]:,} rows" for regime in regimes],
        "y": [label(name) for name in study.models],
        "z": np.log10(np.maximum(errors, _least_shown(study))).tolist(),
        "text": [["" if np.isnan(error) else significant(error, 2) for error in row] for row in errors],
        "texttemplate": "%{text}",
        "textfont": {"color": "#222"},
        "colorscale": [[0, "#eef5fc"], [0.5, "#fbe3b8"], [1, "#ee8f80"]],
        "showscale": False,
        "showlegend": False,
        "hoverinfo": "skip",
        "xgap": 2,
        "ygap": 2,
    }
    return figure(
        with_unit("RMSE in each regime", study.unit),
        [heat],
        height=_rows_height(study),
        margin=style.MARGIN | {"l": 170},
        xaxis={"showgrid": False},
        yaxis={"autorange": "reversed", "showgrid": False, "dtick": 1},
    )


def cost_chart(study: Study, cost: str) -> Chart:
    """Only the models that no other beats on both counts are named; the rest answer to the pointer."""
    learned = {name: model for name, model in study.models.items() if MODELS[name].family != "Baseline"}
    cheapest, frontier = np.inf, []
    for name, model in learned.items():
        if model[cost] < cheapest:
            cheapest = model[cost]
            frontier.append(name)
    traces = [
        {
            "type": "scatter",
            "mode": "markers+text",
            "name": family,
            "x": [learned[name][cost] for name in names],
            "y": [max(learned[name]["rmse"], _least_shown(study)) for name in names],
            "text": [label(name) * (name in frontier) for name in names],
            "textposition": "bottom center",
            "cliponaxis": False,
            "hovertext": [label(name) for name in names],
            "hoverinfo": "text+x+y",
            "marker": {"size": 11, "color": _colour(names[0])},
        }
        for family, names in _by_family(list(learned)).items()
    ]
    return figure(
        "Accuracy against cost. Named: no other model is both better and cheaper",
        traces,
        height=360,
        margin=style.MARGIN | {"r": 40},
        xaxis=axis(COSTS[cost], hoverformat=".3~g", **_LOG_AXIS),
        yaxis=_error_axis(study),
    )


def predicted_chart(study: Study, name: str) -> Chart:
    ends = study.predictions["actual"].agg(["min", "max"]).to_numpy()
    traces = [*_test_points(study, name, residuals=False), line("Perfect", ends, ends, style.NEUTRAL, 1.5, "dash")]
    return figure(
        f"{label(name)}: predicted against actual{_sampled(study)}",
        traces,
        height=340,
        xaxis=_value_axis(study, "Actual"),
        yaxis=_value_axis(study, "Predicted"),
    )


def residual_chart(study: Study, name: str) -> Chart:
    has_times = "time" in study.predictions
    return figure(
        f"{label(name)}: residuals{_sampled(study)}",
        _test_points(study, name, residuals=True),
        height=340,
        xaxis=axis("Time, as logged") if has_times else _value_axis(study, "Predicted"),
        yaxis=axis(
            with_unit("Predicted − actual", study.unit), zeroline=True, zerolinecolor=style.NEUTRAL, exponentformat="e"
        ),
    )


def loss_chart(title: str, losses: Sequence[Sequence[float]]) -> Chart:
    training, validation = np.array(losses).reshape(-1, 2).T
    epochs = np.arange(1.0, len(training) + 1)
    return figure(
        title,
        [line("Training", epochs, training, style.NEUTRAL), line("Validation", epochs, validation, style.MODEL)],
        height=200,
        hovermode="x unified",
        xaxis=axis("Epoch"),
        yaxis=axis("Squared error", hoverformat=".3~g", **style.log_axis(np.min(losses) or 1e-9, np.max(losses) or 1)),
    )


def _test_points(study: Study, name: str, residuals: bool) -> list[Trace]:
    rows = study.predictions.iloc[thinned(len(study.predictions), _MOST_POINTS)]
    traces = []
    for regime, own in rows.groupby("regime") if "regime" in rows else [("all", rows)]:
        x, y = (own[name], own[name] - own["actual"]) if residuals else (own["actual"], own[name])
        trace = points(str(regime), x, y, style.CATEGORIES[str(regime)], showlegend=regime != "all")
        traces.append(trace | ({"x": own["time"].astype(str).tolist()} if residuals and "time" in own else {}))
    return traces


def _sampled(study: Study) -> str:
    return f", {_MOST_POINTS:,} random test rows" * (len(study.predictions) > _MOST_POINTS)


def _value_axis(study: Study, word: str) -> dict[str, Any]:
    target = "attenuation" if study.data["is_attenuation"] else column_label(study.data["target"])
    return axis(plain(with_unit(f"{word} {target}", study.unit)), exponentformat="e", minexponent=5)


def _error_axis(study: Study) -> dict[str, Any]:
    errors = np.maximum([model["rmse"] for model in study.models.values()], _least_shown(study))
    scale = style.log_axis(errors.min(), errors.max()) if errors.max() > 10 * errors.min() else {"exponentformat": "e"}
    return axis(with_unit("RMSE", study.unit), hoverformat=".3~g", **scale)


def _least_shown(study: Study) -> float:
    """An exact model has no place on a logarithmic axis."""
    return 1e-3 * float(study.models["mean"]["rmse"]) or 1e-30


def _rows_height(study: Study) -> int:
    return 70 + 22 * max(len(study.models), 8)


def _by_family(names: list[str]) -> dict[str, list[str]]:
    families: dict[str, list[str]] = {}
    for name in names:
        families.setdefault("Physics" if name == "physics" else MODELS[name].family, []).append(name)
    return families


def _colour(name: str) -> str:
    return style.PHYSICS if name == "physics" else _FAMILY_COLOURS[MODELS[name].family]
