"""A record's distinct kinds of weather. Years of reports hold only a few hundred, so each is worked out once."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fsocore.availability.radio_loss import radio_db_km
from fsocore.availability.timeline import share
from fsocore.link.radio import Radio
from fsocore.physics.arrays import Floats
from fsocore.physics.causes import HUMID_ABOVE_PCT, resolve
from fsocore.physics.conditions import Cause, Conditions, Resolved
from fsocore.physics.visibility import ASOS
from fsocore.weather.record import HOUR_S, Record
from fsocore.weather.units import vapour_g_m3

_AMOUNTS = ("visibility_km", "rain_mm_h", "snow_mm_h", "dust_mg_m3", "causes")
_AS_REPORTED = ("is_upper_bound", "convention", "surface_km")
_MOST_EXACT, _RADIOS_KEPT = 50_000, 8


@dataclass(frozen=True, eq=False)
class States:
    """`rows` is the record's own weather, and `of_row` the state of each. `resolved` is what the link meets in them."""

    conditions: Conditions
    resolved: Resolved
    hours: Floats
    rows: Conditions
    of_row: NDArray[np.int32]
    _radios: dict[tuple[float, str], Floats] = field(default_factory=dict)

    def met_as(self, resolved: Resolved) -> "States":
        return replace(self, resolved=resolved, _radios={})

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
        starts_pct, spans_pct = self.wetness_pct
        return np.minimum(np.maximum((time_pct - starts_pct) / spans_pct, 0), 1)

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
    return Conditions.of(**{name: values[examples] for name, values in columns.items()}), of_row.astype(np.int32)
