"""The data explorer's charts."""

import numpy as np

from fsocore.ml.study.explorer import CORRELATION_ROWS, Distribution, Overview
from fsocore.present.charts import style
from fsocore.present.charts.style import Trace, axis, correlation_map, figure, plain, points
from fsocore.present.labels import column_label, column_title
from fsocore.present.report import Chart

_GROUP_TITLES = {"condition": "Regime", "season": "Season", "daylight": "Day and night"}


def shares_chart(overview: Overview) -> Chart:
    """One bar of 100% for each way of sorting the rows."""
    traces = []
    for group in overview.collection.groups:
        counts = overview.shares(group)
        for name, count in counts.items():
            share = 100 * count / max(1, sum(counts.values()))
            traces.append(
                {
                    "type": "bar",
                    "orientation": "h",
                    "x": [share],
                    "y": [_GROUP_TITLES[group]],
                    "text": [f"{name} {share:.0f}%" if share >= 7 else ""],
                    "textposition": "inside",
                    "insidetextanchor": "middle",
                    "textangle": 0,
                    "textfont": {"color": "white"},
                    "hovertext": [f"{name}: {count:,} rows, {share:.1f}%"],
                    "hoverinfo": "text",
                    "marker": {"color": style.CATEGORIES[name]},
                    "name": name,
                    "showlegend": group == "condition" and count > 0,
                }
            )
    return figure(
        "Shares of the rows" + (", with day from 06:00 to 18:00" if "daylight" in overview.collection.groups else ""),
        traces,
        height=60 + 42 * len(overview.collection.groups),
        barmode="stack",
        margin=style.MARGIN | {"l": 110, "r": 20},
        xaxis=axis("Share (%)", range=[0, 100]),
        yaxis={"autorange": "reversed", "ticklabelstandoff": 6},
    )


def histogram_chart(name: str, spread: Distribution) -> Chart:
    # Steps, since bars of equal width do not sit well on a logarithmic axis.
    traces = [
        style.line(
            regime,
            np.repeat(spread.edges, 2),
            np.concatenate([[0], np.repeat(100 * counts / counts.sum(), 2), [0]]),
            style.CATEGORIES[regime],
            hoverinfo="name+y",
            showlegend=regime != "all",
        )
        for regime, counts in spread.counts.items()
    ]
    by_regime = "all" not in spread.counts
    return figure(
        f"{column_label(name)}: distribution" + (" in each regime" if by_regime else ""),
        traces,
        height=300,
        xaxis=_axis(name, spread.is_log),
        yaxis=axis(
            "Share of the " + ("regime's " if by_regime else "") + "rows (%)", rangemode="tozero", hoverformat=".1f"
        ),
    )


def box_chart(name: str, spread: Distribution) -> Chart:
    parts = ("lowerfence", "q1", "median", "q3", "upperfence")
    traces = [
        {
            "type": "box",
            "x": [regime],
            "name": regime,
            "marker": {"color": style.CATEGORIES[regime]},
            "showlegend": False,
            "hoverinfo": "y",
            **{part: [value] for part, value in zip(parts, values.tolist(), strict=True)},
        }
        for regime, values in spread.percentiles.items()
    ]
    title = f"{column_label(name)}: median, middle half and middle 90%"
    return figure(title, traces, height=300, yaxis=_axis(name, spread.is_log))


def scatter_chart(overview: Overview, name: str, target: str) -> Chart:
    sample = overview.sample
    has_regimes = "condition" in overview.collection.groups
    traces = [
        points(str(regime), rows[name], rows[target], style.CATEGORIES[str(regime)], showlegend=has_regimes)
        for regime, rows in (sample.groupby("condition") if has_regimes else [("all", sample)])
    ]
    shown = f", {len(sample):,} random rows" * (len(sample) < len(overview.table))
    return figure(
        f"{column_label(target)} against {column_label(name)}{shown}",
        traces,
        height=420,
        xaxis=_axis(name, overview.is_log(name)),
        yaxis=_axis(target, overview.is_log(target)),
    )


def correlation_chart(overview: Overview) -> Chart:
    matrix = overview.correlations
    sampled = f", on {CORRELATION_ROWS:,} random rows" * (len(overview.table) > CORRELATION_ROWS)
    return correlation_map(f"Rank correlations{sampled}", list(map(column_label, matrix.columns)), matrix.to_numpy())


def _axis(name: str, is_log: bool) -> Trace:
    scale = {"type": "log", "dtick": 1} if is_log else {}
    return axis(plain(column_title(name)), hoverformat=".4~g", exponentformat="e", minexponent=4, **scale)
