"""Figures as text, the same on the page, in the report and on the command line."""

import math
from datetime import datetime

import numpy as np

from fsocore.core.arrays import Floats
from fsocore.core.quantities import significant

YEAR_H = 365.25 * 24
_THREE_DIGITS: Floats = np.concatenate([(np.arange(100, 1000) * 10.0**power).round(8) for power in range(-5, 1)])


def round_numbers(low: float, high: float) -> Floats:
    """Every number of three significant digits from `low` to `high`, rising. Each can be typed back in."""
    return _THREE_DIGITS[np.searchsorted(_THREE_DIGITS, low) : np.searchsorted(_THREE_DIGITS, high, "right")]


def percent(value: float) -> str:
    """Rounded down, with enough digits to show the shortfall from 100, so that a miss never reads as the target."""
    if value >= 100:
        return "100%"
    digits = min(max(2, 1 - math.floor(math.log10(100 - value))), 4)
    return f"{min(math.floor(value * 10**digits + 1e-6) / 10**digits, 99.9999):.{digits}f}%"


def target(value: float) -> str:
    return f"{value:.10g}%"


def hours(value: float) -> str:
    if 0 < value < 0.95:
        return f"{60 * value:.0f} min" if value >= 1 / 60 else "<1 min"
    return f"{value:,.0f} h" if value >= 99.95 or not value else f"{value:.1f} h"


def duration(value_h: float) -> str:
    if value_h >= 0.95 * YEAR_H:
        return f"{value_h / YEAR_H:,.1f} years"
    return f"{value_h / 24:,.0f} days" if value_h >= 72 else hours(value_h)


def length(km: float) -> str:
    """Rounded down."""
    if km < 1:
        return f"{round(km * 1000)} m" if km else "none"
    return f"{math.floor(km * 100 + 1e-6) / 100:.2f} km"


def rate(gbps: float) -> str:
    """Rounded down, so that a mean never reads as the full rate."""
    value, unit = (gbps, "Gbit/s") if gbps >= 1 or not gbps else (1000 * gbps, "Mbit/s")
    step = 10.0 ** (math.floor(math.log10(value)) - 3) if value else 1
    return f"{math.floor(value / step + 1e-6) * step:.4g} {unit}"


def hazard(metres: float) -> str:
    """Rounded up."""
    return f"{math.ceil(metres / 100) / 10:,.1f} km" if metres > 999 else f"{math.ceil(metres):.0f} m"


def angle(mrad: float) -> str:
    return f"{significant(mrad, 2)} mrad ({significant(math.degrees(mrad / 1000), 2)}°)"


def price(amount: float) -> str:
    return f"{amount:,.0f}"


def visibility(km: float) -> str:
    return f"{km * 1000:.0f} m" if km < 1 else f"{significant(km)} km"


def loss(value_db: float) -> str:
    return f"{value_db:,.0f} dB" if value_db >= 100 else f"{value_db:.1f} dB"


def margin(extra_db: float) -> str:
    """What is needed is rounded up, and what is spare down."""
    if math.isinf(extra_db):
        return "none is enough" if extra_db > 0 else "radio suffices"
    rounded = math.ceil(10 * extra_db) / 10
    return f"{rounded:,.1f} dB more" if extra_db > 0 else f"{abs(rounded):,.1f} dB spare"


def moment(time: datetime, with_year: bool = True) -> str:
    return f"{time.day} {time:%b %Y, %H:%M}" if with_year else f"{time.day} {time:%b, %H:%M}"


def minute(iso_time: str) -> str:
    """An ISO 8601 time as its date and clock time, without seconds or zone."""
    return iso_time[:16].replace("T", " ")
