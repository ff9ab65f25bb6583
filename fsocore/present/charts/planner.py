"""The planner's charts."""

from typing import Any

import numpy as np

from fsocore.core.arrays import Floats
from fsocore.core.quantities import significant
from fsocore.link.budget import snr_db
from fsocore.planning.whatif.planner import Plan
from fsocore.planning.whatif.sweeps import Why, sweep_distance, sweep_weather
from fsocore.present.charts import style
from fsocore.present.charts.style import Trace, axis, band, figure, line, model_and_physics, present_point, waterfall
from fsocore.present.labels import stated
from fsocore.present.report import Chart

_LOWEST_MARGIN_SHOWN_DB = -40.0


def attenuation_chart(plan: Plan, against: str) -> Chart:
    sweep = sweep_weather(plan, against)
    x = sweep.values
    traces = [
        band("Alternative models", x, sweep.rivals_low, sweep.rivals_high, style.RIVALS_BAND),
        band("90% interval" if plan.scenario.model else "90% fit interval", x, sweep.low, sweep.high, style.MODEL_BAND),
        *model_and_physics(plan.scenario.model_word, x, sweep.model, sweep.physics),
    ]
    if not np.isnan(sweep.if_dust).all():
        traces.append(line("If it is dust", x, sweep.if_dust, style.DUST, 1.5, "dot"))
    if sweep.bearable_db_km > 0:
        traces.append(_level("Link fails above", x, sweep.bearable_db_km))
    if sweep.present is not None:
        traces.append(present_point(sweep.present, plan.model.attenuation_db_km))
    is_log = against == "visibility_km"
    return figure(
        f"Attenuation against {sweep.quantity.label.lower()}"
        + (", which is not known now" if sweep.present is None else ""),
        traces,
        height=310,
        hovermode="x unified",
        xaxis=axis(sweep.quantity.title, hoverformat=".3~r", **(style.log_axis() if is_log else {})),
        yaxis=axis(
            "Attenuation (dB/km)",
            hoverformat=".3~r",
            **(style.log_axis() if sweep.quantity.log else {"rangemode": "tozero"}),
        ),
    )


def distance_chart(plan: Plan) -> Chart:
    sweep, link = sweep_distance(plan), plan.link
    x = sweep.length_km
    below = {"yaxis": "y2", "showlegend": False}
    traces = [
        *model_and_physics(plan.scenario.model_word, x, sweep.model_margin_db, sweep.physics_margin_db),
        _level("Link fails below", x, 0.0),
        present_point(link.length_km, plan.model.margin_db),
        *model_and_physics(plan.scenario.model_word, x, sweep.model_snr_db, sweep.physics_snr_db, **below),
        _level("Link fails below", x, float(snr_db(link, 0.0)), **below),
        present_point(link.length_km, plan.model.snr_db, **below),
    ]
    # Far past the range the curves plunge: a log axis keeps the crossing in view beside the present point.
    far_past = plan.model.margin_db < _LOWEST_MARGIN_SHOWN_DB
    return figure(
        "Margin and SNR against distance",
        traces,
        height=310,
        hovermode="x unified",
        xaxis=axis("Distance (km)", anchor="y2", hoverformat=".3~r", **(style.log_axis() if far_past else {})),
        yaxis=axis("Margin (dB)", domain=[0.53, 1], hoverformat=".1f"),
        yaxis2=axis("SNR (dB)", domain=[0, 0.47], hoverformat=".1f"),
    )


def budget_chart(plan: Plan) -> Chart:
    """A waterfall by physics, with a mark at the forest's margin."""
    items = plan.budget
    every_db = items.losses_db | {"Scintillation": items.scintillation_db}
    losses_db = {name: float(loss) for name, loss in every_db.items() if loss > 0}
    start_db = float(items.power_dbm) - items.sensitivity_dbm
    steps_db = [start_db, *(-loss for loss in losses_db.values()), plan.physics.margin_db]
    colours = [style.PHYSICS if name == "Weather" else style.NEUTRAL for name in losses_db]
    steps = {
        "y": ["Power − sensitivity", *losses_db, "Margin"],
        "x": steps_db,
        "base": [0.0, *np.cumsum(steps_db[:-2]).tolist(), 0.0],
        "marker": {"color": [style.SUCCESS, *colours, style.SUCCESS if steps_db[-1] >= 0 else style.FAILURE]},
        "text": [f"{step:+,.1f}" for step in steps_db],
        "showlegend": False,
    }
    return _bars(plan, "Link budget, by physics", "Margin left (dB)", steps, plan.model.margin_db)


def causes_chart(plan: Plan) -> Chart:
    """Only the physics has terms; the forest's total is marked on their sum."""
    causes = plan.causes_db_km | {"Total": plan.physics.attenuation_db_km}
    bars = {
        "y": list(causes),
        "x": list(causes.values()),
        "marker": {"color": style.PHYSICS},
        "text": [significant(loss) for loss in causes.values()],
    }
    return _bars(plan, "What causes the loss", "Attenuation (dB/km)", bars, plan.model.attenuation_db_km)


def _bars(plan: Plan, title: str, axis_title: str, bars: Trace, forest_value: float) -> Chart:
    """Horizontal bars, each value written beside its name, and the forest's mark on the last."""
    names = [f"{name}  <b>{text}</b>" for name, text in zip(bars["y"], bars["text"], strict=True)]
    physics = {"type": "bar", "name": "Physics", "orientation": "h", "hoverinfo": "y", "textposition": "none"}
    mark = {"symbol": "line-ns", "size": 22, "line": {"color": style.MODEL, "width": 3}}
    forest = {
        "type": "scatter",
        "mode": "markers",
        "name": plan.scenario.model_word.title(),
        "marker": mark,
        "hoverinfo": "x+name",
    }
    return figure(
        title,
        [physics | bars | {"y": names}, forest | {"x": [forest_value], "y": names[-1:]}],
        height=280,
        margin=style.MARGIN | {"l": 160},
        xaxis=axis(axis_title, zeroline=True, zerolinecolor=style.NEUTRAL, hoverformat=".3~r"),
        yaxis={"autorange": "reversed", "showgrid": False, "ticklabelstandoff": 6},
    )


def _level(name: str, x: Floats, level: float, **more: Any) -> Trace:
    return style.level(name, x[[0, -1]], [level] * 2, **more)


def why_chart(plan: Plan, reasons: Why) -> Chart:
    steps = {stated(name, reasons.values[name]): amount for name, amount in reasons.contributions_db_km.items()}
    title = f"From a clear day to the {plan.scenario.model_word}'s {significant(plan.model.attenuation_db_km)} dB/km"
    return waterfall(title, ("Clear day", reasons.clear_db_km), steps, "attenuation (dB/km)")
