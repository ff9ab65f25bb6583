"""What one group of a METAR is, and the numbers in it."""

import math
import re
from enum import IntEnum, auto
from functools import lru_cache

from fsocore.physics.visibility import KM_PER_MILE
from fsocore.weather.present_weather import group_causes
from fsocore.weather.units import HPA_PER_INHG, M_PER_FOOT, M_S_PER_KNOT


class Group(IntEnum):
    OTHER = auto()
    CORRECTION = auto()
    AUTOMATIC = auto()
    TIME = auto()  # minutes since the month began
    WIND = auto()  # m/s, and degrees
    WHOLE_MILES = auto()
    MILES = auto()  # km, and whether that is only an upper bound
    METRES = auto()  # the same
    NO_VISIBILITY = auto()  # an index into PROBLEMS
    WEATHER = auto()  # `Cause` bits
    RUNWAY_RANGE = auto()  # km
    SKY = auto()  # the ceiling that it makes, m
    TEMPERATURES = auto()  # air and dew point, °C
    PRESSURE = auto()  # hPa
    FORECAST_OR_REMARK = auto()  # whether it starts a trend
    END = auto()


# Codes of notes.
PROBLEMS = ("", "metar_is_nil", "metar_marks_missing", "metar_bad_fraction", "metar_lacks_group", "not_a_metar")
# A layer whose height is not given. It sorts after every real ceiling, and before a sky with none.
UNKNOWN_CEILING_M = 1e9
_NIL, _MISSING, _BAD_FRACTION, NO_GROUP, NOT_A_METAR = range(1, 6)

_FORECAST_OR_REMARK = re.compile(r"RMKS?|TEMPO?|BECMG|BCMG|NOSIG|INTER|TAF|PROB\d\d|(FM|TL|AT)\d{4,6}|\d{4}/\d{4}")
_WIND_FORM = re.compile(r"(?:\d{3}|VRB|///)P?(\d{2,3}|//)(?:GP?\d{2,3})?(KTS?|MPS|KMH)")
_M_S_PER_WIND_UNIT = {"KT": M_S_PER_KNOT, "KTS": M_S_PER_KNOT, "MPS": 1.0, "KMH": 1 / 3.6}
_METRES_FORM = re.compile(r"([MP]?)(\d{4})(?:NDV|M|[NS][EW]?|[EW])?|(\d{1,2})KM")
_MILES_FORM = re.compile(r"([MP]?)(\d{1,3})(?:/(\d{1,2}))?SM")
_SKY_FORM = re.compile(r"(BKN|OVC|VV)([\d/]{3}).*|(?:FEW|SCT)[\d/]{3}.*|NSC|NCD|SKC|CLR")
_RUNWAY_FORM = re.compile(r"R\d\d[LCR]?/[MP]?(\d{4})(?:V[MP]?\d{4})?(FT)?/?[UDN]?")
_TEMPERATURES_FORM = re.compile(r"(M?\d\d)/(M?\d\d)?/*")
_PRESSURE_FORM = re.compile(r"([QA])(\d{4})")
_TIME_FORM = re.compile(r"(\d\d)(\d\d)(\d\d)Z")
_CORRECTION_FORM = re.compile(r"COR|CC[A-Z]")
# What a reported zero is less than.
_LEAST_METRIC_KM, _LEAST_MILES_KM = 0.05, KM_PER_MILE / 16
_FIXED = {
    "=": (Group.END, 0, 0),
    "NIL": (Group.NO_VISIBILITY, _NIL, 0),
    **dict.fromkeys(["////", "////SM", "////NDV"], (Group.NO_VISIBILITY, _MISSING, 0)),
    "AUTO": (Group.AUTOMATIC, 0, 0),
    "CAVOK": (Group.METRES, 10, 0),
    "1": (Group.WHOLE_MILES, 1, 0),
    "2": (Group.WHOLE_MILES, 2, 0),
}


@lru_cache(maxsize=1 << 17)
def classify(token: str) -> tuple[Group, float, float]:
    if token in _FIXED:
        return _FIXED[token]
    if match := _TIME_FORM.fullmatch(token):
        return Group.TIME, (int(match[1]) - 1) * 1440 + int(match[2]) * 60 + int(match[3]), 0
    if _FORECAST_OR_REMARK.fullmatch(token):
        return Group.FORECAST_OR_REMARK, token in ("TEMPO", "BECMG"), 0
    if match := _WIND_FORM.fullmatch(token):
        speed_m_s = math.nan if match[1] == "//" else int(match[1]) * _M_S_PER_WIND_UNIT[match[2]]
        return Group.WIND, speed_m_s, int(token[:3]) if token[:3].isdigit() and speed_m_s else math.nan
    if match := _METRES_FORM.fullmatch(token):
        km = float(match[3]) if match[3] else 10.0 if match[2] == "9999" else int(match[2]) / 1000
        return Group.METRES, km or _LEAST_METRIC_KM, not km or match[1] == "M"
    if match := _MILES_FORM.fullmatch(token):
        return _miles(match)
    if match := _SKY_FORM.fullmatch(token):
        if not match[1]:
            return Group.SKY, math.inf, 0
        return Group.SKY, round(100 * M_PER_FOOT * int(match[2]), 2) if match[2].isdigit() else UNKNOWN_CEILING_M, 0
    if match := _RUNWAY_FORM.fullmatch(token):
        return Group.RUNWAY_RANGE, int(match[1]) * (M_PER_FOOT if match[2] else 1) / 1000, 0
    if match := _TEMPERATURES_FORM.fullmatch(token):
        air_c, dew_c = (float(part.replace("M", "-")) + 0.0 if part else math.nan for part in match.groups())
        return Group.TEMPERATURES, air_c, dew_c
    if match := _PRESSURE_FORM.fullmatch(token):
        return Group.PRESSURE, int(match[2]) * (1 if match[1] == "Q" else HPA_PER_INHG / 100), 0
    if (causes := group_causes(token)) is not None:
        return Group.WEATHER, causes, 0
    return Group.CORRECTION if _CORRECTION_FORM.fullmatch(token) else Group.OTHER, 0, 0


def remarked_km(miles: str) -> float:
    """A visibility as remarks write it, such as 1 1/2. An upper bound gives 0, and anything else NaN."""
    group, km, is_bound = classify(miles.replace(" ", "") + "SM")
    return math.nan if group != Group.MILES else 0.0 if is_bound else km


def _miles(match: re.Match[str]) -> tuple[Group, float, float]:
    sign, miles, denominator = match[1], float(match[2]), match[3]
    if denominator is not None:
        # A proper fraction, or one that lost the space after its whole miles, as in 11/2SM.
        whole, numerator = (0.0, miles) if miles < int(denominator) else divmod(miles, 10)
        if not 0 < numerator < int(denominator):
            return Group.NO_VISIBILITY, _BAD_FRACTION, 0
        miles = whole + numerator / int(denominator)
    return Group.MILES, miles * KM_PER_MILE or _LEAST_MILES_KM, not miles or sign == "M"
