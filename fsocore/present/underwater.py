"""An underwater link and a simulation as reports."""

from collections.abc import Sequence
from itertools import accumulate
from typing import TYPE_CHECKING, Any

from fsocore.core.quantities import significant
from fsocore.present.report import Field, Figure, Report, Section, Sheet
from fsocore.underwater.planning import UnderwaterLink, UnderwaterPlan

if TYPE_CHECKING:
    from fsocore.underwater.result import Simulation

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
_HELPS = {
    "Path loss": "",
    "Margin": "Transmit power, less all losses, above the receiver's sensitivity.",
    "Range": "The length at which the margin reaches zero.",
    "Beer-Lambert loss": "The textbook figure, as if every scattered photon were lost. Turbid water loses far less.",
}


def plan_report(plan: UnderwaterPlan) -> Report:
    link = plan.link
    terminals = (
        f"The budget is {link.budget_db:g} dB, the receiver's radius {link.radius_m:g} m and its field of view "
        f"{link.fov_deg:g}°."
    )
    return Report(
        f"A link of {link.length_m:g} m under water",
        plan.reason,
        plan.verdict,
        plan.verdict.upper(),
        link_figures(link, (f"{plan.path_loss_db:.1f} dB", f"{plan.margin_db:+.1f} dB", plan.range_words)),
        f"{plan.provenance} {link.channel}. {terminals}",
        link.channel.caveats,
    )


def link_figures(link: UnderwaterLink, values: Sequence[str] = "–––") -> list[Figure]:
    shown = (*values, f"{link.channel.beer_lambert_db(link.length_m):,.1f} dB")
    return [Figure(label, value, "", meaning) for (label, meaning), value in zip(_HELPS.items(), shown, strict=True)]


def simulation_report(result: "Simulation") -> Report:
    found = result.cells()
    last = found[-1]
    return Report(
        "A photon simulation",
        f"Transmittance of the whole plane at {last['length_m']:g} m: "
        f"{with_error(last['transmittance'], last['transmittance_stderr'])}. "
        f"Beer-Lambert gives a loss of {last['beer_lambert_db']:.1f} dB there.",
        figures=[Figure("Path loss", with_error(last["path_loss_db"], last["path_loss_stderr_db"], "dB"))]
        if len(found) == 1
        else (),
        source=f"{result.request.channel}. {result.photons:,} photons and {result.scatterings:,} scatterings in "
        f"{result.seconds:.1f} s on the {'GPU' if result.device == 'cuda' else 'CPU'}. Each ± is one standard error.",
        notes=result.caveats,
        sections=[
            Section("Each receiver", lambda: [cells(found), delay_line(result.as_dict()) if len(found) == 1 else ""])
        ],
        tables=lambda: [Sheet.of_records("cells", list(map(Field, last)), found)],
    )


def networks_report(study: dict[str, Any]) -> Report:
    sections = [Section("The models", lambda: [models(study)._replace(file_name="underwater_models.csv")])]
    return Report("The pruned network against the paper's other models", study_line(study), sections=sections)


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
    return Sheet("Cells", fields, rows, text_columns=0)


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
