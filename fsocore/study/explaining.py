"""Computing SHAP values as the paper does: for the test rows, against training rows, with the season summed."""

from collections.abc import Sequence

import numpy as np

from fsocore.learn.best import BestModel, design, weighted_terms
from fsocore.learn.catalogue import MODELS
from fsocore.learn.fitted import Scaled, TreeEnsemble
from fsocore.learn.model_files import load_model
from fsocore.learn.planner_forest import FOREST_FEATURES, forest_matrix, load_arrays, planner_forest, read_manifest
from fsocore.learn.planning_set import planning_set
from fsocore.learn.rows_file import load_rows
from fsocore.learn.splits import thinned
from fsocore.learn.tree_shap import tree_shap
from fsocore.physics.arrays import Floats
from fsocore.runs.store import damaged
from fsocore.study.datasets import ATTENUATION, SET_NAMES
from fsocore.study.explanation import Explanation
from fsocore.study.results import Study

_ROWS, _BACKGROUND_ROWS = 300, 100


def explain_model(study: Study, name: str) -> Explanation:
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

    shap, base = tree_shap(model.core.arrays, *(model.scaling.apply(matrix[part]) for part in (rows, background)))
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
