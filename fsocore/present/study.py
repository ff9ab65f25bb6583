"""A training run and a model's SHAP values as reports."""

import math
from typing import TYPE_CHECKING

from fsocore.core.quantities import significant
from fsocore.ml.catalogue import MODELS
from fsocore.ml.scores import SIGNIFICANT_BELOW
from fsocore.ml.study.results import Study, label
from fsocore.present.labels import column_label, with_unit
from fsocore.present.report import Field, Figure, Report, Section, Sheet, SmallPrint

if TYPE_CHECKING:
    from fsocore.ml.study.explanation import Explanation

_SCORES = {
    "rmse": ("RMSE", "Root of the mean squared error on the test rows."),
    "mae": ("MAE", "Mean size of the error on the test rows."),
    "r2": ("R²", "Share of the variation explained. 1 is perfect, 0 no better than the mean."),
    "cv_r2": ("Cross-validated R²", "Mean over folds of the training rows."),
}
_HEADLINE_FEATURES = 4


def study_report(study: Study) -> Report:
    figures = []
    for key, (title, meaning) in _SCORES.items():
        ours, naive = (
            r2(own[key]) if key.endswith("r2") else amount(own[key], study.unit)
            for own in (study.models[study.leader], study.models["mean"])
        )
        figures.append(Figure(title, ours or "none", naive and f"guessing the mean: {naive}", meaning))
    about = SmallPrint(
        f"The interval is for the RMSE. CV R² is cross-validated. p is against {label(study.leader)}. "
        "Training is one fit, on a share of the cores; for a hybrid it is all the fits that it needs."
    )
    return Report(
        f"Run {study.run.id}",
        headline(study),
        figures=figures,
        source=data_line(study),
        notes=[*(f"{label(name)} was not trained. {why}" for name, why in study.failed.items()), *study.caveats],
        sections=[Section("The leaderboard", lambda: [Sheet.of_text("leaderboard", leaderboard(study)), about])],
    )


def explanation_report(explanation: "Explanation") -> Report:
    top = list(explanation.importance.items())[:_HEADLINE_FEATURES]
    source = (
        f"{explanation.model}. Data: {explanation.data}. A SHAP value is how far one input moves one prediction "
        f"from the average, so a row's values add up to its prediction. These are interventional values for "
        f"{len(explanation.predicted)} test rows."
    )
    if explanation.is_log10:
        source += " The model predicts a logarithm: a value of 0.3 doubles the prediction."
    gap = f"{explanation.largest_gap:.1g} {explanation.unit}".strip()
    return Report(
        "What drives the prediction",
        f"{column_label(top[0][0])} matters most: it carries {top[0][1]:.0%} of what moves the predictions.",
        figures=[
            Figure(column_label(name), f"{share:.1%}", f"by impurity {explanation.impurity[name]:.1%}")
            for name, share in top
        ],
        source=source,
        notes=explanation.caveats,
        sections=[
            Section(
                "Each input",
                lambda: [importance(explanation), f"Every row's values add up to its prediction, to within {gap}."],
            )
        ],
    )


def importance(explanation: "Explanation") -> Sheet:
    paper = explanation.paper_impurity
    titles = {"shap": "SHAP", "impurity": "Impurity", "paper_impurity": "The paper" if paper else None}
    return Sheet(
        "importance",
        [Field("feature", "Feature", column_label), *(Field(*own, "{:.1%}".format) for own in titles.items())],
        [(name, share, explanation.impurity[name], paper.get(name)) for name, share in explanation.importance.items()],
    )


def amount(value: float, unit: str = "") -> str:
    return f"{significant(value)} {'in ' if unit.startswith('log') else ''}{unit}".strip()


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
    rows = [[*header, "Paper's R², RMSE, CV"]]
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
                ", ".join(f"{value:g}" for value in paper.values()),
            ]
        )
    return rows if has_paper else [row[:-1] for row in rows]
