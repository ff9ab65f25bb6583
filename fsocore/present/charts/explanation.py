"""SHAP charts."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from fsocore.core.arrays import Floats
from fsocore.core.quantities import SEASON, significant
from fsocore.ml.study.explanation import Explanation
from fsocore.present.charts import style
from fsocore.present.charts.style import Trace, axis, figure, plain, points, waterfall
from fsocore.present.labels import column_label, column_title, stated, with_unit
from fsocore.present.report import Chart

_MOST_FEATURES = 15
_SWARM_BINS = 60
_LOW_TO_HIGH = [[0, style.MODEL], [0.5, "#9a6fc4"], [1, style.FAILURE]]


def beeswarm_chart(explanation: Explanation) -> Chart:
    names = _shown(explanation)
    shap = np.array([explanation.shap[name] for name in names])
    bins = np.floor(shap / (np.ptp(shap) or 1.0) * _SWARM_BINS)
    swarm: Trace = {
        "type": "scatter",
        "mode": "markers",
        "x": shap.ravel().astype(np.float32),
        "y": np.concatenate([place + _jitter(row) for place, row in enumerate(bins)]).astype(np.float32),
        "hovertext": [
            f"Row {row + 1}<br>{plain(stated(name, value))}"
            for name in names
            for row, value in enumerate(explanation.values[name])
        ],
        "hovertemplate": "%{hovertext}<br>SHAP value %{x:.3~g}<extra></extra>",
        "marker": {
            "size": 5,
            "color": np.concatenate([_standing(explanation.values[name]) for name in names]).astype(np.float32),
            "colorscale": _LOW_TO_HIGH,
        },
        "showlegend": False,
    }
    key = [points(f"{word} input", [], [], colour) for word, colour in (("Low", style.MODEL), ("High", style.FAILURE))]
    labels = _labels(names)
    return figure(
        "What each input did to each test row",
        [swarm, *key],
        height=_height(names),
        hovermode="closest",
        margin=style.MARGIN | {"l": style.room_for(labels)},
        xaxis=_shap_axis(explanation),
        yaxis={
            "tickvals": list(range(len(names))),
            "ticktext": labels,
            "range": [len(names) - 0.5, -0.5],
            "zeroline": False,
        },
    )


def bar_chart(explanation: Explanation) -> Chart:
    names = _shown(explanation)
    means = {name: float(np.mean(np.abs(explanation.shap[name]))) for name in names}
    bars = _bars("SHAP", names, means, style.MODEL, showlegend=False)
    bars |= {"text": [f"{explanation.importance[name]:.1%}" for name in names], "textposition": "auto"}
    return _bar_figure(
        "Mean size of each input's effect", names, [bars], with_unit("Mean |SHAP value|", explanation.unit)
    )


def impurity_chart(explanation: Explanation) -> Chart:
    names = _shown(explanation)
    sources = {
        "This model": (explanation.impurity, style.MODEL),
        "The paper's forest": (explanation.paper_impurity, style.NEUTRAL),
    }
    traces = [
        _bars(label, names, {name: 100 * share for name, share in shares.items()}, colour)
        for label, (shares, colour) in sources.items()
        if shares
    ]
    return _bar_figure("Impurity importance", names, traces, "Share of the fall in squared error (%)")


def dependence_chart(explanation: Explanation, name: str) -> Chart:
    values = np.array(explanation.values[name])
    trace = points("Rows", values, explanation.shap[name], style.MODEL, showlegend=False)
    trace |= {"hovertext": [f"Row {row + 1}" for row in range(len(values))], "hoverinfo": "text+x+y"}
    scale: dict[str, Any] = {}
    if name == "season":
        scale = {"tickvals": list(range(len(SEASON.options))), "ticktext": SEASON.options}
    elif 0 < 300 * values.min() < values.max():
        scale = style.log_axis(values.min(), values.max())
    return figure(
        f"{column_label(name)}: its effect against its value",
        [trace],
        height=_height(_shown(explanation)),
        xaxis=axis(plain(column_title(name)), hoverformat=".4~g", **scale),
        yaxis=_shap_axis(explanation),
    )


def row_chart(explanation: Explanation, row: int) -> Chart:
    steps = {stated(name, explanation.values[name][row]): shap[row] for name, shap in explanation.shap.items()}
    return waterfall(
        f"Row {row + 1}, from the average to its prediction. Actual: {significant(explanation.actual[row], 4)}",
        ("Average prediction", explanation.base),
        steps,
        with_unit("attenuation" if explanation.unit.endswith("dB/km") else explanation.target, explanation.unit),
    )


def _shown(explanation: Explanation) -> list[str]:
    return list(explanation.importance)[:_MOST_FEATURES]


def _labels(names: list[str]) -> list[str]:
    return [style.tick(column_label(name), place) for place, name in enumerate(names)]


def _height(names: list[str]) -> int:
    return 70 + 30 * max(len(names), 8)


def _shap_axis(explanation: Explanation) -> dict[str, Any]:
    title = with_unit("SHAP value", explanation.unit)
    return axis(title, zeroline=True, zerolinecolor=style.NEUTRAL, hoverformat=".3~g", exponentformat="e")


def _jitter(bins: Floats) -> Floats:
    """Rows in one bin fan out above and below their line, further where there are more."""
    order = np.argsort(bins, kind="stable")
    place = np.empty(len(bins))
    place[order] = np.arange(len(bins)) - np.searchsorted(bins[order], bins[order])
    offsets = np.ceil(place / 2) * (-1) ** place
    return np.asarray(0.42 * offsets / max(6.0, np.abs(offsets).max()))


def _standing(values: list[float]) -> Floats:
    """From 0 for the lowest value to 1 for the highest, by rank, so that a long tail does not wash the rest out."""
    known = np.nan_to_num(values, nan=float(np.nanmedian([*values, 0.0])))
    distinct, rank = np.unique(known, return_inverse=True)
    return np.asarray(rank / max(1, len(distinct) - 1))


def _bars(label: str, names: list[str], amounts: Mapping[str, float], colour: str, **more: Any) -> Trace:
    x = [amounts.get(name) for name in names]
    return {
        "type": "bar",
        "orientation": "h",
        "name": label,
        "x": x,
        "y": _labels(names),
        "marker": {"color": colour},
        **more,
    }


def _bar_figure(title: str, names: list[str], traces: list[Trace], axis_title: str) -> Chart:
    return figure(
        title,
        traces,
        height=_height(names),
        margin=style.MARGIN | {"l": style.room_for(_labels(names))},
        xaxis=axis(axis_title, hoverformat=".3~g", exponentformat="e"),
        yaxis={"autorange": "reversed", "type": "category", "dtick": 1, "ticklabelstandoff": 6},
    )
