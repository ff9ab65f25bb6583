"""Numeric present weather as causes of lost visibility: the WMO's two tables, and EPW's nine digits.

Weather that is only nearby, or that has ended, is no cause.
"""

from collections.abc import Iterable

from fsocore.physics.conditions import THICK_FOG, Cause

_LIGHT, _MODERATE, _HEAVY = Cause.LIGHT_RAIN, Cause.MODERATE_RAIN, Cause.HEAVY_RAIN
_DRIZZLES = Cause.LIGHT_DRIZZLE, Cause.MODERATE_DRIZZLE, Cause.HEAVY_DRIZZLE


def _table(codes_of_cause: dict[Cause, Iterable[int]]) -> list[int]:
    causes = [0] * 100
    for cause, codes in codes_of_cause.items():
        for code in codes:
            causes[code] |= int(cause)
    return causes


# Table 4677, "ww", from observers.
MANNED = _table(
    {
        Cause.DUST: [6, 7, 8, 9, *range(30, 36), 98],
        Cause.FOG: [10, 11, 12, 41],
        THICK_FOG: range(42, 50),
        Cause.LIGHT_DRIZZLE: [50, 51, 56],
        Cause.MODERATE_DRIZZLE: [52, 53],
        Cause.HEAVY_DRIZZLE: [54, 55, 57],
        _LIGHT: [58, 60, 61, 66, 68, 80, 83, 91],
        _MODERATE: [62, 63],
        # 96 and 99 are thunderstorms with hail. Their loss is the rain's, and they are no snow.
        _HEAVY: [64, 65, 82, 97, 99],
        # One code stands for "moderate or heavy", so the visibility decides.
        Cause.RAIN: [59, 67, 69, 81, 84, 92, 95, 96],
        Cause.SNOW: [*range(36, 40), 68, 69, *range(70, 80), *range(83, 91), 93, 94],
    }
)
# Table 4680, "wawa", from instruments. It cannot tell dust in the air from haze, nor blowing sand from snow.
AUTOMATIC = _table(
    {
        Cause.DUST: [7, 27, 28, 29],
        Cause.FOG: [10, 31],
        THICK_FOG: [30, 32, 33, 34, 35],
        Cause.LIGHT_DRIZZLE: [51, 54],
        Cause.MODERATE_DRIZZLE: [50, 52, 55],
        Cause.HEAVY_DRIZZLE: [53, 56],
        _LIGHT: [57, 61, 64, 67, 81],
        _MODERATE: [62, 65, 82],
        _HEAVY: [42, 44, 48, 63, 66, 83, 84, 95, 96],
        Cause.RAIN: [40, 41, 43, 47, 58, 60, 68, 80, 92, 93],
        Cause.SNOW: [11, 27, 28, 29, 45, 46, 67, 68, *range(70, 79), 85, 86, 87, 89],
    }
)

_ANY_SNOW = dict.fromkeys("012345678", Cause.SNOW)
_BY_INTENSITY = dict(zip("012345678", (_LIGHT, _MODERATE, _HEAVY) * 3, strict=True))
# Thunder; rain; drizzle; snow; snow showers; sleet; fog or blowing dust; haze, dust or blowing snow; ice pellets.
_EPW_DIGITS: tuple[dict[str, Cause], ...] = (
    {},
    _BY_INTENSITY,
    # The first two are rain squalls.
    dict(zip("01345678", (_LIGHT, _MODERATE, *_DRIZZLES * 2), strict=True)),
    _ANY_SNOW,
    _ANY_SNOW,
    _ANY_SNOW,
    dict.fromkeys("012578", Cause.FOG) | dict.fromkeys("34", Cause.DUST),
    dict.fromkeys("367", Cause.DUST) | {"4": Cause.SNOW},
    _ANY_SNOW,
)


def code_causes(text: str, table: list[int]) -> int | None:
    """The `Cause` bits of a code from 0 to 99, or None if the text is not one."""
    digits = text.strip().replace(",", ".").removesuffix(".0")
    return table[int(digits)] if digits.isascii() and digits.isdigit() and len(digits) <= 2 else None


def epw_causes(digits: str) -> int:
    causes = 0
    # A spreadsheet drops leading zeros.
    for meanings, digit in zip(_EPW_DIGITS, digits.strip("' ").zfill(9), strict=False):
        causes |= meanings.get(digit, 0)
    return int(causes)
