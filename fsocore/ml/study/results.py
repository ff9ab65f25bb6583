"""A stored training run, as the leaderboard and the commands show it."""

from typing import Any

import numpy as np

from fsocore.core.errors import RunError
from fsocore.jobs.run import ScoredRun, find_run
from fsocore.ml.catalogue import MODELS
from fsocore.ml.scores import holm
from fsocore.ml.study.settings import SCORES

NOT_FOR_PLANNING = "Not for planning: the paper's data stop at a fraction of the loss that real fog and dust cause."
SEQUENCE_MARK = "†"
SEQUENCE_NOTE = (
    f"{SEQUENCE_MARK} Predicts the row after a sequence of ten without seeing that row, and is scored on other "
    "test rows than the rest."
)
_FOR_DISPLAY_ONLY = ("losses", "error_scale")


class Study(ScoredRun):
    """`models` has the lowest RMSE first. Beside those asked for are the baselines and any hybrid's members.

    `predictions` are the test rows: `actual`, a column for each model, and `regime` and `time` where known.
    """

    required_keys = ("data", "asked", "failed", "p_values")

    @property
    def data(self) -> dict[str, Any]:
        return dict(self.manifest["data"])

    @property
    def failed(self) -> dict[str, str]:
        return dict(self.manifest["failed"])

    @property
    def unit(self) -> str:
        unit = "dB/km" if self.data["is_attenuation"] else ""
        return f"log10 {unit}".strip() if self.data["log_target"] else unit

    @property
    def leader(self) -> str:
        """The best model that was learned, and on the same test rows as the others."""
        return min(self.models, key=lambda name: (MODELS[name].family == "Baseline", MODELS[name].is_sequence))

    def p_value(self, first: str, second: str) -> float | None:
        """Adjusted for comparing `first` with every other model."""
        raw = self.manifest["p_values"][first]
        return dict(zip(raw, holm(np.array(list(raw.values()))).tolist(), strict=True)).get(second)

    def published(self, name: str) -> dict[str, float]:
        is_comparable = self.data["kind"] == "paper" and not self.data["log_target"]
        return SCORES.get(name, {}) if is_comparable else {}

    def require(self, name: str) -> None:
        if name not in self.models:
            reason = f" It failed: {self.failed[name]}" if name in self.failed else ""
            raise RunError(f"Run {self.run.id} has no model {name}.{reason} It has {', '.join(self.models)}.")

    @property
    def caveats(self) -> list[str]:
        data, settings = self.data, self.manifest["settings"]
        sampled = [
            f"{label(name)} ({MODELS[name].most_rows:,})"
            for name in self.models
            if data["train_rows"] > MODELS[name].most_rows
        ]
        said = {
            NOT_FOR_PLANNING: not data["for_planning"],
            "The physics baseline made these data, so it, and a model that starts from it, cannot miss.": (
                data["kind"] == "planning" and not data["log_target"]
            ),
            "The physics baseline misses because the paper's dust, rain and snow rows ignore their own visibility.": (
                data["kind"] == "paper" and "physics" in self.models
            ),
            "The search chose its settings on the same folds, so cross-validated scores lean high.": settings["search"],
            f"To bound their time, these learned from a sample of the rows: {', '.join(sampled)}.": sampled,
            "The run was cancelled: these are the models that had finished.": self.run.status == "cancelled",
            SEQUENCE_NOTE: any(MODELS[name].is_sequence for name in self.models),
        }
        return [*(text for text, applies in said.items() if applies), *data["notes"]]

    def as_dict(self) -> dict[str, Any]:
        """As `fsocore train --json` prints it."""
        rows = [
            {key: value for key, value in model.items() if key not in _FOR_DISPLAY_ONLY}
            | {
                "is_sequence": MODELS[name].is_sequence,
                "p_against_leader": self.p_value(self.leader, name),
                "paper": self.published(name) or None,
            }
            for name, model in self.models.items()
        ]
        return {
            "run": self.run.id,
            "models": [row for row in rows if row["name"] in self.manifest["asked"]],
            "reference": [row for row in rows if row["name"] not in self.manifest["asked"]],
            "failed": self.failed,
            "leader": self.leader,
            "unit": self.unit,
            "data": self.data,
            "caveats": self.caveats,
            "hardware": self.manifest["hardware"],
            "wall_s": self.manifest["wall_s"],
        }


def open_run(run_id: str) -> Study:
    """Open a stored training run.

    Args:
        run_id: An id from `fsocore runs`, `latest`, or the recorded `paper` or `planning`.

    Returns:
        What `train` gives.
    """
    return Study(find_run(run_id))


def label(name: str) -> str:
    return f"{MODELS[name].label} {SEQUENCE_MARK}" if MODELS[name].is_sequence else MODELS[name].label
