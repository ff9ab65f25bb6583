"""Units that weather files use, as conversions to ours."""

from typing import NamedTuple

import numpy as np

from fsocore.physics.arrays import Floats
from fsocore.physics.visibility import KM_PER_MILE

M_PER_FOOT = 0.3048
M_S_PER_KNOT = 1852 / 3600
HPA_PER_INHG = 33.8639
# Alduchov and Eskridge's constants for the Magnus formula.
_MAGNUS_HPA, _MAGNUS_SLOPE, _MAGNUS_C = 6.1094, 17.625, 243.04


class Conversion(NamedTuple):
    scale: float = 1.0
    zero: float = 0.0

    def to_ours(self, values: Floats) -> Floats:
        # Rounded, so that 32 °F is exactly freezing and 300 m equals 0.3 km.
        return ((values - self.zero) * self.scale).round(9)

    def from_ours(self, value: float) -> float:
        return value / self.scale + self.zero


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

# Keyed by spellings as `tables.header.squash` leaves them: lower case, letters and digits only.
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
    ),
    "ceiling_m": _spellings(("m metres meters", Conversion()), ("ft feet", Conversion(M_PER_FOOT))),
    "rain_mm_h": _RATE,
    "snow_mm_h": _RATE,
    "precipitation_mm_h": _RATE,
    "dust_mg_m3": _spellings(("mgm3", Conversion()), ("ugm3 μgm3", Conversion(1e-3))),
    "temperature_c": _spellings(
        ("c oc degc celsius degreesc", Conversion()),
        ("f of degf fahrenheit degreesf", Conversion(5 / 9, 32)),
        ("k kelvin", Conversion(1, 273.15)),
    ),
    "humidity_pct": _spellings(("pct percent", Conversion())),
    "wind_m_s": _spellings(
        ("ms mps ms1 meterssecond", Conversion()),
        ("kmh kph kmhr", Conversion(1 / 3.6)),
        ("kt kts kn knots", Conversion(M_S_PER_KNOT)),
        ("mph mileshour", Conversion(KM_PER_MILE / 3.6)),
    ),
    "pressure_hpa": _spellings(
        ("hpa mb mbar", Conversion()),
        ("kpa", Conversion(10)),
        ("pa", Conversion(0.01)),
        ("inhg", Conversion(HPA_PER_INHG)),
    ),
}
