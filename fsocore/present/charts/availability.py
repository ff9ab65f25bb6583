"""The charts of a site's availability."""

from typing import Any

import numpy as np

from fsocore.core import numbers
from fsocore.core.arrays import Floats
from fsocore.core.quantities import significant
from fsocore.planning.availability.figures import exceedance_curve, length_curve
from fsocore.planning.availability.result import Availability
from fsocore.planning.availability.timeline import MONTHS, share
from fsocore.present.charts import style
from fsocore.present.charts.style import axis, figure
from fsocore.present.report import Chart

_HEIGHT = 290
_MONTHS = [month[:3] for month in MONTHS]
_PALE = "rgba(140, 140, 140, 0.16)"


def result_charts(result: Availability) -> list[Chart]:
    charts = [length_chart, exceedance_chart, outage_map, month_chart, year_chart, duration_chart]
    return [chart(result) for chart in charts]


def least_down_pct(result: Availability) -> float:
    """The foot of the log axes: below the target's allowance, and below a single report's share of the time."""
    one_report_pct = 100 * result.quality.hold_min / 60 / result.observed_hours
    return float(10 ** np.floor(np.log10(min(max(one_report_pct, 0.002), (100 - result.target_pct) / 2))))


def _decades(least_pct: float) -> list[float]:
    return [10.0**power for power in range(round(np.log10(least_pct)), 3)]


def availability_axis(least_pct: float) -> dict[str, Any]:
    """For the share of time down. It is logarithmic, so that each further nine takes the same room."""
    ticks = _decades(least_pct)
    return axis(
        "Availability (%)",
        type="log",
        range=[2.1, float(np.log10(least_pct)) - 0.15],
        tickvals=ticks,
        ticktext=[("≥ " if tick == ticks[0] else "") + f"{100 - tick:.10g}" for tick in ticks],
    )


def length_chart(result: Availability) -> Chart:
    curve, least_pct = length_curve(result), least_down_pct(result)
    x = curve.length_km

    def down(up_pct: Floats | float) -> Floats:
        return np.asarray(np.maximum(100 - up_pct, least_pct))

    def hover(up_pct: Floats) -> dict[str, Any]:
        return {"text": list(map(numbers.percent, up_pct.tolist())), "hovertemplate": "%{text}"}

    model, physics = style.model_and_physics(result.model_word, x, down(curve.model), down(curve.physics))
    traces = [
        style.band("Alternative models", x, down(curve.lowest), down(curve.highest), style.RIVALS_BAND),
        model | hover(curve.model),
        physics | hover(curve.physics),
        style.level(f"Target {result.target}", x[[0, -1]], [100 - result.target_pct] * 2),
        style.points("This link", [result.link.length_km], [down(result.availability_pct)], style.PHYSICS)
        | {"marker": {"size": 12, "color": style.PHYSICS}, "hoverinfo": "skip"},
    ]
    return figure(
        "Availability against length",
        traces,
        _HEIGHT,
        hovermode="x unified",
        margin=style.MARGIN | {"l": 84},
        xaxis=axis("Link length (km)", hoverformat=".3~r", **style.log_axis()),
        yaxis=availability_axis(least_pct),
    )


def exceedance_chart(result: Availability) -> Chart:
    curve, least_pct = exceedance_curve(result), least_down_pct(result)
    x, ticks = curve.attenuation_db_km, _decades(least_pct)
    model, physics = (np.where(pct > 0, pct, least_pct / 100) for pct in (curve.model, curve.physics))
    traces = style.model_and_physics(result.model_word, x, model, physics)
    if result.bearable_db_km > 0:
        limit = f"Light fails above {significant(result.bearable_db_km)} dB/km"
        traces.append(style.level(limit, [result.bearable_db_km] * 2, [least_pct, 100]))
    return figure(
        "How often each attenuation is exceeded" + (", without peaks" if result.hop.rain else ""),
        traces,
        _HEIGHT,
        hovermode="x unified",
        xaxis=axis("Attenuation (dB/km)", hoverformat=".3~r", **style.log_axis()),
        yaxis=axis(
            "Time above (%)",
            type="log",
            hoverformat=".3~r",
            range=[float(np.log10(least_pct)), 2.1],
            tickvals=ticks,
            ticktext=[f"{tick:g}" for tick in ticks],
        ),
    )


def outage_map(result: Availability) -> Chart:
    down_pct = 100 * share(result.outage_grid, result.observed_grid)
    return _map("Time down by month and hour", result, down_pct, np.nanmax(down_pct) or 1, style.FAILURE, "down")


def coverage_map(result: Availability) -> Chart:
    return _map(
        "Time observed by month and hour", result, 100 * result.quality.coverage, 100, style.SUCCESS, "observed"
    )


def _map(title: str, result: Availability, pct: Floats, most_pct: float, colour: str, word: str) -> Chart:
    trace = {
        "type": "heatmap",
        "x": list(range(24)),
        "y": _MONTHS,
        "z": [[None if np.isnan(cell) else round(cell, 2) for cell in row] for row in pct.tolist()],
        "zmin": 0,
        "zmax": float(most_pct),
        "colorscale": [[0, _PALE], [1, colour]],
        "colorbar": {"thickness": 10, "ticksuffix": "%", "outlinewidth": 0, "xpad": 4},
        "xgap": 1,
        "ygap": 1,
        "showlegend": False,
        "hoverongaps": False,
        "hovertemplate": f"%{{y}}, %{{x}}:00: %{{z}}% {word}<extra></extra>",
    }
    return figure(
        title + (" (blank: no data)" if np.isnan(pct).any() else ""),
        [trace],
        _HEIGHT,
        margin=style.MARGIN | {"r": 64},
        xaxis=axis(
            f"Hour, {result.record.origin.time_words}", tickvals=list(range(0, 24, 3)), showgrid=False, ticks=""
        ),
        yaxis={"autorange": "reversed", "dtick": 1, "showgrid": False, "ticks": "", "ticklabelstandoff": 4},
    )


def month_chart(result: Availability) -> Chart:
    down_pct = 100 * share(result.outage_grid.sum(axis=1), result.observed_grid.sum(axis=1))
    return _down_bars("Time down by month, years pooled", result, _MONTHS, down_pct, "Month")


def year_chart(result: Availability) -> Chart:
    is_dated = result.record.origin.is_dated
    labels = [
        year.name + ("*" if year.is_part_of_year else "") if is_dated else result.record.origin.kind
        for year in result.years
    ]
    down_pct = np.array([100 - year.availability_pct for year in result.years])
    note = " (* under 90% observed)" if any("*" in label for label in labels) else ""
    return _down_bars("Time down by year", result, labels, down_pct, "Year" + note)


def _down_bars(title: str, result: Availability, labels: list[str], down_pct: Floats, x_title: str) -> Chart:
    allowed_pct = 100 - result.target_pct
    traces = [
        style.bars(
            "Physics", labels, down_pct, style.PHYSICS, showlegend=False, hovertemplate="%{y:.3~r}%<extra></extra>"
        ),
        style.level(f"Allowed by {numbers.target(result.target_pct)}", [0, 1], [allowed_pct] * 2, xaxis="x2"),
    ]
    return figure(
        title,
        traces,
        _HEIGHT - 50,
        bargap=0.25 if len(labels) > 3 else 0.6,
        xaxis=axis(x_title, type="category", tickangle=0, range=[-0.5, len(labels) - 0.5]),
        xaxis2={"overlaying": "x", "visible": False, "range": [0, 1]},
        yaxis=axis("Time down (%)", range=[0, 1.08 * max(float(np.nanmax(down_pct)), allowed_pct)]),
    )


def duration_chart(result: Availability) -> Chart:
    counts = result.outages.counts_by_band
    most = max(*counts.values(), 4)
    return figure(
        "How long outages last",
        [style.bars("Outages", list(counts), list(counts.values()), style.PHYSICS, showlegend=False, hoverinfo="y")],
        _HEIGHT - 50,
        xaxis=axis("Duration (h)", type="category", tickangle=0),
        yaxis=axis("Outages", range=[0, 1.08 * most]),
    )
