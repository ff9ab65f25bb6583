"""Everything about a record that the link's length and power do not change, worked out once.

Years of reports hold only a few hundred distinct kinds of weather, and each is judged once.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fsocore.core.arrays import Floats, Numbers
from fsocore.core.notes import Note
from fsocore.jobs.machine import give_memory_back
from fsocore.link.radio import Radio, radio_db_km
from fsocore.link.state import IF_DUST, TOP_OF_RAIN_CLASS, PathLoss
from fsocore.physics.attenuation import MODEL_CHOICES, MODEL_LABELS, RAIN_LAWS, Models
from fsocore.physics.conditions import Cause, Conditions, Resolved
from fsocore.physics.visibility import ASOS, AT_SURFACE_UNDER_M, CONVENTIONS, HUMID_ABOVE_PCT, conventions_of, resolve
from fsocore.planning.availability.timeline import MONTH_DAYS, Quality, Timeline, assess, share
from fsocore.planning.judge import Judge, predictor
from fsocore.weather.checks import Defect, find_defects
from fsocore.weather.columns import vapour_g_m3
from fsocore.weather.record import HOUR_S, Record

_AMOUNTS = ("visibility_km", "rain_mm_h", "snow_mm_h", "dust_mg_m3", "causes")
_AS_REPORTED = ("is_upper_bound", "convention", "surface_km")
_MOST_EXACT, _RADIOS_KEPT = 50_000, 12
_PEAK_CELLS_KEPT, _MOST_CELLS = 100_000, 4_000_000

WAVELENGTHS_NM = (850.0, 1550.0)
_FLOOR_DOUBTED_UP_TO_KM = 1.0
_STATES_KEPT, _MOST_KEPT = 200_000, 64
_CONVENTIONS = {
    "2pct": "Visibility at 2% contrast",
    "mor": "Visibility as MOR (5%)",
    "icao": "Visibility of lamps (ICAO)",
}
_TOPIC_OF_MODEL = {model: choice.label for choice in MODEL_CHOICES for model in choice.options}


@dataclass(frozen=True, eq=False)
class States:
    """`rows` is the record's own weather, and `of_row` the state of each. `resolved` is what the link meets in them."""

    conditions: Conditions
    resolved: Resolved
    hours: Floats
    rows: Conditions
    of_row: NDArray[np.int32]
    _radios: dict[tuple[float, str], Floats] = field(default_factory=dict)
    _peaks: dict[float, Floats] = field(default_factory=dict)

    def met_as(self, resolved: Resolved) -> "States":
        return replace(self, resolved=resolved, _radios={}, _peaks={})

    @cached_property
    def wetness_pct(self) -> tuple[Floats, Floats]:
        """With all time lined up from the heaviest rain to none, where each state's rate starts, and its span."""
        _, of_state = np.unique(-self.resolved.rain_mm_h, return_inverse=True)
        spans_pct = 100 * np.bincount(of_state, self.hours) / self.hours.sum()
        return (np.cumsum(spans_pct) - spans_pct)[of_state], spans_pct[of_state]

    def in_peaks(self, time_pct: float) -> Floats:
        """The share of each state's time that rain peaks take, if they fill this much of all time.

        They are put in the wettest reports, in place of the rain there, so that no rain counts twice.
        """
        if (found := self._peaks.get(time_pct)) is None:
            starts_pct, spans_pct = self.wetness_pct
            found = np.minimum(np.maximum((time_pct - starts_pct) / spans_pct, 0), 1)
            # Every other reading of a link's weather asks for the same again.
            if len(self._peaks) * len(found) > _PEAK_CELLS_KEPT:
                self._peaks.clear()
            self._peaks[time_pct] = found
        return found

    def radio_db_km(self, radio: Radio) -> Floats:
        if (found := self._radios.get(band := (radio.radio_ghz, radio.radio_polarisation))) is None:
            found = radio_db_km(radio, self.resolved, *self._mean_air)
            if len(self._radios) >= _RADIOS_KEPT:
                self._radios.clear()
            self._radios[band] = found
        return found

    @cached_property
    def _mean_air(self) -> list[Floats]:
        measured = self.rows.temperature_c, vapour_g_m3(self.rows.temperature_c, self.rows.humidity_pct)
        return [
            share(*(np.bincount(self.of_row, own) for own in (np.nan_to_num(air), ~np.isnan(air)))) for air in measured
        ]


def record_states(record: Record, highest_m: float | None, is_whole: bool) -> States:
    conditions, of_row = distinct_weather(record.conditions, highest_m, is_whole)
    hours = np.bincount(of_row, record.durations_s) / HOUR_S
    return States(conditions, resolve(conditions, 1550.0), hours, record.conditions, of_row)


def distinct_weather(
    weather: Conditions, highest_m: float | None, is_whole: bool
) -> tuple[Conditions, NDArray[np.int32]]:
    """What tells rows apart for any beam up to this height, and which of those each row is.

    A stored model may have learned from any input, so it needs them `is_whole`. The physics and the shipped forest
    ask of the temperature only whether snow is wet, and of the humidity only whether haze could be dust.
    """
    seen = {"is_day": weather.is_day & (weather.convention >= ASOS), "ceiling_m": np.full(len(weather), np.nan)}
    if highest_m is not None:
        seen["ceiling_m"] = np.where(weather.ceiling_m <= highest_m, weather.ceiling_m, np.nan)
    if is_whole:
        return _distinct(vars(weather) | seen)
    has_snow = weather.has(Cause.SNOW) | (weather.snow_mm_h > 0)
    sides = {
        "temperature_c": np.select(
            [~has_snow, weather.temperature_c > 0, weather.temperature_c <= 0], [np.nan, 1.0, -5.0], np.nan
        ),
        "humidity_pct": np.select(
            [weather.humidity_pct > HUMID_ABOVE_PCT, weather.humidity_pct >= 0], [80.0, 40.0], np.nan
        ),
    }
    kept = {name: getattr(weather, name) for name in (*_AMOUNTS, *_AS_REPORTED)}
    return _distinct(kept | seen | sides | _coarser(weather.visibility_km))


def _coarser(visibility_km: Floats) -> dict[str, Floats]:
    """A sensor's every reading can differ. Then each is rounded down, by at most a thousandth."""
    if len(pd.unique(visibility_km[:: 1 + len(visibility_km) // (4 * _MOST_EXACT)])) <= _MOST_EXACT:
        return {}
    step_km = 10 ** (np.floor(np.log10(np.maximum(visibility_km, 1e-3))) - 3)
    return {"visibility_km": np.floor(visibility_km / step_km + 1e-6) * step_km}


def _distinct(columns: dict[str, np.ndarray]) -> tuple[Conditions, NDArray[np.int32]]:
    of_row, count = np.zeros(len(columns["visibility_km"]), np.int64), 1
    for values in columns.values():
        if values.any() and not np.isnan(values).all():
            codes, distinct = pd.factorize(values, use_na_sentinel=False)
            if count * len(distinct) > 1 << 62:
                of_row, count = pd.factorize(of_row)[0], len(of_row)
            of_row, count = of_row * len(distinct) + codes, count * len(distinct)
    of_row, distinct = pd.factorize(of_row)
    examples = np.empty(len(distinct), np.intp)
    examples[of_row] = np.arange(len(of_row))
    return Conditions.holding(**{name: values[examples] for name, values in columns.items()}), of_row.astype(np.int32)


class Exceedance:
    """`db_km` is each state's loss."""

    def __init__(self, states: States, db_km: Floats, rain_model: str) -> None:
        self.states, self.db_km, self.rain_model = states, db_km, rain_model
        self.hours, self._kept = float(states.hours.sum()), list[Floats]()

    def _in_order(self) -> list[Floats]:
        """The levels, and before each the hours at it or above. They are kept unless the states are very many."""
        if self._kept:
            return self._kept
        order = np.argsort(self.db_km)
        # Summed from the top, so that none is exactly 0.
        found = [self.db_km[order], np.append(np.cumsum(self.states.hours[order[::-1]])[::-1], 0.0)]
        self._kept = found if len(order) <= _MOST_EXACT else []
        return found

    def hours_above(self, level_db_km: Numbers) -> Floats:
        if len(self.db_km) > _MOST_EXACT and not np.ndim(level_db_km):
            return np.asarray(self.states.hours[self.db_km > level_db_km].sum())
        levels_db_km, hours_from = self._in_order()
        return np.asarray(hours_from[levels_db_km.searchsorted(level_db_km, "right")])

    def up_pct(self, down_hours: float) -> float:
        # Sums in another order differ in their last digits.
        return max(100 * (1 - down_hours / self.hours), 0.0) if down_hours < self.hours * (1 - 1e-12) else 0.0

    def availability_pct(self, level_db_km: Numbers) -> Floats:
        return 100 * (1 - self.hours_above(level_db_km) / self.hours)

    def level_for(self, target_pct: float) -> float:
        """The least attenuation that a link must bear to be up for this share of the time."""
        (levels_db_km, hours_from), allowed_h = self._in_order(), allowed_hours(self.hours, target_pct)
        return float(levels_db_km[max(int(np.count_nonzero(hours_from > allowed_h)) - 1, 0)])


def allowed_hours(hours: float, target_pct: float) -> float:
    # Exactly on target passes, whatever the rounding.
    return hours * (1 - target_pct / 100) * (1 + 1e-9)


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

    def weekly_and_yearly(self, shares: Floats) -> list[Floats]:
        """How many hours these shares of the states come to in each week, and in each year."""
        timeline = self.climate.timeline
        if tables := self.climate.hours_by_period(self.states):
            # Most states share the lowest value, so only the others need a pass.
            least = shares.min()
            above = np.flatnonzero(shares > least)
            observed = timeline.observed_weekly, timeline.observed_yearly
            return [
                least * hours + (shares[above] - least) @ table[above]
                for table, hours in zip(tables, observed, strict=True)
            ]
        row_h = shares.take(self.states.of_row) * timeline.row_hours
        return [np.add.reduceat(row_h, firsts) for firsts in (timeline.weeks, timeline.year_rows)]

    @cached_property
    def doubted_hours(self) -> Floats:
        """Each state's hours in which a defect of the record could hide fog."""
        doubted = [defect.rows for defect in self.climate.defects if defect.rows is not None]
        row_h = self.climate.timeline.row_hours * np.any(doubted, axis=0) if doubted else None
        return (
            np.zeros(len(self.states.hours)) if row_h is None else np.bincount(self.states.of_row, row_h).astype(float)
        )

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
        self._by_period: tuple[object, list[Floats]] = None, []

    def hours_by_period(self, states: States) -> list[Floats]:
        """Each state's hours in each week, and in each year. Empty if the states are too many for such tables."""
        of_row, tables = self._by_period
        if of_row is not states.of_row:
            timeline, count, tables = self.timeline, len(states.hours), []
            if len(timeline.weeks) * count <= _MOST_CELLS:
                for firsts in (timeline.weeks, timeline.year_rows):
                    period = np.repeat(np.arange(len(firsts)), np.diff(firsts, append=len(states.of_row)))
                    cells = np.bincount(period * count + states.of_row, timeline.row_hours, len(firsts) * count)
                    tables.append(cells.astype(float).reshape(-1, count).T.copy())
            self._by_period = states.of_row, tables
        return tables

    def losses(self, record: Record, assumed: Assumptions) -> SiteLosses:
        detail = assumed.highest_m, bool(assumed.model)
        if not (known := self._states.get(detail)):
            states = record_states(record, *detail)
            give_memory_back(len(record))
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

    @property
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
