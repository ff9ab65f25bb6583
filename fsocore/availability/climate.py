"""Everything about a record that the link's length and power do not change, worked out once."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from fsocore.availability.exceedance import Exceedance
from fsocore.availability.quality import Quality, assess
from fsocore.availability.states import States, record_states
from fsocore.availability.timeline import MONTH_DAYS, Timeline, share
from fsocore.core.notes import Note
from fsocore.link.path_loss import IF_DUST, TOP_OF_RAIN_CLASS, PathLoss
from fsocore.physics.arrays import Floats
from fsocore.physics.attenuation import MODEL_CHOICES, MODEL_LABELS, RAIN_LAWS, Models
from fsocore.physics.visibility import AT_SURFACE_UNDER_M, CONVENTIONS, conventions_of
from fsocore.weather.checks import Defect, find_defects
from fsocore.weather.record import Record
from fsocore.whatif.judge import Judge, predictor

WAVELENGTHS_NM = (850.0, 1550.0)
_FLOOR_DOUBTED_UP_TO_KM = 1.0
_STATES_KEPT, _MOST_KEPT = 200_000, 64
_CONVENTIONS = {
    "2pct": "Visibility at 2% contrast",
    "mor": "Visibility as MOR (5%)",
    "icao": "Visibility of lamps (ICAO)",
}
_TOPIC_OF_MODEL = {model: choice.label for choice in MODEL_CHOICES for model in choice.options}


class Assumptions(NamedTuple):
    """`highest_m` is the height of the highest beam on the record. Links that share it share their states."""

    wavelength_nm: float
    height_m: float | None
    highest_m: float | None
    visibility_kind: str
    models: Models
    model: str

    @classmethod
    def of(cls, judge: Judge) -> Self:
        link = judge.link
        return cls(link.wavelength_nm, link.height_m, link.height_m, judge.visibility_kind, judge.models, judge.model)


class Alternative(NamedTuple):
    """Another reading of the same record. One with a `doubt`, which names it, could be the truth about this link."""

    topic: str
    label: str
    wavelength_nm: float
    doubt: Note | None
    exceedance: Exceedance
    is_of_weather: bool = False


@dataclass(frozen=True, eq=False)
class SiteLosses:
    """One element a state. `expected` is the worse of `physics` and `model`."""

    climate: "Climate"
    states: States
    path: PathLoss

    def _exceedance(self, loss_db_km: Floats, rain_model: str | None = None) -> Exceedance:
        return Exceedance(self.states, loss_db_km, rain_model or self.path.models.rain_model)

    @cached_property
    def expected(self) -> Exceedance:
        return self._exceedance(self.path.expected_db_km)

    @cached_property
    def physics(self) -> Exceedance:
        return self._exceedance(self.path.physics_db_km)

    @cached_property
    def model(self) -> Exceedance:
        return self._exceedance(self.path.prediction.db_km) if self.path.learned.decides else self.physics

    @cached_property
    def main_cause(self) -> NDArray[np.intp]:
        return np.asarray(np.argmax(list(self.path.losses.by_cause.values()), axis=0))

    @cached_property
    def face_value_db_km(self) -> Floats:
        """With each upper bound taken as the visibility itself."""
        is_bound = self.path.reported.is_upper_bound
        return self._if_bounds(np.zeros_like(is_bound)) if is_bound.any() else self.path.expected_db_km

    @cached_property
    def note_hours(self) -> dict[Note, float]:
        return {note: float(self.states.hours[rows].sum()) for note, rows in self.path.notes.items()}

    @cached_property
    def balanced_hours(self) -> Floats:
        """Each state's hours if every month and hour had been observed equally often."""
        return np.bincount(self.states.of_row, self.climate.balanced_row_hours).astype(float)

    @cached_property
    def doubts(self) -> list[Alternative]:
        return list(self._doubts())

    @cached_property
    def alternatives(self) -> list[Alternative]:
        return [*self.doubts, *self._comparisons()]

    def _if_bounds(self, is_bound: np.ndarray) -> Floats:
        reported = self.path.reported
        changed = replace(self.path, reported=replace(reported, is_upper_bound=is_bound))
        return np.where(is_bound != reported.is_upper_bound, changed.physics_db_km, self.path.expected_db_km)

    def _doubts(self) -> Iterator[Alternative]:
        path, quality = self.path, self.climate.quality
        at_nm, expected = float(path.wavelength_nm), path.expected_db_km
        for note, loss_db_km in (path.alternatives_db_km | {IF_DUST: path.if_dust_db_km}).items():
            model = note.values.get("model")
            topic, label = {
                IF_DUST: ("Possible dust", "Dry haze taken as dust"),
                TOP_OF_RAIN_CLASS: ("Rain class", "Rain at the top of its class"),
            }.get(note) or (_TOPIC_OF_MODEL[str(model)], MODEL_LABELS[str(model)])
            filled = np.where(np.isnan(loss_db_km), expected, loss_db_km)
            yield Alternative(
                topic, label, at_nm, note, self._exceedance(filled, model if model in RAIN_LAWS else None), True
            )
        if not quality.bound_hours and quality.floor_km <= _FLOOR_DOUBTED_UP_TO_KM:
            # Many archives write "under 400 m" as 400 m.
            as_bound = self._exceedance(self._if_bounds(path.reported.visibility_km <= quality.floor_km))
            yield Alternative("Record", "Lowest reading as a bound", at_nm, Note("lowest_as_bound"), as_bound)
        if doubted := [rows for note, rows in path.notes.items() if note.severity]:
            as_bound = self._exceedance(np.maximum(self._if_bounds(np.any(doubted, axis=0)), expected))
            yield Alternative("Model", "Unmeasured losses as dense fog", at_nm, Note("unmeasured_as_fog"), as_bound)

    def _comparisons(self) -> Iterator[Alternative]:
        path, own_nm = self.path, float(self.path.wavelength_nm)

        def by_physics(**changes: Any) -> Exceedance:
            return self._exceedance(replace(path, **changes).physics_db_km)

        for at_nm in (at_nm for at_nm in WAVELENGTHS_NM if at_nm != own_nm):
            yield Alternative("Wavelength", f"At {at_nm:g} nm", at_nm, None, by_physics(wavelength_nm=at_nm))
        used = conventions_of(path.reported, path.visibility_kind)
        for kind, label in _CONVENTIONS.items():
            # Only an airport's observer could have been a machine.
            is_of_interest = kind != "icao" or Note("observers_found") in self.climate.notes
            if is_of_interest and (used != CONVENTIONS.index(kind)).any():
                yield Alternative("Convention", label, own_nm, None, by_physics(visibility_kind=kind))
        if self.climate.quality.bound_hours:
            yield Alternative("Record", "Bounds at face value", own_nm, None, self._exceedance(self.face_value_db_km))


class Climate:
    """Only the latest states and losses are kept, which bounds the memory of a record that many sessions share."""

    def __init__(self, record: Record) -> None:
        self.timeline, self.notes = Timeline(record), record.origin.notes
        self.quality: Quality = assess(record, self.timeline)
        self.defects: list[Defect] = find_defects(record)
        self.has_rain_rates = bool((record.conditions.rain_mm_h > 0).any())
        self.has_ceilings = bool(np.average(np.isnan(record.conditions.ceiling_m), weights=record.durations_s) < 0.5)
        self._states: dict[tuple[float | None, bool], tuple[States, Floats]] = {}
        self._losses: dict[Assumptions, SiteLosses] = {}

    def losses(self, record: Record, assumed: Assumptions) -> SiteLosses:
        detail = assumed.highest_m, bool(assumed.model)
        if not (known := self._states.get(detail)):
            states = record_states(record, *detail)
            known = states, np.unique(np.append([0, AT_SURFACE_UNDER_M], states.conditions.ceiling_m))
            self._states = dict([*self._states.items()][-1:]) | {detail: known}
        states, levels_m = known
        if assumed.height_m is not None:
            # Beams between the same two ceilings meet the same weather.
            assumed = assumed._replace(height_m=float(levels_m[levels_m.searchsorted(assumed.height_m, "right") - 1]))
        if not (found := self._losses.get(assumed)):
            settings = assumed.wavelength_nm, assumed.height_m, assumed.visibility_kind, assumed.models
            path = PathLoss(states.conditions, *settings, predictor(assumed.model))
            found = SiteLosses(self, states.met_as(path.resolved), path)
            kept = 1 + min(_STATES_KEPT // len(states.hours), _MOST_KEPT)
            self._losses = dict([*self._losses.items()][-kept:]) | {assumed: found}
        return found

    @cached_property
    def balanced_row_hours(self) -> Floats:
        cells, hours = self.timeline.cell_of_row, self.timeline.row_hours
        observed_h = np.bincount(cells, hours, 12 * 24)
        weights = (observed_h > 0) * np.repeat(MONTH_DAYS, 24)
        return np.asarray(hours * (share(weights, observed_h) * hours.sum() / weights.sum())[cells])


def climate_of(record: Record) -> Climate:
    if "climate" not in record.derived:
        record.derived["climate"] = Climate(record)
    climate: Climate = record.derived["climate"]
    return climate
