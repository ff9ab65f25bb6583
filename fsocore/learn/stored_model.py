"""A model from a stored run, standing in for the planner's forest."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np

from fsocore.core.notes import Note
from fsocore.errors import ModelError, quote
from fsocore.learn.catalogue import MODELS
from fsocore.learn.features import FEATURES, feature_matrix
from fsocore.learn.fitted import Model
from fsocore.learn.inputs import Inputs
from fsocore.learn.model_files import load_model
from fsocore.learn.receiver_floor import Floor, find_floor
from fsocore.physics.arrays import Flags, Floats, Numbers
from fsocore.physics.attenuation import GAS_DB_KM, losses
from fsocore.physics.conditions import Resolved
from fsocore.physics.prediction import Prediction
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
    floor: Floor | None

    @property
    def decides(self) -> bool:
        return bool(self.data["for_planning"])

    @property
    def offset_db(self) -> float:
        """A link that was stronger than its budget gets no credit: that may not last."""
        return max(self.data["clear_air_offset_db"] or 0.0, 0.0)

    def predict(self, resolved: Resolved, wavelength_nm: Numbers) -> Prediction:
        """Outside its range, the model is asked about the nearest weather inside, and the physics adds the rest.

        Nothing is ever taken off, so leaving the range cannot improve a verdict.
        """
        ranges = self._ranges
        clipped = {name: np.clip(getattr(resolved, name), *ranges[name]) for name in WEATHER if name in ranges}
        inside, inside_nm = replace(resolved, **clipped), np.clip(wavelength_nm, *ranges["wavelength_nm"])
        as_thick = replace(inside, visibility_km=resolved.visibility_km)
        steps = (inside, inside_nm), (as_thick, inside_nm), (resolved, wavelength_nm)
        at_edge, in_this_visibility, in_this_weather = (losses(*step).total_db_km for step in steps)
        factor, added = np.maximum(in_this_visibility / at_edge, 1), np.maximum(in_this_weather - in_this_visibility, 0)
        least_db_km = self._least_db_km(resolved, wavelength_nm)
        return Prediction(*(np.maximum(own * factor + added, least_db_km) for own in self._learned(inside, inside_nm)))

    def notes(self, resolved: Resolved, wavelength_nm: Numbers) -> Iterator[tuple[Flags, Note]]:
        everywhere = np.ones(len(resolved), bool)
        if not self.decides:
            yield everywhere, Note("model_not_for_planning")
            return
        yield self._least_db_km(resolved, wavelength_nm) > 0, Note("log_at_floor")
        ranges = self._ranges
        for name, quantity in (WEATHER | {"wavelength_nm": LINK["wavelength_nm"]}).items():
            if name in ranges:
                low, high = ranges[name]
                values = getattr(resolved, name) if name in WEATHER else wavelength_nm
                slack = 1e-6 * abs(high) if name in WEATHER else _SAME_WAVELENGTH_NM
                span = quantity.show(high) if low == high else f"{significant(low)} to {quantity.show(high)}"
                is_outside = everywhere & ((values < low - slack) | (values > high + slack))
                yield is_outside, Note("past_log_range", label=quantity.label, span=span)

    @property
    def _ranges(self) -> dict[str, Any]:
        """A log with no rain column says nothing about rain. A column that was empty has no range."""
        known = {name: own for name, own in self.data["ranges"].items() if np.isfinite(np.array(own, float)).all()}
        return dict.fromkeys(_AMOUNTS, (0.0, 0.0)) | known

    def _least_db_km(self, resolved: Resolved, wavelength_nm: Numbers) -> Floats:
        """Rain that the log never saw, or another wavelength, must not lift weather off the floor."""
        if self.floor is None:
            return np.zeros(len(resolved))
        ranges = self._ranges
        as_logged = replace(resolved, **{name: np.clip(getattr(resolved, name), *ranges[name]) for name in _AMOUNTS})
        return np.maximum(
            self.floor.least_db_km(resolved, wavelength_nm),
            self.floor.least_db_km(as_logged, np.clip(wavelength_nm, *ranges["wavelength_nm"])),
        )

    def _learned(self, resolved: Resolved, wavelength_nm: Numbers) -> Prediction:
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
            return Prediction(*(10 ** np.clip(bound, -6, 6) for bound in bounds))
        return Prediction(*(np.maximum(bound, GAS_DB_KM) for bound in bounds))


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
    model, error_scale = load_model(run.folder / "models", name), tuple(models[name]["error_scale"])
    return StoredModel(f"{run.id}/{name}", label, model, data, error_scale, _floor_of(run, data))


def _floor_of(run: Run, data: Mapping[str, Any]) -> Floor | None:
    """A run from before version 0.5 did not look for a floor, but it kept the rows that show one."""
    from fsocore.learn.rows_file import load_rows

    try:
        if "floor" in data or data["kind"] != "log":
            return Floor(**data["floor"]) if data.get("floor") else None
        inputs, target, split = load_rows(run.folder)
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise damaged(run.id, error) from error
    return find_floor(10**target if data["log_target"] else target, inputs, split.train)
