"""A tree model's SHAP values, as stored beside it."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from fsocore.errors import ModelError, quote
from fsocore.learn.catalogue import MODELS
from fsocore.learn.planner_forest import FOREST_FOLDER
from fsocore.runs.store import find_run
from fsocore.study import published
from fsocore.study.results import NOT_FOR_PLANNING, Study
from fsocore.study.settings import model_name
from fsocore.tables.export import replacing

PLANNER = "planner"
TREE_MODELS = tuple(name for name, entry in MODELS.items() if entry.has_trees)


@dataclass(frozen=True)
class Explanation:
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
        is_alike = self.shap.keys() - {"wavelength_nm"} == published.IMPURITY_IMPORTANCE.keys()
        return published.IMPURITY_IMPORTANCE if is_alike else {}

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
    """SHAP for a tree model of a stored run, or for `planner`, the planner's forest. Computed once, then kept."""
    if "/" in model:
        run, _, model = model.partition("/")
    model = PLANNER if model.strip().lower() == PLANNER else model_name(model)
    if found := stored_explanation(model, run):
        return found
    from fsocore.study.explaining import explain_model, explain_planner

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
