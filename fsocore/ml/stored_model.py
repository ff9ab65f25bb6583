"""A model from a stored run, standing in for the planner's forest, and the receiver's floor in its log."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from fsocore.core.arrays import Flags, Floats, Numbers
from fsocore.core.errors import ModelError, quote
from fsocore.core.notes import Note
from fsocore.core.quantities import LINK, WEATHER, significant
from fsocore.jobs.run import Run, damaged, find_run
from fsocore.ml.catalogue import MODELS
from fsocore.ml.inputs import FEATURES, REGIMES, Inputs, Rows, feature_matrix, regime_by_loss
from fsocore.ml.models import Model
from fsocore.ml.storage import load_model, load_rows
from fsocore.physics.attenuation import GAS_DB_KM, losses
from fsocore.physics.conditions import Prediction, Resolved

# The widths that a pile is tried at, as shares of the log's whole range of loss.
_PILE_WIDTHS = (1 / 256, 1 / 64, 1 / 32, 1 / 16, 1 / 8, 1 / 4, 1 / 3)
_LEAST_PILE, _DENSER_BY, _STRAYS = 6, 3, 2
_LEAST_ONSET_ROWS = 3

_COVERAGE = 0.9
_AMOUNTS = ("rain_mm_h", "snow_mm_h", "dust_mg_m3")
# A model trained at one wavelength serves its neighbours: the physics differs by under 1% across this.
_SAME_WAVELENGTH_NM = 5.0


class Floor(NamedTuple):
    """A loss from `from_db_km` up is at the floor, which stands for `db_km` or more.

    `onsets_db_km` has, for each regime, the loss by physics from which most of its rows were at the floor.
    """

    from_db_km: float
    db_km: float
    onsets_db_km: dict[str, float]

    def least_db_km(self, resolved: Resolved, wavelength_nm: Numbers) -> Floats:
        """The floor's loss at the onset, rising from there as the physics does; 0 in milder weather."""
        onsets = np.array([self.onsets_db_km.get(regime, np.inf) for regime in REGIMES])
        past = losses(resolved, wavelength_nm).total_db_km / onsets[regime_by_loss(resolved, wavelength_nm)]
        return np.where(past >= 1 - 1e-9, self.db_km * past, 0.0)


def find_floor(loss_db_km: Floats, inputs: Inputs, train: Rows, down_from_db_km: float = 0.0) -> Floor | None:
    """From the training rows alone. A receiver at its floor is down, so the loss is at least `down_from_db_km`."""
    loss_db_km = loss_db_km[train]
    if (pile := _pile_at_top(loss_db_km)) is None:
        return None
    level_db_km, from_db_km = pile
    at_floor, onsets = loss_db_km >= from_db_km, {}
    if "visibility_km" in inputs.names:
        weather = inputs.take(train).weather()
        physics_db_km, regimes = losses(*weather).total_db_km, regime_by_loss(*weather)
        low, usual, high = np.percentile(physics_db_km[at_floor], [10, 50, 90])
        # The same report of fog, many times over, gives the same true loss many times over.
        if high <= 1.1 * low and level_db_km >= 0.8 * usual and not 0 < down_from_db_km <= level_db_km:
            return None
        for number, regime in enumerate(REGIMES):
            if onset_db_km := _onset_db_km(physics_db_km[regimes == number], at_floor[regimes == number]):
                onsets[regime] = onset_db_km
    return Floor(from_db_km, max(level_db_km, 1.001 * down_from_db_km), onsets)


def _pile_at_top(loss_db_km: Floats) -> tuple[float, float] | None:
    """Its level and its lower edge. Weather thins out towards its worst, so a crowd up there is the receiver's."""
    top, clear = np.sort(loss_db_km)[-1 - _STRAYS], np.percentile(loss_db_km, 5)
    for width in (top - clear) * np.array(_PILE_WIDTHS):
        pile = loss_db_km[loss_db_km > top - width]
        below = np.count_nonzero(loss_db_km > top - 2 * width) - len(pile)
        # Chance alone gives small counts a high ratio.
        if len(pile) >= _LEAST_PILE + _DENSER_BY * below + 3 * np.sqrt(below):
            level = float(np.median(pile))
            noise = 1.4826 * float(np.median(np.abs(pile - level)))
            edge = level - 4 * noise - 1e-9 * abs(level)
            return (level, edge) if edge > clear + (top - clear) / 4 else None
    return None


def _onset_db_km(physics_db_km: Floats, at_floor: Flags) -> float | None:
    """The loss by physics that best parts the rows at the floor from the rest."""
    levels, of_row = np.unique(-physics_db_km, return_inverse=True)
    lead = np.cumsum(np.bincount(of_row, np.where(at_floor, 1, -1)))
    return float(-levels[lead.argmax()]) if lead.max(initial=0) >= _LEAST_ONSET_ROWS else None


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
    try:
        if "floor" in data or data["kind"] != "log":
            return Floor(**data["floor"]) if data.get("floor") else None
        inputs, target, split = load_rows(run.folder)
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise damaged(run.id, error) from error
    return find_floor(10**target if data["log_target"] else target, inputs, split.train)
