"""A tree model's SHAP values, as the paper computes them: for the test rows, against training rows, by feature."""

import json
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from fsocore.core.arrays import Floats
from fsocore.core.errors import ModelError, quote
from fsocore.core.extras import require
from fsocore.core.result import Result
from fsocore.jobs.job import Job, Manifest, Progress
from fsocore.jobs.run import damaged, find_run
from fsocore.ml.catalogue import MODELS
from fsocore.ml.inputs import thinned
from fsocore.ml.models import BestModel, Scaled, TreeEnsemble, design, weighted_terms
from fsocore.ml.planner_forest import (
    FOREST_FEATURES,
    FOREST_FOLDER,
    forest_matrix,
    load_arrays,
    planner_forest,
    read_manifest,
)
from fsocore.ml.planning_set import planning_set
from fsocore.ml.study.results import NOT_FOR_PLANNING, Study
from fsocore.ml.study.settings import IMPURITY_IMPORTANCE, model_name
from fsocore.tables.files import replacing

PLANNER = "planner"
TREE_MODELS = tuple(name for name, entry in MODELS.items() if entry.has_trees)

_ROWS, _BACKGROUND_ROWS = 300, 100


@dataclass(frozen=True, repr=False)
class Explanation(Result):
    """For each row, `base` plus its `shap` values is `predicted`, in `unit`. `values` holds the inputs.

    `values` and `shap` map a feature to one number a row. `impurity` maps it to a share.
    """

    model: str
    data: str
    data_kind: str
    target: str
    unit: str
    is_log10: bool
    base: float
    predicted: list[float]
    actual: list[float]
    values: dict[str, list[float]]
    shap: dict[str, list[float]]
    impurity: dict[str, float]

    @property
    def importance(self) -> dict[str, float]:
        """Each feature's share of the mean absolute SHAP value, largest first."""
        means = {name: float(np.mean(np.abs(values))) for name, values in self.shap.items()}
        total = sum(means.values()) or 1.0
        return {name: means[name] / total for name in sorted(means, key=means.__getitem__, reverse=True)}

    @property
    def paper_impurity(self) -> dict[str, float]:
        """Wherever the features are the paper's."""
        is_alike = self.shap.keys() - {"wavelength_nm"} == IMPURITY_IMPORTANCE.keys()
        return IMPURITY_IMPORTANCE if is_alike else {}

    @property
    def largest_gap(self) -> float:
        """Between a row's prediction and what its values add up to."""
        return float(np.abs(self.base + np.sum(list(self.shap.values()), axis=0) - self.predicted).max())

    @property
    def caveats(self) -> list[str]:
        said = {
            NOT_FOR_PLANNING: self.data_kind == "paper",
            "The model is the physics, with its terms weighted, plus trees. Impurity covers only the trees.": (
                "physics_haze" in self.shap
            ),
            "Each input includes its own trailing means.": "time_of_day" in self.shap,
        }
        return [text for text, applies in said.items() if applies]

    def records(self) -> list[dict[str, float]]:
        columns = {"actual": self.actual, "predicted": self.predicted, "base": [self.base] * len(self.actual)}
        columns |= {f"{kind}_{name}": own for kind in ("values", "shap") for name, own in vars(self)[kind].items()}
        return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]

    def as_dict(self) -> dict[str, Any]:
        """As `fsocore explain --json` prints it."""
        return {
            "importance": self.importance,
            "impurity_importance": self.impurity,
            "paper_impurity_importance": self.paper_impurity or None,
            **{name: getattr(self, name) for name in ("model", "data", "unit", "base", "largest_gap", "caveats")},
            "rows": len(self.predicted),
        }


def explain(model: str = "rf", run: str = "paper") -> Explanation:
    """The SHAP values of a tree model. They are computed once, which needs the `study` extra, and then kept.

    Args:
        model: `rf`, `xgboost`, `lightgbm`, `best`, or `planner` for the planner's forest.
        run: The run that holds it, as for `open_run`.

    Returns:
        A result with `importance` and `impurity` as shares, `base` and `predicted` in its `unit`, and `shap` and
        `values` by feature.

    References:
        Lundberg et al. 2020, doi:10.1038/s42256-019-0138-9.
    """
    if "/" in model:
        run, _, model = model.partition("/")
    model = PLANNER if model.strip().lower() == PLANNER else model_name(model)
    if found := stored_explanation(model, run):
        return found

    found = explain_planner() if model == PLANNER else explain_model(Study(find_run(run)), model)
    if model != PLANNER and not find_run(run).is_recorded:
        save_explanation(found, explanation_path(model, run))
    return found


def explanation_path(model: str, run: str) -> Path:
    if model == PLANNER:
        return FOREST_FOLDER / "shap.json"
    study = Study(find_run(run))
    if model not in TREE_MODELS:
        raise ModelError(f"{quote(model)} has no trees to explain. Choose {', '.join(TREE_MODELS)} or {PLANNER}.")
    study.require(model)
    return study.run.folder / f"shap-{model}.json"


def stored_explanation(model: str, run: str) -> Explanation | None:
    path = explanation_path(model, run)
    try:
        return Explanation(**json.loads(path.read_text(encoding="utf-8")))
    except (OSError, ValueError, TypeError):  # Only a cache: it is computed afresh.
        return None


def save_explanation(explanation: Explanation, path: Path) -> None:
    with replacing(path) as draft:
        draft.write_text(json.dumps(asdict(explanation)), encoding="utf-8")


def explain_model(study: Study, name: str, check: Callable[[], None] = lambda: None) -> Explanation:
    from fsocore.ml.storage import load_model, load_rows
    from fsocore.ml.tree_shap import tree_shap

    try:
        inputs, target, split = load_rows(study.run.folder)
    except (OSError, ValueError) as error:
        raise damaged(study.run.id, error) from error
    model = load_model(study.run.folder / "models", name)
    rows, background = (
        part[thinned(len(part), most)] for part, most in ((split.test, _ROWS), (split.train, _BACKGROUND_ROWS))
    )
    assert isinstance(model, Scaled | BestModel) and isinstance(model.core, TreeEnsemble)
    if isinstance(model, BestModel):
        terms, shift, scale = weighted_terms(inputs, model.term_weights), 0.0, 1.0
        matrix, sources = design(inputs, model.derivation, terms)
    else:
        terms, shift, scale = np.zeros((len(inputs), 0)), float(model.target.shift), float(model.target.scale)
        matrix, sources = inputs.values, list(inputs.names)

    shap, base = tree_shap(
        model.core.arrays, model.scaling.apply(matrix[rows]), model.scaling.apply(matrix[background]), check
    )
    shap = scale * shap
    # A term that is simply added contributes its distance from its own mean.
    usual_terms = terms[background].mean(axis=0)
    shap[:, : terms.shape[1]] += terms[rows] - usual_terms
    return Explanation(
        MODELS[name].label,
        study.data["name"],
        study.data["kind"],
        study.data["target"],
        study.unit,
        study.data["log_target"],
        float(shift + scale * base + usual_terms.sum()),
        study.predictions[name].to_numpy()[np.searchsorted(split.test, rows)].tolist(),
        target[rows].tolist(),
        *_by_feature(sources, matrix[rows], shap, model.core.importance),
    )


def explain_planner() -> Explanation:
    """The forest predicts a logarithm, so its values are factors."""
    from fsocore.ml.study.datasets import ATTENUATION, SET_NAMES
    from fsocore.ml.tree_shap import tree_shap

    drawn = planning_set(_ROWS + _BACKGROUND_ROWS, np.random.default_rng(0), with_codes=True)
    matrix = forest_matrix(drawn.weather, drawn.wavelength_nm)
    rows, background = np.split(matrix.astype(float), [_ROWS])
    shap, base = tree_shap(load_arrays(), rows, background)
    predicted = np.exp(planner_forest().trees.mean_and_spread(matrix)[0])
    return Explanation(
        "The planner's forest",
        SET_NAMES["planning"],
        "planning",
        ATTENUATION,
        "log10 dB/km",
        True,
        float(base / np.log(10)),
        np.log10(predicted[:_ROWS]).tolist(),
        np.log10(drawn.attenuation_db_km[:_ROWS]).tolist(),
        *_by_feature(FOREST_FEATURES, rows, shap / np.log(10), np.array(read_manifest()["impurity_importance"])),
    )


def _by_feature(
    sources: Sequence[str], matrix: Floats, shap: Floats, impurity: Floats
) -> tuple[dict[str, list[float]], dict[str, list[float]], dict[str, float]]:
    """Columns that come from one feature are summed."""
    features = np.array(["season" if source.startswith("season_") else source for source in sources])
    groups = {name: features == name for name in features.tolist() if name != "physics_gas"}

    def shown(name: str, columns: Floats) -> Floats:
        if name == "season":
            return np.asarray(columns.argmax(axis=1), float)
        return np.asarray(columns.sum(axis=1) if name == "physics_haze" else columns[:, 0])

    def short(numbers: Floats) -> list[float]:
        return [float(f"{number:.8g}") for number in numbers]

    return (
        {name: short(shown(name, matrix[:, own])) for name, own in groups.items()},
        {name: short(shap[:, own].sum(axis=1)) for name, own in groups.items()},
        {name: float(impurity[own].sum()) for name, own in groups.items()},
    )


@dataclass(frozen=True)
class ExplainRequest:
    """For a model of one of the user's own runs."""

    model: str
    run_id: str
    details = ""

    def __post_init__(self) -> None:
        require("shap", "Computing SHAP values")

    @property
    def title(self) -> str:
        return f"SHAP values of {MODELS[self.model].label}"

    def stored(self) -> dict[str, Any]:
        return asdict(self)


def _explain_and_keep(request: ExplainRequest, progress: Progress) -> Manifest:
    progress(0, "Computing. It is done once for each model, in 10 seconds or more")
    found = explain_model(Study(find_run(request.run_id)), request.model, progress.check)
    save_explanation(found, explanation_path(request.model, request.run_id))
    return {}


# It has a queue of its own, so that a training does not hold it up.
EXPLANATION = Job("explain", "explanations/jobs", _explain_and_keep, most_kept=20)
