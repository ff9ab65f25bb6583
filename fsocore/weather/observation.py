"""The weather at one moment: as a person states it, or from one real report."""

import math
import re
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from fsocore.core.arrays import Floats
from fsocore.core.errors import MetarError, ValueRangeError, quote
from fsocore.core.notes import Note
from fsocore.core.quantities import CEILING, REPORT_RULES, SEASON, WEATHER, WEATHER_RULES, check_names
from fsocore.physics.conditions import ANY_RAIN, CAUSE_OF_WORD, Cause, Conditions
from fsocore.physics.visibility import ASOS, CONVENTIONS
from fsocore.weather.codes import believe_fog_code, denies_own_fog, groups_of, text_causes
from fsocore.weather.conventions import airport_convention, sun_is_surely_up
from fsocore.weather.metar import Metar, parse_metar, unrounded_km

AMOUNT_OF_CAUSE = {"rain": "rain_mm_h", "snow": "snow_mm_h", "dust": "dust_mg_m3"}
# What a report says beside one input, and no longer holds once that input is changed.
CLEARED_BY_A_CHANGE: dict[str, tuple[str, Any]] = {
    "visibility_is_upper_bound": ("visibility_km", False),
    "surface_visibility_km": ("visibility_km", None),
    "present_weather": ("cause", ""),
}
_ALWAYS_STATED = (
    "visibility_km",
    "cause",
    "visibility_kind",
    "report_convention",
    "daytime",
    "visibility_is_upper_bound",
)

MAX_METAR_CHARS = 1000
EXAMPLE_METAR = "ORBI 151200Z 32025KT 2000 BLDU NSC 41/02 Q1002"
# The last cause to be filled takes whatever loss is left, so it is the one that follows the visibility.
_LAST_FILLED_FIRST = {"dust": Cause.DUST, "snow": Cause.SNOW, "rain": ANY_RAIN, "fog": Cause.FOG}


@dataclass(frozen=True)
class Weather:
    """The weather at one moment. It is frozen and checked, and `.changed(key=value)` gives a copy.

    None means that a value is not stated.

    Args:
        visibility_km: The visibility, in km. It already includes any rain, snow or dust.
        cause: `unknown`, `haze`, `fog`, `dust`, `rain` or `snow`.
        rain_mm_h, snow_mm_h: Rates in mm/h, snow as melted water. If not stated, they follow from the cause.
        dust_mg_m3: Mineral dust, in mg/m³.
        temperature_c, humidity_pct: The air's temperature in °C, and its relative humidity in %.
        wind_m_s, pressure_hpa, month, season: Wind in m/s, pressure in hPa, and the time of year. Only a stored model
            uses them.
        visibility_kind: The visibility convention: `auto`, `2pct`, `mor`, `asos` or `icao`.
        visibility_is_upper_bound: True for a report such as "under 1/4 mile".
        ceiling_m: The cloud ceiling, in m above the station.
        daytime: Whether the sun is up, which matters for a range of lamps.
        report_convention: The convention that a `visibility_kind` of `auto` comes to.
        surface_visibility_km: The visibility at the surface in km, where a report also has a tower's.
        present_weather: METAR groups, where they say more than the cause.

    References:
        docs/inputs.md has the allowed ranges.
    """

    visibility_km: float
    cause: str = "unknown"
    rain_mm_h: float | None = None
    snow_mm_h: float | None = None
    dust_mg_m3: float | None = None
    temperature_c: float | None = None
    humidity_pct: float | None = None
    wind_m_s: float | None = None
    pressure_hpa: float | None = None
    month: int | None = None
    season: str | None = None
    visibility_kind: str = "auto"
    visibility_is_upper_bound: bool = False
    ceiling_m: float | None = None
    daytime: bool = False
    report_convention: str = "2pct"
    surface_visibility_km: float | None = None
    present_weather: str = ""

    def __post_init__(self) -> None:
        for rule in (*WEATHER_RULES, *REPORT_RULES):
            value = getattr(self, rule.name)
            if value is not None or rule.name in _ALWAYS_STATED:
                object.__setattr__(self, rule.name, rule.check(value))
        if self.present_weather:
            if (causes := text_causes(str(self.present_weather))) is None:
                raise ValueRangeError(
                    f"present_weather is {quote(self.present_weather)}. Allowed: groups such as -RA BR."
                )
            object.__setattr__(self, "present_weather", groups_of(causes))

    def changed(self, /, **values: Any) -> Self:
        """A copy with these values."""
        check_names(values, vars(self), "weather input")
        cleared = {name: blank for name, (beside, blank) in CLEARED_BY_A_CHANGE.items() if beside in values}
        return replace(self, **cleared | values)

    @property
    def convention(self) -> str:
        return self.report_convention if self.visibility_kind == "auto" else self.visibility_kind

    def conditions(self, **swept: Floats) -> Conditions:
        """This weather as one row, or as many where `swept` puts an array in place of a number."""
        columns = {name: getattr(self, name) for name in (*WEATHER, "ceiling_m")} | {
            "season": SEASON.options.index(self.season) if self.season else None,
            "convention": CONVENTIONS.index(self.report_convention),
            "is_day": self.daytime,
        }
        if "visibility_km" not in swept:
            columns |= {"is_upper_bound": self.visibility_is_upper_bound, "surface_km": self.surface_visibility_km}
        return Conditions.of(text_causes(self.present_weather) or CAUSE_OF_WORD[self.cause], **columns | swept)

    def summary(self) -> str:
        bound = "under " if self.visibility_is_upper_bound else ""
        lamps = " (lamps, by day)" if self.daytime else " (lamps, at night)"
        kind = {"2pct": "", "mor": " (MOR)"}.get(self.convention, lamps)
        cause = "of unknown cause" if self.cause == "unknown" else f"in {self.cause}"
        amounts = [
            f"{' of' if word == self.cause else f', {word}'} {WEATHER[name].show(value)}"
            for word, name in sorted(AMOUNT_OF_CAUSE.items(), key=lambda item: item[0] != self.cause)
            if (value := getattr(self, name))
        ]
        return f"visibility {bound}{WEATHER['visibility_km'].show(self.visibility_km)}{kind} {cause}" + "".join(amounts)


SCENARIOS = {
    "Clear": Weather(23),
    "Haze": Weather(4),
    "Dense fog": Weather(0.05, "fog"),
    "Downpour": Weather(1, "rain"),
    "Haboob": Weather(0.1, "dust"),
    "Snow": Weather(0.8, "snow", temperature_c=-3),
}


def weather_from_metar(text: str, month: int | None = None) -> Weather:
    """The weather of one airport report.

    Args:
        text: A METAR.
        month: From 1 to 12, which a METAR does not name. Without it, a report counts as made by day only if the sun
            is up at that hour all year.

    Returns:
        A `Weather`.

    References:
        WMO-No. 306, code form FM 15.
    """
    if len(text) > MAX_METAR_CHARS or len(re.findall(r"\b\d{6}Z\b", text.upper().split("RMK")[0])) > 1:
        raise MetarError(f"Give one METAR of at most {MAX_METAR_CHARS} characters, not several.")
    report = parse_metar(text)
    if report.problem:
        raise MetarError(
            f"No visibility in {quote(text, 80)}: {Note(report.problem)}. "
            f"Give the visibility itself, or a report such as {EXAMPLE_METAR}"
        )
    month = None if month is None else int(WEATHER["month"].check(month))
    row = _row_of(report, convention=airport_convention(report.station), is_day=_is_day(report, month), month=month)
    believe_fog_code(row, denies_own_fog(row))
    return weather_from_row(row)


def _row_of(report: Metar, **columns: Any) -> Conditions:
    columns |= {name: getattr(report, name) for name in (*WEATHER, "ceiling_m", "surface_km") if name in Metar._fields}
    columns["is_upper_bound"] = report.is_upper_bound
    if report.is_generated and not report.is_upper_bound:
        found = unrounded_km(np.array([report.visibility_km]), np.array([np.nan]))
        columns["visibility_km"], columns["is_upper_bound"] = found
    return Conditions.of(report.causes, **columns)


def _is_day(report: Metar, month: int | None) -> bool:
    from fsocore.weather.airports import find_airport  # It loads Arrow, which the first numbers do without.

    airport, moment = find_airport(report.station), (np.array([report.minute_of_month]), np.array([month], float))
    return bool(airport and sun_is_surely_up(*moment, airport.place)[0])


def metar_notes(text: str) -> list[Note]:
    report = parse_metar(text)
    if denies_own_fog(_row_of(report))[0]:
        return [Note("fog_code_believed")]
    lowest_km = report.lowest_visibility_km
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
