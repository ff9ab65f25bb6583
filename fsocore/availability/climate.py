"""Everything about a record that the link's length and power do not change, worked out once."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fsocore.availability.exceedance import Exceedance
from fsocore.availability.quality import Quality, assess
from fsocore.availability.states import States, physical_states, whole_states
from fsocore.availability.timeline import MONTH_DAYS, Timeline, share
from fsocore.physics.arrays import Floats
from fsocore.physics.attenuation import MODEL_CHOICES, MODEL_LABELS, RAIN_LAWS, Models, losses, rivals_db_km
from fsocore.physics.causes import as_dust, may_be_dust, resolve
from fsocore.physics.conditions import Conditions
from fsocore.weather.record import Record
from fsocore.whatif.caveats import row_caveats
from fsocore.whatif.estimate import estimate

CAUSES = ("Fog or haze", "Rain", "Snow", "Dust")
WAVELENGTHS_NM = (850.0, 1550.0)
_FLOOR_DOUBTED_UP_TO_KM = 1.0
_STATES_KEPT = 200_000
_CONVENTIONS = {"2pct": "Visibility at 2% contrast", "mor": "Visibility as MOR (5%)"}


class Assumptions(NamedTuple):
    wavelength_nm: float
    visibility_kind: str
    models: Models
    model: str


class Alternative(NamedTuple):
    """Another reading of the same record. One that `is_doubt` could be the truth about this very link."""

    topic: str
    label: str
    wavelength_nm: float
    is_doubt: bool
    exceedance: Exceedance


@dataclass(frozen=True)
class SiteLosses:
    """One element a state. `reported_db_km` takes a bound at its face value."""

    reported_db_km: Floats
    main_cause: NDArray[np.int8]
    physics: Exceedance
    model: Exceedance
    alternatives: list[Alternative]
    caveat_hours: dict[str, float]


class Climate:
    def __init__(self, record: Record) -> None:
        self.timeline = Timeline(record)
        self.quality: Quality = assess(record, self.timeline)
        self.states = physical_states(record)
        self._losses: dict[Assumptions, SiteLosses] = {}

    def losses(self, record: Record, assumed: Assumptions) -> SiteLosses:
        """Only the latest are kept, which bounds the memory of a record that many sessions share."""
        found = self._losses.get(assumed) or _site_losses(record, self, assumed)
        kept = 1 + min(_STATES_KEPT // len(self.states.hours), 15)
        self._losses = dict([*self._losses.items()][-kept:]) | {assumed: found}
        return found

    @cached_property
    def balanced_hours(self) -> np.ndarray:
        """Each state's hours if every month and hour had been observed equally often."""
        cells, hours = self.timeline.cell_of_row, self.timeline.row_hours
        observed_h = np.bincount(cells, hours, 12 * 24)
        weights = (observed_h > 0) * np.repeat(MONTH_DAYS, 24)
        return np.bincount(
            self.states.of_row, hours * (share(weights, observed_h) * hours.sum() / weights.sum())[cells]
        )


def climate_of(record: Record) -> Climate:
    if "climate" not in record.derived:
        record.derived["climate"] = Climate(record)
    climate: Climate = record.derived["climate"]
    return climate


def _exceedance(states: States, loss_db_km: Floats, rain_model: str) -> Exceedance:
    return Exceedance(states, np.where(states.is_upper_bound, np.inf, loss_db_km), rain_model)


def _site_losses(record: Record, climate: Climate, assumed: Assumptions) -> SiteLosses:
    states = climate.states
    resolved = resolve(states.conditions, assumed.wavelength_nm, assumed.visibility_kind)
    terms = losses(resolved, assumed.wavelength_nm, assumed.models)
    main_cause = np.argmax([terms.fog_db_km, terms.rain_db_km, terms.snow_db_km, terms.dust_db_km], axis=0)
    total = terms.total_db_km
    model, caveat_hours = _by_model(whole_states(record) if assumed.model else states, assumed)
    return SiteLosses(
        total,
        main_cause.astype(np.int8),
        _exceedance(states, total, assumed.models.rain_model),
        model,
        list(_alternatives(states, climate.quality, assumed, resolved, total)),
        caveat_hours,
    )


def _by_model(states: States, assumed: Assumptions) -> tuple[Exceedance, dict[str, float]]:
    """Where a stored model has no say, the physics stands in."""
    result = estimate(states.conditions, *assumed)
    loss_db_km = result.model_db_km
    for rows, _ in result.distrust:
        loss_db_km = np.where(rows, result.physics_db_km, loss_db_km)
    is_plain = ~states.is_upper_bound
    caveats = row_caveats(states.conditions, np.zeros_like(is_plain), result, assumed.visibility_kind, assumed.model)
    hours = {text: float(states.hours[rows & is_plain].sum()) for rows, text in caveats}
    return _exceedance(states, loss_db_km, assumed.models.rain_model), {text: own for text, own in hours.items() if own}


def _alternatives(
    states: States, quality: Quality, assumed: Assumptions, resolved: Conditions, total: Floats
) -> Iterator[Alternative]:
    wavelength_nm, kind, models, _ = assumed

    def other(topic: str, label: str, loss_db_km: Floats, is_doubt: bool, at_nm: float = wavelength_nm) -> Alternative:
        return Alternative(topic, label, at_nm, is_doubt, _exceedance(states, loss_db_km, models.rain_model))

    def total_if(at_nm: float, visibility_kind: str) -> Floats:
        return losses(resolve(states.conditions, at_nm, visibility_kind), at_nm, models).total_db_km

    topic_of = {model: choice.label for choice in MODEL_CHOICES for model in choice.options}
    for model, loss_db_km in rivals_db_km(resolved, wavelength_nm, models):
        rain_model = model if model in RAIN_LAWS else models.rain_model
        exceedance = _exceedance(states, np.where(np.isnan(loss_db_km), total, loss_db_km), rain_model)
        yield Alternative(topic_of[model], MODEL_LABELS[model], wavelength_nm, True, exceedance)
    dusty = losses(as_dust(resolved, wavelength_nm), wavelength_nm, models).total_db_km
    yield other("Possible dust", "Dry haze taken as dust", np.where(may_be_dust(resolved), dusty, total), True)
    for at_nm in (at_nm for at_nm in WAVELENGTHS_NM if at_nm != wavelength_nm):
        yield other("Wavelength", f"At {at_nm:g} nm", total_if(at_nm, kind), False, at_nm)
    for convention in (convention for convention in _CONVENTIONS if convention != kind):
        yield other("Convention", _CONVENTIONS[convention], total_if(wavelength_nm, convention), False)
    if quality.bound_hours:
        yield Alternative(
            "Record", "Bounds at face value", wavelength_nm, False, Exceedance(states, total, models.rain_model)
        )
    elif quality.floor_km <= _FLOOR_DOUBTED_UP_TO_KM:
        # Many archives write "under 400 m" as 400 m.
        at_floor = states.conditions.visibility_km <= quality.floor_km
        yield other("Record", "Lowest reading as a bound", np.where(at_floor, np.inf, total), True)
