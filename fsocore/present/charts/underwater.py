"""The charts of an underwater link, and of the pruning study."""

from typing import Any

import numpy as np

from fsocore.core.arrays import Floats
from fsocore.present.charts import style
from fsocore.present.charts.style import axis, figure
from fsocore.present.report import Chart
from fsocore.present.underwater import MODELS
from fsocore.underwater.planning import Curve, Point, UnderwaterLink
from fsocore.underwater.result import DELAY_EDGES_NS
from fsocore.underwater.surrogate import SCOPES, Surrogate

_HEIGHT = 290
_COLOURS = dict(zip(MODELS, (style.MODEL, *style.SERIES), strict=True))


def loss_chart(link: UnderwaterLink, curve: Curve, loss_db: float | None, is_checked: bool) -> Chart:
    within = curve.loss_db <= max(1.7 * link.budget_db, 1.2 * (loss_db or 0), 10)
    ends_m = np.array([0, max([*curve.lengths_m[within], 1.05 * link.length_m])])
    top_db = 1.05 * max([*curve.loss_db[within], 1.1 * link.budget_db, 1.1 * (loss_db or 0), 1])
    name, colour = ("Pruned network", style.MODEL) if curve.source == "network" else ("Monte Carlo", style.PHYSICS)
    traces = [
        style.line(name, curve.lengths_m, curve.loss_db, colour, 3),
        style.line("Beer-Lambert", ends_m, link.channel.beer_lambert_db(ends_m), style.NEUTRAL, 2, "dash"),
        style.level("Most that the link can bear", ends_m, [link.budget_db] * 2),
    ]
    if loss_db is not None:
        point = style.present_point(link.length_m, loss_db, name="This link, simulated" if is_checked else "This link")
        traces.append(point | {"marker": point["marker"] | {"color": style.PHYSICS if is_checked else style.MODEL}})
    x_axis = axis("Link length (m)", range=ends_m.tolist(), hoverformat=".1f")
    y_axis = axis("Path loss (dB)", range=[0, float(top_db)], hoverformat=".1f")
    return figure("Path loss against length", traces, _HEIGHT, xaxis=x_axis, yaxis=y_axis)


def paths_chart(link: UnderwaterLink, corners: Floats) -> Chart:
    is_corner = ~np.isnan(corners[..., 0])
    last = corners[np.arange(len(corners)), is_corner.sum(axis=1) - 1]
    arrives = last[:, 2] >= link.length_m * (1 - 1e-6)

    def paths(name: str, chosen: Any, colour: str) -> style.Trace:
        # One NaN after each path lifts the pen.
        drawn = corners[chosen][np.roll(is_corner, 1, axis=1)[chosen] | is_corner[chosen]]
        return style.line(name, drawn[:, 2], drawn[:, 0], colour, 1, opacity=0.6, hoverinfo="skip")

    lens = np.full(2, link.length_m), np.array([-1, 1]) * link.radius_m
    traces = [
        paths("Reaches the far plane", arrives, style.PHYSICS),
        paths("Lost on the way", ~arrives, style.NEUTRAL),
        style.line("Receiver", *lens, style.MODEL, 7, hoverinfo="skip"),
    ]
    half_m = max(float(np.percentile(np.abs(last[:, 0]), 85)), 2 * link.radius_m)
    x_axis, y_axis = (
        axis("Along the beam (m)", range=[0, 1.02 * link.length_m]),
        axis("Across (m)", range=[-half_m, half_m]),
    )
    return figure(f"{len(corners)} photons, seen from the side", traces, _HEIGHT, xaxis=x_axis, yaxis=y_axis)


def impulse_chart(point: Point) -> Chart:
    response = point["impulse_response"]["by_length"][0]
    share, error = (100 * np.array(response[key], float) / point["received_fraction"] for key in ("fraction", "stderr"))
    middles_ns, is_shown = np.sqrt(DELAY_EDGES_NS[1:] * DELAY_EDGES_NS[:-1]), share > 1e-3
    bars = {"type": "data", "array": error[is_shown].tolist(), "width": 0, "thickness": 1}
    trace = style.points(
        "In each bin of delay that is not too noisy; the first starts at 0",
        middles_ns[is_shown],
        share[is_shown],
        style.PHYSICS,
        error_y=bars,
        hovertemplate="%{y:.2~r}% at %{x:.2~r} ns<extra></extra>",
    )
    decades = {"type": "log", "dtick": 1, "tickformat": "~g"}
    x_axis, y_axis = axis("Delay after a straight ray (ns)", **decades), axis("Share of received power (%)", **decades)
    return figure("Impulse response", [trace], _HEIGHT, xaxis=x_axis, yaxis=y_axis)


def study_charts(surrogate: Surrogate) -> list[Chart]:
    study, scope = surrogate.study, SCOPES[surrogate.water]
    decades = {"type": "log", "dtick": 1, "tickformat": "~g"}
    curves = {name: np.array(own["losses"]) for name, own in study["models"].items() if "losses" in own}
    epochs = np.linspace(0, study["schedule"]["epochs"], len(curves["dense"]) + 1)[1:]
    training = [style.line(MODELS[name], epochs, losses, _COLOURS[name]) for name, losses in curves.items()]
    sparsity, mse = np.array([[own["sparsity"], own["test_mse"]] for own in study["sweep"]]).T
    sweep = [
        style.line("Partly pruned", sparsity, mse, style.MODEL) | {"mode": "lines+markers"},
        style.present_point(scope.sparsity, study["models"]["pruned"]["test_mse"], name="Shipped"),
    ]
    share = axis("Share of the hidden-to-hidden weights that is pruned", tickformat=".0%")
    return [
        *(_receiver_chart(own, scope.trained_m) for own in study["receivers"]),
        figure("Training", training, _HEIGHT, xaxis=axis("Epoch"), yaxis=axis("Training MSE", **decades)),
        figure("Sparsity sweep", sweep, _HEIGHT, xaxis=share, yaxis=axis("Test MSE", **decades)),
        *(_weight_map(layer, surrogate.network.weights[2 * layer]) for layer in (1, 2)),
    ]


def _receiver_chart(receiver: dict[str, Any], trained_m: float) -> Chart:
    lengths_m, loss_db = np.array(receiver["length_m"]), np.array(receiver["path_loss_db"])
    traces = [
        style.line(MODELS[name].split(",")[0], lengths_m, np.array(receiver["predicted_db"][name]), _COLOURS[name])
        for name in ("linear", "svr", "xgboost", "pruned")
    ]
    traces += [
        style.points("Monte Carlo", lengths_m, loss_db, style.PHYSICS),
        style.line("End of training", np.full(2, trained_m), np.array([0, loss_db.max()]), style.NEUTRAL, 1, "dot"),
    ]
    title = f"Test receiver of {receiver['radius_m']:g} m radius and {receiver['fov_deg']:g}°"
    return figure(
        title, traces, _HEIGHT, xaxis=axis("Link length (m)"), yaxis=axis("Path loss (dB)", hoverformat=".1f")
    )


def _weight_map(layer: int, kernel: Floats) -> Chart:
    heat = {
        "type": "heatmap",
        "z": np.where(kernel == 0, np.nan, kernel).astype(np.float32),
        "x0": 1,
        "y0": 1,
        "zmid": 0,
        "colorscale": [[0, style.MODEL], [0.5, "#c8c8c8"], [1, style.FAILURE]],
        "colorbar": {"thickness": 10},
        "showlegend": False,
        "xgap": 1,
        "ygap": 1,
        "hovertemplate": "%{z:.3f}<extra></extra>",
        "hoverongaps": False,
    }
    return figure(
        f"Weights from hidden layer {layer} to {layer + 1}: {np.count_nonzero(kernel)} of {kernel.size} are left",
        [heat],
        _HEIGHT,
        margin=style.MARGIN | {"r": 60},
        xaxis=axis(f"Neuron of layer {layer + 1}", showgrid=False),
        yaxis=axis(f"Neuron of layer {layer}", showgrid=False),
    )
