"""The planner's charts."""

from typing import Any

import numpy as np
import plotly.graph_objects as go

from fsocore.charts import style
from fsocore.charts.style import Trace, axis, band, figure, line, model_and_physics, present_point
from fsocore.link.budget import snr_db
from fsocore.physics.arrays import Floats
from fsocore.quantities import significant
from fsocore.whatif.planner import Plan
from fsocore.whatif.sweeps import sweep_distance, sweep_weather

_LOWEST_MARGIN_SHOWN_DB = -40.0


def attenuation_chart(plan: Plan, against: str) -> go.Figure:
    sweep = sweep_weather(plan, against)
    x = sweep.values
    traces = [
        band("Rival models", x, sweep.rivals_low, sweep.rivals_high, style.RIVALS_BAND),
        band("90% fit interval", x, sweep.low, sweep.high, style.MODEL_BAND),
        *model_and_physics(x, sweep.model, sweep.physics),
    ]
    if not np.isnan(sweep.if_dust).all():
        traces.append(line("If it is dust", x, sweep.if_dust, style.DUST, 1.5, "dot"))
    if sweep.bearable_db_km > 0:
        traces.append(_level("Link fails above", x, sweep.bearable_db_km))
    if sweep.present is not None:
        traces.append(present_point(sweep.present, plan.model.attenuation_db_km))
    is_log = against == "visibility_km"
    return figure(
        traces,
        height=380,
        hovermode="x unified",
        xaxis=axis(sweep.quantity.title, hoverformat=".3~r", **(_log_axis() if is_log else {})),
        yaxis=axis("Attenuation (dB/km)", hoverformat=".3~r", **(_log_axis() if is_log else {"rangemode": "tozero"})),
    )


def distance_chart(plan: Plan) -> go.Figure:
    sweep, link = sweep_distance(plan), plan.scenario.link
    x = sweep.length_km
    below = {"yaxis": "y2", "showlegend": False}
    traces = [
        *model_and_physics(x, sweep.model_margin_db, sweep.physics_margin_db),
        _level("Link fails below", x, 0.0),
        present_point(link.length_km, plan.model.margin_db),
        *model_and_physics(x, sweep.model_snr_db, sweep.physics_snr_db, **below),
        _level("Link fails below", x, float(snr_db(link, 0.0)), **below),
        present_point(link.length_km, plan.model.snr_db, **below),
    ]
    # Far past the range the curves plunge: a log axis keeps the crossing in view beside the present point.
    far_past = plan.model.margin_db < _LOWEST_MARGIN_SHOWN_DB
    return figure(
        traces,
        height=380,
        hovermode="x unified",
        xaxis=axis("Distance (km)", anchor="y2", hoverformat=".3~r", **(_log_axis() if far_past else {})),
        yaxis=axis("Margin (dB)", domain=[0.53, 1], hoverformat=".1f"),
        yaxis2=axis("SNR (dB)", domain=[0, 0.47], hoverformat=".1f"),
    )


def budget_chart(plan: Plan) -> go.Figure:
    """Floating bars by physics, with a mark where the forest's weather loss would end."""
    items = plan.budget
    losses_db = {name: float(loss) for name, loss in items.losses_db.items() if loss > 0}
    start_db = float(items.power_dbm) - items.sensitivity_dbm
    steps_db = [start_db, *(-loss for loss in losses_db.values()), plan.physics.margin_db]
    colours = [style.PHYSICS if name == "Weather" else style.NEUTRAL for name in losses_db]
    waterfall: Trace = {
        "type": "bar",
        "name": "Physics",
        "x": ["Power over<br>sensitivity", *losses_db, "Margin"],
        "y": steps_db,
        "base": [0.0, *np.cumsum(steps_db[:-2]).tolist(), 0.0],
        "marker": {"color": [style.SUCCESS, *colours, style.SUCCESS if steps_db[-1] >= 0 else style.FAILURE]},
        "text": [f"{step:+,.1f}" for step in steps_db],
        **_BAR_LABELS,
    }
    forest = _forest_mark(["Margin"], [plan.model.margin_db], "line-ew")
    return figure(
        [waterfall, forest],
        height=300,
        xaxis={"automargin": True},
        yaxis=axis("Margin left (dB)", zeroline=True, zerolinecolor=style.NEUTRAL, hoverformat=".1f"),
        showlegend=True,
    )


def causes_chart(plan: Plan) -> go.Figure:
    """Only the physics has terms; the forest's total is marked beside their sum."""
    causes = plan.causes_db_km | {"Total": plan.physics.attenuation_db_km}
    bars: Trace = {
        "type": "bar",
        "name": "Physics",
        "x": list(causes),
        "y": list(causes.values()),
        "marker": {"color": style.PHYSICS},
        "text": [significant(loss) for loss in causes.values()],
        **_BAR_LABELS,
    }
    highest = max(plan.physics.attenuation_db_km, plan.model.attenuation_db_km)
    return figure(
        [bars, _forest_mark(["Total"], [plan.model.attenuation_db_km], "line-ew")],
        height=300,
        xaxis={"automargin": True},
        yaxis=axis("Attenuation (dB/km)", range=[0, 1.15 * highest], hoverformat=".3~r"),
        showlegend=True,
    )


_BAR_LABELS = {"textposition": "outside", "cliponaxis": False, "hoverinfo": "x+text", "showlegend": False}


def _forest_mark(x: list[str], y: list[float], symbol: str) -> Trace:
    marker = {"symbol": symbol, "size": 30, "line": {"color": style.MODEL, "width": 3}}
    return {"type": "scatter", "mode": "markers", "name": "Forest", "x": x, "y": y, "marker": marker}


def _level(name: str, x: Floats, level: float, **more: Any) -> Trace:
    return line(name, x[[0, -1]], np.full(2, level), style.FAILURE, 1.5, hoverinfo="skip", **more)


def _log_axis() -> dict[str, Any]:
    ticks = [float(f"{digit}e{power}") for power in range(-3, 5) for digit in (1, 3)]
    return {"type": "log", "tickvals": ticks, "ticktext": [f"{tick:g}" for tick in ticks]}
