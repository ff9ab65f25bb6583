"""A model from a stored run, standing in for the planner's forest."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np

from fsocore.errors import ModelError, quote
from fsocore.learn.catalogue import MODELS
from fsocore.learn.features import FEATURES, feature_matrix
from fsocore.learn.fitted import Model
from fsocore.learn.inputs import Inputs
from fsocore.learn.model_files import load_model
from fsocore.learn.planner_forest import ForestPrediction
from fsocore.physics.arrays import Flags, Floats, Numbers
from fsocore.physics.attenuation import GAS_DB_KM
from fsocore.physics.conditions import Conditions
from fsocore.quantities import LINK, WEATHER, significant
from fsocore.runs.store import Run, damaged, find_run

_COVERAGE = 0.9
_AMOUNTS = ("rain_mm_h", "snow_mm_h", "dust_mg_m3")
# A model trained at one wavelength serves its neighbours: the physics differs by under 1% across this.
_SAME_WAVELENGTH_NM = 5.0


@dataclass(frozen=True)
class StoredModel:
    reference: str
    label: str
    model: Model
    data: Mapping[str, Any]
    error_scale: tuple[float, float]

    @property
    def for_planning(self) -> bool:
        return bool(self.data["for_planning"])

    def predict(self, resolved: Conditions, wavelength_nm: Numbers) -> ForestPrediction:
        """The interval holds 90% of the model's errors on its own test rows. Nothing is below clear air's loss."""
        names = tuple(self.data["features"])
        values = feature_matrix(resolved, wavelength_nm)[:, [FEATURES.index(name) for name in names]].astype(float)
        for index, name in enumerate(names):
            # What is not stated takes the model's own training median. Snow keeps its cautious temperature.
            if name in WEATHER:
                stated = getattr(resolved, name)
                keeps_stand_in = np.isnan(stated) & (resolved.snow_mm_h > 0) & (name == "temperature_c")
                values[:, index] = np.where(keeps_stand_in, values[:, index], stated)
        predicted = self.model.predict(Inputs(names, values, self.data["ranges"]["wavelength_nm"][0]))
        half_width = self.error_scale[0] * (np.abs(predicted) + self.error_scale[1])
        bounds = predicted, predicted - half_width, predicted + half_width
        if self.data["log_target"]:
            return ForestPrediction(*(10 ** np.clip(bound, -6, 6) for bound in bounds))
        return ForestPrediction(*(np.maximum(bound, GAS_DB_KM) for bound in bounds))

    def within_reach(self, resolved: Conditions) -> Conditions:
        """The same weather, eased to the worst that the model was trained on."""
        ranges = self._ranges
        eased = {name: np.minimum(getattr(resolved, name), ranges[name][1]) for name in _AMOUNTS}
        least_km = ranges.get("visibility_km", [0.0])[0]
        return replace(resolved, visibility_km=np.maximum(resolved.visibility_km, least_km), **eased)

    @property
    def _ranges(self) -> dict[str, Any]:
        """A log with no rain column says nothing about rain."""
        return dict.fromkeys(_AMOUNTS, (0.0, 0.0)) | dict(self.data["ranges"])

    def distrust(self, resolved: Conditions, wavelength_nm: Numbers) -> Iterator[tuple[Flags, str]]:
        """Each reason to leave the verdict to the physics, with the rows that it applies to."""
        everywhere = np.ones(len(resolved), bool)
        yield everywhere & (not self.for_planning), "The model learned the paper's data and is not for planning"
        ranges = self._ranges
        for name, quantity in (WEATHER | {"wavelength_nm": LINK["wavelength_nm"]}).items():
            if name in ranges:
                low, high = ranges[name]
                values = getattr(resolved, name) if name in WEATHER else wavelength_nm
                slack = 1e-6 * abs(high) if name in WEATHER else _SAME_WAVELENGTH_NM
                span = quantity.show(high) if low == high else f"{significant(low)} to {quantity.show(high)}"
                yield (
                    everywhere & ((values < low - slack) | (values > high + slack)),
                    f"{quantity.label} is outside the range that the model was trained on ({span})",
                )


def interval_scale(actual: Floats, predicted: Floats) -> list[float]:
    """A factor and a floor: errors are taken to grow with the prediction plus that floor."""
    floor = float(np.mean(np.abs(actual))) or 1.0
    relative = np.abs(predicted - actual) / (np.abs(predicted) + floor)
    return [float(np.quantile(relative, _COVERAGE, method="higher")), floor]


def why_not_in_planner(data: Mapping[str, Any], model: Mapping[str, Any]) -> str | None:
    if not data["is_attenuation"]:
        return f"it predicts {quote(data['target'])}, not attenuation"
    if MODELS[model["name"]].family == "Baseline":
        return "it is only a baseline"
    if MODELS[model["name"]].is_sequence:
        return "it needs the ten rows before"
    if model.get("uses_history"):
        return "it needs the hours before; train it with --single-rows"
    if unknown := [name for name in data["features"] if name not in FEATURES]:
        return f"the planner has no {quote(unknown[0])}; train it on weather columns alone"
    return None


def stored_model(reference: str) -> StoredModel:
    """`reference` is RUN/MODEL."""
    run_id, _, name = reference.partition("/")
    if name not in MODELS:
        raise ModelError(f"model is {quote(reference)}. Give a run and one of its models, such as planning/best.")
    return _load(find_run(run_id), name)


@lru_cache(maxsize=4)
def _load(run: Run, name: str) -> StoredModel:
    manifest = run.manifest
    try:
        data, models = manifest["data"], {model["name"]: model for model in manifest["models"]}
    except (KeyError, TypeError) as error:
        raise damaged(run.id, error) from error
    if name not in models:
        raise ModelError(f"Run {run.id} has no model {name}. It has {', '.join(models)}.")
    if reason := why_not_in_planner(data, models[name]):
        raise ModelError(f"The planner cannot use {run.id}/{name}: {reason}.")
    label = f"{MODELS[name].label}, trained on {data['name']}"
    return StoredModel(
        f"{run.id}/{name}", label, load_model(run.folder / "models", name), data, tuple(models[name]["error_scale"])
    )
