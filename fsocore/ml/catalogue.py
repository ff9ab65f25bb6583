"""Every model of the study: its name, the paper's settings and the paper's search grid."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from fsocore.core.extras import is_installed

Family = Literal["Machine learning", "Deep learning", "Hybrid", "Ours", "Baseline"]


@dataclass(frozen=True)
class Entry:
    """`cost` ranks the work, for scheduling. Beyond `most_rows` a model learns from a sample of that size."""

    label: str
    family: Family
    cost: float = 0.0
    settings: Mapping[str, Any] = field(default_factory=dict)
    grid: Mapping[str, tuple[Any, ...]] = field(default_factory=dict)
    members: tuple[str, ...] = ()
    most_rows: int = 1_000_000
    has_trees: bool = False
    is_sequence: bool = False
    needs_physics: bool = False


_BOOSTING = {"n_estimators": 200, "max_depth": 10, "learning_rate": 0.1}
_BOOSTING_GRID = {"n_estimators": (100, 150, 200, 250), "max_depth": (6, 8, 10, 12), "learning_rate": (0.05, 0.1, 0.2)}
_FOREST_GRID = {"n_estimators": (50, 100, 150, 200, 250), "max_depth": (10, 15, 20, 25, None)}
_SVR_GRID = {"C": (1, 10, 50, 100), "gamma": ("scale", "auto", 0.1, 0.01)}
_NETWORK_ROWS = 20_000

# fmt: off
MODELS = {
    "rf": Entry("Random forest", "Machine learning", 5, {"n_estimators": 200, "max_depth": 20}, _FOREST_GRID,
                most_rows=50_000, has_trees=True),
    "xgboost": Entry("XGBoost", "Machine learning", 3, _BOOSTING, _BOOSTING_GRID, has_trees=True),
    "lightgbm": Entry("LightGBM", "Machine learning", 1, _BOOSTING, _BOOSTING_GRID, has_trees=True),
    "svr": Entry("SVR", "Machine learning", 2, {"C": 100, "gamma": "scale"}, _SVR_GRID, most_rows=10_000),
    "knn": Entry("KNN", "Machine learning", 0.2, {"n_neighbors": 10}, {"n_neighbors": (3, 5, 7, 10, 15)},
                 most_rows=20_000),
    "linear": Entry("Linear regression", "Machine learning", 0.1),
    "mlp": Entry("MLP", "Deep learning", 10, most_rows=_NETWORK_ROWS),
    "dnn": Entry("DNN", "Deep learning", 15, most_rows=_NETWORK_ROWS),
    "lstm": Entry("LSTM", "Deep learning", 20, most_rows=_NETWORK_ROWS, is_sequence=True),
    "cnn": Entry("1D-CNN", "Deep learning", 55, most_rows=_NETWORK_ROWS),
    "cnn_lstm": Entry("CNN-LSTM", "Deep learning", 25, most_rows=_NETWORK_ROWS, is_sequence=True),
    "attention": Entry("Attention", "Deep learning", 110, most_rows=_NETWORK_ROWS),
    "voting": Entry("Voting", "Hybrid", members=("rf", "xgboost", "dnn")),
    "stacking": Entry("Ridge stacking", "Hybrid", members=("rf", "xgboost", "attention")),
    "physics_informed": Entry("Physics-informed blend", "Hybrid", members=("attention",), needs_physics=True),
    "best": Entry("Best (ours)", "Ours", 8, has_trees=True),
    "physics": Entry("Physics baseline", "Baseline", needs_physics=True),
    "mean": Entry("Training mean", "Baseline"),
}
# fmt: on
PAPER_MODELS = tuple(name for name, entry in MODELS.items() if entry.family not in ("Ours", "Baseline"))
NETWORKS = tuple(name for name, entry in MODELS.items() if entry.family == "Deep learning")


def missing_library(name: str) -> str | None:
    """The module of the `study` extra that this model needs, if it is not installed."""
    for own in (name, *MODELS[name].members):
        module = "keras" if own in NETWORKS else "xgboost" if own == "xgboost" else None
        if module and not is_installed(module):
            return module
    return None
