"""The observed part of a METAR: visibility, its causes, temperature, humidity, wind and pressure."""

import math
import re
from functools import lru_cache
from typing import Any, NamedTuple

from fsocore.weather.present_weather import group_causes, join_signs
from fsocore.weather.units import HPA_PER_INHG, KM_PER_MILE, M_S_PER_KNOT


class Metar(NamedTuple):
    """NaN where the report is silent.

    `problem` says why there is no visibility. `denies_visibility` is set when the report itself shows
    that none was observed, as against text that is cut short or garbled.
    """

    visibility_km: float
    is_upper_bound: bool
    causes: int
    temperature_c: float
    humidity_pct: float
    wind_m_s: float
    pressure_hpa: float
    lowest_visibility_km: float
    problem: str
    denies_visibility: bool


# Kinds of group. Plain constants: an Enum's lookups would double the time of the loop below.
_OTHER, _TIME, _WIND, _WHOLE_MILES, _MILES, _METRES, _NO_VISIBILITY = range(7)
_WEATHER, _SKY, _TEMPERATURE, _PRESSURE, _END = range(7, 12)

_FORECAST_OR_REMARK = re.compile(r"RMKS?|TEMPO?|BECMG|BCMG|NOSIG|INTER|TAF|PROB\d\d|(FM|TL|AT)\d{4,6}|\d{4}/\d{4}")
_WIND_FORM = re.compile(r"(?:\d{3}|VRB|///)P?(\d{2,3}|//)(?:GP?\d{2,3})?(KTS?|MPS|KMH)")
_M_S_PER_WIND_UNIT = {"KT": M_S_PER_KNOT, "KTS": M_S_PER_KNOT, "MPS": 1.0, "KMH": 1 / 3.6}
_METRES_FORM = re.compile(r"([MP]?)(\d{4})(?:NDV|M|[NS][EW]?|[EW])?|(\d{1,2})KM")
_MILES_FORM = re.compile(r"([MP]?)(\d{1,3})(?:/(\d{1,2}))?SM")
_SKY_FORM = re.compile(r"(FEW|SCT|BKN|OVC|VV)[\d/]{3}.*|NSC|NCD|SKC|CLR")
_TEMPERATURES_FORM = re.compile(r"(M?\d\d)/(M?\d\d)?/*")
_PRESSURE_FORM = re.compile(r"([QA])(\d{4})")
_TIME_FORM = re.compile(r"\d{6}Z")
# What a reported zero is less than.
_LEAST_METRIC_KM, _LEAST_MILES_KM = 0.05, KM_PER_MILE / 16


def parse_metar(text: str) -> Metar:
    """Read one report. Forecast trends and remarks are never taken for observations."""
    visibility = lowest = temperature = humidity = wind = pressure = math.nan
    is_bound = has_begun = past_visibility = False
    causes = whole_miles = 0
    denial = ""
    for token in join_signs(text.upper().partition("=")[0]).split():
        group, value = _classify(token)
        if group == _END:
            past_visibility = has_begun
            break
        if group == _WEATHER:
            # Some station codes, such as SASA, spell weather too.
            causes |= value if has_begun else 0
        elif group == _TIME:
            if past_visibility:
                break
            has_begun = True
        elif group == _WIND:
            wind, has_begun = value, True
        elif group == _SKY:
            past_visibility = True
        elif group == _TEMPERATURE:
            (temperature, humidity), past_visibility = value, True
        elif group == _PRESSURE:
            pressure, past_visibility = value, True
        elif has_begun and not past_visibility and not denial:
            if group == _NO_VISIBILITY and math.isnan(visibility):
                denial = value
            elif group == _MILES and math.isnan(visibility):
                visibility, is_bound = value[0] + whole_miles * KM_PER_MILE, value[1]
            elif group == _METRES and math.isnan(visibility):
                visibility, is_bound = value
            elif group == _METRES and value[0] < visibility:
                lowest = value[0]
        whole_miles = value if group == _WHOLE_MILES else 0

    problem = ""
    if math.isnan(visibility):
        problem = denial or ("the METAR has no visibility group" if has_begun else "the text is not a METAR")
    denies = bool(problem and (denial or (has_begun and past_visibility)))
    return Metar(visibility, is_bound, causes, temperature, humidity, wind, pressure, lowest, problem, denies)


@lru_cache(maxsize=1 << 17)
def _classify(token: str) -> tuple[int, Any]:
    """Archives repeat the same few thousand groups, so each is matched once."""
    if _TIME_FORM.fullmatch(token):
        return _TIME, None
    if _FORECAST_OR_REMARK.fullmatch(token):
        return _END, None
    if match := _WIND_FORM.fullmatch(token):
        return _WIND, math.nan if match[1] == "//" else int(match[1]) * _M_S_PER_WIND_UNIT[match[2]]
    if token == "NIL":
        return _NO_VISIBILITY, "the METAR is NIL"
    if token in ("////", "////SM", "////NDV"):
        return _NO_VISIBILITY, "the METAR marks visibility as missing"
    if token == "CAVOK":
        return _METRES, (10.0, False)
    if match := _METRES_FORM.fullmatch(token):
        km = float(match[3]) if match[3] else 10.0 if match[2] == "9999" else int(match[2]) / 1000
        return _METRES, (km or _LEAST_METRIC_KM, not km or match[1] == "M")
    if match := _MILES_FORM.fullmatch(token):
        return _miles(match)
    if token in ("1", "2"):
        return _WHOLE_MILES, int(token)
    if _SKY_FORM.fullmatch(token):
        return _SKY, None
    if match := _TEMPERATURES_FORM.fullmatch(token):
        air_c, dew_c = (float(part.replace("M", "-")) + 0.0 if part else math.nan for part in match.groups())
        return _TEMPERATURE, (air_c, _humidity_pct(air_c, dew_c))
    if match := _PRESSURE_FORM.fullmatch(token):
        return _PRESSURE, int(match[2]) * (1 if match[1] == "Q" else HPA_PER_INHG / 100)
    if (causes := group_causes(token)) is not None:
        return _WEATHER, causes
    return _OTHER, None


def _miles(match: re.Match[str]) -> tuple[int, Any]:
    sign, miles, denominator = match[1], float(match[2]), match[3]
    if denominator is not None:
        # A proper fraction, or one that lost the space after its whole miles, as in 11/2SM.
        whole, numerator = (0.0, miles) if miles < int(denominator) else divmod(miles, 10)
        if not 0 < numerator < int(denominator):
            return _NO_VISIBILITY, "the METAR's visibility is not a valid fraction"
        miles = whole + numerator / int(denominator)
    return _MILES, (miles * KM_PER_MILE or _LEAST_MILES_KM, not miles or sign == "M")


def _humidity_pct(air_c: float, dew_c: float) -> float:
    """Magnus formula, with Alduchov and Eskridge's constants."""
    humidity = 100 * math.exp(17.625 * (dew_c / (243.04 + dew_c) - air_c / (243.04 + air_c)))
    return 100.0 if humidity > 100 else humidity
