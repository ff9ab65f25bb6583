"""A run's results as text, the same on the page and on the command line."""

import math

from fsocore.learn.catalogue import MODELS
from fsocore.quantities import significant
from fsocore.study.labels import column_label, with_unit
from fsocore.study.results import SIGNIFICANT_BELOW, Study, label


def amount(value: float, unit: str = "") -> str:
    return f"{significant(value)} {'in ' * unit.startswith('log')}{unit}".strip()


def r2(value: float | None) -> str:
    if value is None or math.isnan(value):
        return ""
    return f"{value:.4f}" if value > -100 else significant(value)


def duration(seconds: float) -> str:
    return f"{significant(seconds, 2)} s" if seconds < 90 else f"{seconds / 60:.1f} min"


def size(size_bytes: int) -> str:
    return f"{size_bytes / 1e6:.1f} MB" if size_bytes >= 1e6 else f"{max(1, round(size_bytes / 1e3))} kB"


def p_value(value: float | None) -> str:
    return "" if value is None else "< 0.005" if value < 0.005 else f"{value:.3f}"


def headline(study: Study) -> str:
    leader = study.leader
    error = study.models[leader]["rmse"]
    text = f"{label(leader)} leads, with an RMSE of {amount(error, study.unit)}."
    ahead = [label(name) for name in ("physics", "mean") if name in study.models and study.models[name]["rmse"] < error]
    if ahead and not math.isclose(error, 0, abs_tol=1e-6 * study.models["mean"]["rmse"]):
        return f"{text} But it does worse than the {' and the '.join(ahead).lower()}."
    if "physics" in study.models and (study.p_value(leader, "physics") or 0.0) >= SIGNIFICANT_BELOW:
        text += " That is not clearly better than the physics baseline."
    others = [name for name in study.models if name != leader and not MODELS[name].is_sequence]
    rival = next((name for name in others if MODELS[name].family != "Baseline"), others[0] if others else None)
    if rival is None:
        return text
    is_clear = (study.p_value(leader, rival) or 1.0) < SIGNIFICANT_BELOW
    return (
        f"{text} {label(rival)} is next, at {significant(study.models[rival]['rmse'])}; "
        f"the gap is {'significant' if is_clear else 'not significant on this many test rows'}."
    )


def data_line(study: Study) -> str:
    data = study.data
    target = ("log10 of " if data["log_target"] else "") + column_label(data["target"])
    since = f", from {data['test_from'].replace('T', ' ')}" if data["test_from"] else ""
    return (
        f"Data: {data['name']}. Target: {target}. {data['train_rows']:,} training rows and "
        f"{data['test_rows']:,} test rows, split {data['split']}{since}."
    )


def leaderboard(study: Study) -> list[list[str]]:
    """A header, then a row a model. The paper's figures have columns only for its own data."""
    header = [
        "Model",
        "R²",
        with_unit("RMSE", study.unit),
        "95% interval",
        "MAE",
        "CV R²",
        "p",
        "Training",
        "Per row",
        "Size",
    ]
    has_paper = any(map(study.published, study.models))
    rows = [header + ["Paper's R², RMSE, CV"] * has_paper]
    for name, model in study.models.items():
        is_learned, paper = MODELS[name].family != "Baseline", study.published(name)
        rows.append(
            [
                label(name),
                r2(model["r2"]),
                amount(model["rmse"]),
                " to ".join(significant(bound, 2) for bound in model["intervals"]["rmse"]),
                amount(model["mae"]),
                r2(model["cv_r2"]),
                p_value(study.p_value(study.leader, name)),
                duration(model["train_s"]) if is_learned else "",
                f"{significant(model['predict_us_per_row'], 2)} µs",
                size(model["size_bytes"]) if is_learned else "",
                *[", ".join(f"{value:g}" for value in paper.values())] * has_paper,
            ]
        )
    return rows
