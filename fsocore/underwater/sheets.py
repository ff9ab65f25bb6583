"""Underwater results as tables."""

from itertools import accumulate
from typing import Any

from fsocore.quantities import significant
from fsocore.tables.sheet import Field, Sheet

MODELS = {
    "pruned": "Partly pruned, from the dense one",
    "dense": "Dense network",
    "scratch": "Partly pruned, from scratch",
    "full": "All layers pruned",
    "one_layer": "One layer of 100",
    "linear": "Linear regression",
    "svr": "SVR",
    "xgboost": "XGBoost",
}
TOO_NOISY = "too noisy"


def with_error(value: float | None, error: float | None, unit: str = "") -> str:
    return TOO_NOISY if value is None else f"{value:.4g} ± {error:.2g} {unit}".rstrip()


def cells(found: list[dict[str, Any]]) -> Sheet:
    """For reading. `Simulation.cells` itself is for export."""
    pairs = {
        "Received fraction": ("received_fraction", "received_stderr"),
        "Path loss (dB)": ("path_loss_db", "path_loss_stderr_db"),
        "Delay spread (ns)": ("delay_spread_ns", "delay_spread_stderr_ns"),
    }
    sizes = {"length_m": "Length (m)", "radius_m": "Radius (m)", "fov_deg": "Field of view (°)"}
    fields = [*(Field(key, title, "{:g}".format) for key, title in sizes.items()), *(Field(own, own) for own in pairs)]
    rows = [
        [*map(cell.get, sizes), *(with_error(cell[value], cell[error]) for value, error in pairs.values())]
        for cell in found
    ]
    return Sheet("Cells", fields, rows)


def delay_line(point: dict[str, Any]) -> str:
    mean, spread = (
        with_error(point[f"{own}_ns"], point[f"{own}_stderr_ns"], "ns") for own in ("mean_delay", "delay_spread")
    )
    words, impulse = f"Mean delay: {mean}. RMS delay spread: {spread}.", impulse_columns(point)
    # Without its noisy bins, so that this is a bound. Rare long detours, which make the spread noisy, do not move it.
    for end_ns, arrived in zip(
        impulse["to_ns"], accumulate(own or 0 for own in impulse["received_fraction"]), strict=True
    ):
        if end_ns and not point["too_noisy"] and arrived >= 0.9 * point["received_fraction"]:
            return f"90% of the power arrives within {significant(end_ns, 2)} ns. {words}"
    return words


def impulse_columns(point: dict[str, Any]) -> dict[str, Any]:
    edges, (own,) = point["impulse_response"]["edges_ns"], point["impulse_response"]["by_length"]
    return {"from_ns": edges[:-1], "to_ns": edges[1:], "received_fraction": own["fraction"], "stderr": own["stderr"]}


def models(study: dict[str, Any]) -> Sheet:
    fields = [
        Field("model", "Model", MODELS.__getitem__),
        Field("train_mse", "Training MSE", "{:.5f}".format),
        Field("test_mse", "Test MSE", "{:.5f}".format),
        Field("test_r2", "Test R²", "{:.4f}".format),
        Field("parameters", "Parameters"),
        Field("bytes", "Bytes", "{:,}".format),
    ]
    return Sheet(
        "Models", fields, [[name, *(study["models"][name].get(own.key) for own in fields[1:])] for name in MODELS]
    )


def study_line(study: dict[str, Any]) -> str:
    inside, beyond = study["fresh"]["inside"], study["fresh"]["beyond"]
    longest_m = study["receivers"][0]["length_m"][-1]
    return (
        f"MSE is of log10 received power, against simulation, for the paper's two receivers out to {longest_m:g} m. "
        f"At {inside['points']} random points inside its training lengths, the pruned network is within "
        f"{significant(inside['p95_db'], 2)} dB at 95%; at {beyond['points']} beyond them it is within "
        f"{significant(beyond['p95_db'], 2)} dB at 95%, and {significant(beyond['most_db'], 2)} dB at worst."
    )
