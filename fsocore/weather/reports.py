"""One real report, pasted or from a record, as the `Weather` that the planner takes."""

import math
import re

from fsocore.errors import MetarError, quote
from fsocore.physics.causes import resolve
from fsocore.physics.conditions import ANY_RAIN, Cause, Conditions
from fsocore.quantities import WEATHER
from fsocore.weather.metar import parse_metar
from fsocore.weather.observation import AMOUNT_OF_CAUSE, Weather

MAX_METAR_CHARS = 1000
EXAMPLE_METAR = "ORBI 151200Z 32025KT 2000 BLDU NSC 41/02 Q1002"
# The last cause to be filled takes whatever loss is left, so it is the one that follows the visibility.
_LAST_FILLED_FIRST = {"dust": Cause.DUST, "snow": Cause.SNOW, "rain": ANY_RAIN, "fog": Cause.FOG}


def weather_from_metar(text: str, wavelength_nm: float = 1550.0, visibility_kind: str = "2pct") -> Weather:
    """The weather in one METAR. The wavelength only sets the snow rate in mixed weather."""
    if len(text) > MAX_METAR_CHARS or len(re.findall(r"\b\d{6}Z\b", text.upper().split("RMK")[0])) > 1:
        raise MetarError(f"Give one METAR of at most {MAX_METAR_CHARS} characters, not several.")
    report = parse_metar(text)
    if report.problem:
        raise MetarError(
            f"No visibility in {quote(text, 80)}: {report.problem}. "
            f"Give the visibility itself, or a report such as {EXAMPLE_METAR}"
        )
    numbers = {name: value for name, value in report._asdict().items() if name in WEATHER}
    row = Conditions.of(report.causes, **numbers)
    return weather_from_row(row, report.is_upper_bound, wavelength_nm, visibility_kind)


def metar_caveats(text: str) -> list[str]:
    lowest_km = parse_metar(text).lowest_visibility_km
    if math.isnan(lowest_km):
        return []
    return [
        f"The prevailing visibility is used. In one direction the METAR gives only {lowest_km:g} km: "
        "plan with that if the link lies that way."
    ]


def weather_from_row(
    row: Conditions, is_upper_bound: bool, wavelength_nm: float, visibility_kind: str = "2pct"
) -> Weather:
    """`Weather` has one cause, so rain of a reported intensity and any second cause become stated amounts."""
    present = [word for word, flag in _LAST_FILLED_FIRST.items() if row.has(flag)[0]]
    values = {name: float(getattr(row, name)[0]) for name in WEATHER}
    resolved = resolve(row, wavelength_nm, visibility_kind)
    for word, name in AMOUNT_OF_CAUSE.items():
        if word in present[1:] or (word == "rain" and word in present):
            values[name] = float(getattr(resolved, name)[0])
    stated = {name: round(value, 6) for name, value in values.items() if not math.isnan(value)}
    return Weather(stated["visibility_km"]).changed(
        cause=present[0] if present else "unknown",
        visibility_kind=visibility_kind,
        visibility_is_upper_bound=is_upper_bound,
        **stated,
    )
