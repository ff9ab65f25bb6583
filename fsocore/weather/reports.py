"""One real report, pasted or from a record, as the `Weather` that the planner takes."""

import math
import re

import numpy as np

from fsocore.core.notes import Note
from fsocore.errors import MetarError, quote
from fsocore.physics.conditions import ANY_RAIN, Cause, Conditions
from fsocore.physics.visibility import ASOS, CONVENTIONS
from fsocore.quantities import CEILING, WEATHER
from fsocore.weather.conventions import airport_convention, sun_is_surely_up
from fsocore.weather.generated import unrounded_km
from fsocore.weather.metar import Metar, parse_metar
from fsocore.weather.observation import Weather
from fsocore.weather.present_weather import groups_of

MAX_METAR_CHARS = 1000
EXAMPLE_METAR = "ORBI 151200Z 32025KT 2000 BLDU NSC 41/02 Q1002"
# The last cause to be filled takes whatever loss is left, so it is the one that follows the visibility.
_LAST_FILLED_FIRST = {"dust": Cause.DUST, "snow": Cause.SNOW, "rain": ANY_RAIN, "fog": Cause.FOG}


def weather_from_metar(text: str, month: int | None = None) -> Weather:
    """A METAR names no month. Without one, it counts as made by day only if the sun is up at that hour all year."""
    if len(text) > MAX_METAR_CHARS or len(re.findall(r"\b\d{6}Z\b", text.upper().split("RMK")[0])) > 1:
        raise MetarError(f"Give one METAR of at most {MAX_METAR_CHARS} characters, not several.")
    report = parse_metar(text)
    if report.problem:
        raise MetarError(
            f"No visibility in {quote(text, 80)}: {Note(report.problem)}. "
            f"Give the visibility itself, or a report such as {EXAMPLE_METAR}"
        )
    columns = {name: getattr(report, name) for name in (*WEATHER, "ceiling_m", "surface_km") if name in Metar._fields}
    columns["is_upper_bound"] = report.is_upper_bound
    if report.is_generated and not report.is_upper_bound:
        found = unrounded_km(np.array([report.visibility_km]), np.array([np.nan]))
        columns["visibility_km"], columns["is_upper_bound"] = found
    month = None if month is None else int(WEATHER["month"].check(month))
    convention, is_day = airport_convention(report.station), _is_day(report, month)
    return weather_from_row(Conditions.of(report.causes, convention=convention, is_day=is_day, month=month, **columns))


def _is_day(report: Metar, month: int | None) -> bool:
    from fsocore.weather.airports import find_airport  # It loads Arrow, which the first numbers do without.

    airport, moment = find_airport(report.station), (np.array([report.minute_of_month]), np.array([month], float))
    return bool(airport and sun_is_surely_up(*moment, airport.place)[0])


def metar_notes(text: str) -> list[Note]:
    lowest_km = parse_metar(text).lowest_visibility_km
    return [] if math.isnan(lowest_km) else [Note("lowest_visibility", km=lowest_km)]


def weather_from_row(row: Conditions) -> Weather:
    values = {name: float(getattr(row, name)[0]) for name in WEATHER}
    values |= {"surface_visibility_km": float(row.surface_km[0])}
    values |= {"ceiling_m": float(row.ceiling_m[0])} if row.ceiling_m[0] <= CEILING.high else {}
    stated = {name: round(value, 6) for name, value in values.items() if not math.isnan(value)}
    return Weather(stated["visibility_km"]).changed(
        cause=next((word for word, flag in _LAST_FILLED_FIRST.items() if row.has(flag)[0]), "unknown"),
        present_weather=groups_of(int(row.causes[0])),
        report_convention=CONVENTIONS[row.convention[0]],
        daytime=bool(row.is_day[0] and row.convention[0] >= ASOS),
        visibility_is_upper_bound=bool(row.is_upper_bound[0]),
        **stated,
    )
