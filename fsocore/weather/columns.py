"""The names and units of weather columns, how each converts to ours, and what their values show of the unit."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from fsocore.core.arrays import Flags, Floats
from fsocore.core.errors import QuestionError, quote
from fsocore.core.notes import Note
from fsocore.core.quantities import VISIBILITY_UNIT, WEATHER, squash
from fsocore.physics.visibility import KM_PER_MILE

M_PER_FOOT = 0.3048
M_S_PER_KNOT = 1852 / 3600
HPA_PER_INHG = 33.8639
# Alduchov and Eskridge's constants for the Magnus formula.
_MAGNUS_HPA, _MAGNUS_SLOPE, _MAGNUS_C = 6.1094, 17.625, 243.04

# Precipitation as a total over some time, which stands for its mean rate.
TOTAL = "total_mm_h"
WMO_4377 = "wmo4377"

_NAMES = {
    "visibility_km": "visibility horizontalvisibility vis visib",
    "rain_mm_h": "rain rainrate rainfall rainfallrate rainintensity",
    "snow_mm_h": "snow snowrate snowfall snowfallrate",
    "precipitation_mm_h": "precipitation precip precipitationrate preciprate precipitationintensity",
    "dust_mg_m3": "dust dustconcentration",
    "temperature_c": "temperature temp airtemperature airtemp airt temperature2m",
    "humidity_pct": "humidity relativehumidity relhum rh relativehumidity2m",
    "wind_m_s": "wind windspeed windspd windspeed10m",
    "pressure_hpa": "pressure airpressure pressuremsl sealevelpressure",
    "ceiling_m": "ceiling ceilingheight cloudceiling cloudbase cloudbaseheight",
    "time": "time timestamp datetime date valid",
    "month": "month",
    "season": "season",
    "cause": "cause wxcodes presentwx presentweather weather condition conditions",
    "wmo_ww": "ww wmocode weathercode weathercodewmocode wmo4677",
    "wmo_wawa": "wawa wmo4680",
    "metar": "metar rawmetar",
}
_QUANTITY_OF_NAME = {name: quantity for quantity, names in _NAMES.items() for name in names.split()}
_LONGEST_FIRST = sorted(_QUANTITY_OF_NAME, key=len, reverse=True)
# Iowa Environmental Mesonet. Its p01i is a running total, not a rate, so it is left alone.
_IEM = {"vsby": "visibilitymi", "tmpf": "tempf", "tmpc": "tempc", "relh": "rhpct"}
_IEM |= {"sknt": "windkt", "sped": "windmph", "alti": "pressureinhg"}
_FILLER = re.compile(r"(?<![a-z])(avg|average|mean|intensity|conc|hourly)(?![a-z])", re.IGNORECASE)
_OTHER_WORDS = re.compile(r"^(mor|meteorological optical range|visibilit[éeà]|visibilidade?|sichtweite)(?![a-z])", re.I)
_TIME_ZONES = ("", "utc", "gmt", "z", "local", "lst", "iso8601")

UNIT_NAMES = {"km": "kilometres", "m": "metres", "mi": "miles", "ft": "feet", "nmi": "nautical miles"}
UNIT_NAMES |= {"yd": "yards", "dam": "decametres", "hm": "hectometres", WMO_4377: "WMO code table 4377"}
# Any site has clear days, and any instrument a ceiling, somewhere between these.
_CLEAR_DAY_KM = (8.0, WEATHER["visibility_km"].high)
_MISSING_IN_KM = (777.7, 999, 999.9, 9999, 9999.9)
_STRAY_SHARE = 0.05


# For each code from 0 to 99, the least visibility of its class. Codes 0 and 90 say only that it is under this.
_CODED_KM = np.r_[0.1, np.arange(1, 51) / 10, [-1] * 5, 6:31, 35:71:5, 70, 0.05, 0.05, 0.2, 0.5, 1, 2, 4, 10, 20, 50]
CODED_BOUNDS = (0, 90)


class Conversion(NamedTuple):
    """A total that is `per_step` must still be divided by the hours from one row to the next."""

    scale: float = 1.0
    zero: float = 0.0
    is_code: bool = False
    per_step: bool = False

    def to_ours(self, values: Floats) -> Floats:
        if self.is_code:
            is_known = np.isin(values, np.arange(len(_CODED_KM)))
            return np.where(is_known, _CODED_KM[np.where(is_known, values, 0).astype(int)], values * 0 - 1)
        # Rounded, so that 32 °F is exactly freezing and 300 m equals 0.3 km.
        ours = values - self.zero
        ours *= self.scale
        return ours.round(9, out=ours)

    def from_ours(self, value: float) -> float:
        return min(value, len(_CODED_KM) - 1) if self.is_code else value / self.scale + self.zero


def _log_saturation(temperature_c: Floats) -> Floats:
    """Of the saturation vapour pressure, over its value at 0 °C."""
    return _MAGNUS_SLOPE * temperature_c / (_MAGNUS_C + temperature_c)


def humidity_pct(air_c: Floats, dew_point_c: Floats) -> Floats:
    return np.asarray(100 * np.exp(np.minimum(_log_saturation(dew_point_c) - _log_saturation(air_c), 0)))


def dew_point_c(air_c: Floats, humidity_pct: Floats) -> Floats:
    log_vapour = np.log(np.maximum(humidity_pct, 1) / 100) + _log_saturation(air_c)
    return np.asarray(_MAGNUS_C * log_vapour / (_MAGNUS_SLOPE - log_vapour))


def vapour_g_m3(air_c: Floats, humidity_pct: Floats) -> Floats:
    return np.asarray(2.167 * humidity_pct * _MAGNUS_HPA * np.exp(_log_saturation(air_c)) / (air_c + 273.15))


def _spellings(*units: tuple[str, Conversion]) -> dict[str, Conversion]:
    return {spelling: conversion for spellings, conversion in units for spelling in spellings.split()}


_RATE = _spellings(
    ("mmh mmph mmhr mmhour mmperh mmperhr mmperhour mmh1", Conversion()),
    ("inh inhr inhour inchh inchhr inchesperhour", Conversion(25.4)),
    ("mmmin", Conversion(60)),
)


# Keyed by spellings as `squash` leaves them: lower case, letters and digits only.
UNITS = {
    "visibility_km": _spellings(
        ("km kilometre kilometres kilometer kilometers", Conversion()),
        ("m metre metres meter meters", Conversion(1e-3)),
        ("mi sm mile miles statutemiles", Conversion(KM_PER_MILE)),
        ("ft feet", Conversion(0.0003048)),
        ("nmi nauticalmiles", Conversion(1.852)),
        ("yd yards", Conversion(0.0009144)),
        ("dam", Conversion(0.01)),
        ("hm", Conversion(0.1)),
        (WMO_4377, Conversion(is_code=True)),
    ),
    "ceiling_m": _spellings(("m metres meters", Conversion()), ("ft feet", Conversion(M_PER_FOOT))),
    "rain_mm_h": _RATE,
    "snow_mm_h": _RATE,
    "precipitation_mm_h": _RATE,
    TOTAL: _spellings(
        ("hourmm", Conversion()),
        ("hourin", Conversion(25.4)),
        ("hourtenths", Conversion(0.1)),
        ("stepmm", Conversion(per_step=True)),
        ("stepin", Conversion(25.4, per_step=True)),
    ),
    "dust_mg_m3": _spellings(("mgm3", Conversion()), ("ugm3 μgm3", Conversion(1e-3))),
    "temperature_c": _spellings(
        ("c oc degc celsius degreesc", Conversion()),
        ("f of degf fahrenheit degreesf", Conversion(5 / 9, 32)),
        ("k kelvin", Conversion(1, 273.15)),
        ("tenthsc", Conversion(0.1)),
    ),
    "humidity_pct": _spellings(("pct percent", Conversion())),
    "wind_m_s": _spellings(
        ("ms mps ms1 meterssecond", Conversion()),
        ("kmh kph kmhr", Conversion(1 / 3.6)),
        ("kt kts kn knots", Conversion(M_S_PER_KNOT)),
        ("mph mileshour", Conversion(KM_PER_MILE / 3.6)),
        ("tenthsms", Conversion(0.1)),
    ),
    "pressure_hpa": _spellings(
        ("hpa mb mbar", Conversion()),
        ("kpa", Conversion(10)),
        ("pa", Conversion(0.01)),
        ("inhg", Conversion(HPA_PER_INHG)),
        ("mmhg", Conversion(HPA_PER_INHG / 25.4)),
        ("tenthshpa", Conversion(0.1)),
    ),
}


@dataclass(frozen=True)
class Column:
    """`conversion` is None for text, and for a number whose unit is not known.

    A METAR that `is_remark` to checked values never strikes one out. A column that a reader has worked out names
    its `source` in the file. `written` holds its numbers and its unreadable cells, where they have been read already.
    """

    header: str
    quantity: str
    conversion: Conversion | None = None
    is_remark: bool = False
    source: str = ""
    written: tuple[Floats, Flags] | None = field(default=None, compare=False, repr=False)

    @property
    def is_free_text(self) -> bool:
        return squash(self.header) in ("weather", "condition", "conditions")


def recognise(header: str) -> Column | None:
    english = _OTHER_WORDS.sub("visibility", header.strip())
    squashed = squash(_FILLER.sub("", english))
    squashed = _IEM.get(squashed, squashed)
    for name in (name for name in _LONGEST_FIRST if squashed.startswith(name)):
        quantity, unit = _QUANTITY_OF_NAME[name], squashed.removeprefix(name)
        if quantity not in UNITS:
            if unit in (_TIME_ZONES if quantity == "time" else ("",)):
                return Column(header, quantity)
            continue
        unit = "pct" if quantity == "humidity_pct" and not unit else unit
        if conversion := UNITS[quantity].get(unit) or UNITS[quantity].get(unit.removeprefix("in")):
            return Column(header, quantity, conversion)
        if not unit or unit in ("mm", "cm", "in") or squash(re.split(r"[(\[]", english)[0]) == name:
            return Column(header, quantity)
    return None


_KM_PER_UNIT = {unit: UNITS["visibility_km"][unit].scale for unit in UNIT_NAMES}


def unit_of(column: Column) -> str | None:
    """Of a visibility."""
    return next((unit for unit in UNIT_NAMES if UNITS["visibility_km"][unit] == column.conversion), None)


def may_be_coded(written: Floats) -> bool:
    """Whole numbers that go past 55 and yet never take 51 to 55, as in WMO table 4377, which leaves those out."""
    values = np.unique(written[(written >= 0) & (written < 999)])
    is_beyond = (values % 1).any() or ((values > 50) & (values < 56)).any() or np.mean(written >= 999) > 0.5
    return len(values) > 0 and 55 < values[-1] < len(_CODED_KM) and not is_beyond


def settle_unit(
    header: str, written: Floats, stated: str | None, given: str | None, given_wins: bool
) -> tuple[str, Note | None]:
    """The unit, and a note unless it is simply the stated one. The user's `given` unit answers any doubt."""
    values = written[written >= 0]
    if not len(values):
        return stated or given or "km", None
    if stated == WMO_4377:  # Only the column's own meaning can overrule a format that is known to have the code.
        as_stated = Note("unit_as_stated", header=header, unit=UNIT_NAMES[stated])
        return stated, None if given in (None, stated) else as_stated
    is_sound = stated is not None and not _contradicts(values, stated)
    if stated and is_sound and given in (None, stated):
        return stated, None
    if given and (given_wins and not _contradicts(values, given) if is_sound else _share_too_far(values, given) < 0.5):
        return given, Note("unit_as_given", header=header, unit=UNIT_NAMES[given])
    if stated and is_sound:
        return stated, Note("unit_as_stated", header=header, unit=UNIT_NAMES[stated])
    top = float(np.percentile(values, 99, method="higher"))
    claim = f"is given as {UNIT_NAMES[given or stated or '']}, but" if given or stated else "names no known unit, and"
    names_another = not stated and re.search(r"[(\[]|feet|ft|yard", header.lower())
    if not given and not names_another and _can_only_be_metres(values, top, stated):
        return "m", Note("only_metres_fit", header=header, top=top)
    raise QuestionError(
        f"Visibility in {quote(header)} {claim} runs from {values.min():,.10g} to {top:,.10g}, so its unit is in doubt",
        VISIBILITY_UNIT.name,
        VISIBILITY_UNIT.options,
    )


def _share_too_far(values: Floats, unit: str) -> float:
    readings = values[~np.isin(values, _MISSING_IN_KM)]
    return float(np.mean(readings * _KM_PER_UNIT[unit] > _CLEAR_DAY_KM[1])) if len(readings) else 0.0


def _contradicts(values: Floats, unit: str) -> bool:
    if unit in ("m", "ft"):
        # Dense fog from start to end is possible, but not at a few metres, nor measured in fractions of one.
        return bool(np.percentile(values, 99) <= 100 and (np.median(values) < 20 or (values % 1).any()))
    return _share_too_far(values, unit) > _STRAY_SHARE


def _can_only_be_metres(values: Floats, top: float, stated: str | None) -> bool:
    """Kilometres and miles differ too little for values ever to tell them apart."""
    low, high = _CLEAR_DAY_KM
    # A high, round ceiling is an instrument's, set in metres.
    may_be_feet = stated != "km" and top * _KM_PER_UNIT["ft"] >= low and (top < 40_000 or top % 1000 not in (0, 999))
    return low <= top / 1000 <= high and not may_be_feet and _share_too_far(values, "km") > _STRAY_SHARE
