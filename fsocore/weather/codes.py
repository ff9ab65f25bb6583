"""Present weather as causes of lost visibility: in METAR groups such as -SHRA, in words, or as the WMO's numbers.

Weather that is only nearby, or that has ended, is no cause.
"""

import re
from collections.abc import Iterable
from functools import reduce
from operator import or_

import numpy as np

from fsocore.core.arrays import Flags
from fsocore.physics.conditions import ANY_DRIZZLE, CAUSE_OF_WORD, THICK_FOG, Cause, Conditions

# Six miles, the top of the scale in many reports.
CLEAR_DAY_KM = 9.6
# Hand-typed reports part the intensity from its code, as in "- RA".
PARTED_SIGNS = ((" - ", " -"), (" + ", " +"))
_RAIN_OF_SIGN = {"-": Cause.LIGHT_RAIN, "": Cause.MODERATE_RAIN, "+": Cause.HEAVY_RAIN}
_DRIZZLE_OF_SIGN = {"-": Cause.LIGHT_DRIZZLE, "": Cause.MODERATE_DRIZZLE, "+": Cause.HEAVY_DRIZZLE}
_BY_INTENSITY = {"RA": _RAIN_OF_SIGN, "DZ": _DRIZZLE_OF_SIGN}
_CAUSE_OF_CODE = {
    **dict.fromkeys(["FG", "BR"], Cause.FOG),
    **dict.fromkeys(["DU", "SA", "DS", "SS", "PO", "VA"], Cause.DUST),
    # Ice of any shape counts as snow: like snow, it takes all wavelengths alike.
    **dict.fromkeys(["SN", "SG", "PL", "IC", "GR", "GS"], Cause.SNOW),
    "UP": Cause.RAIN,
}
_CAUSE_OF_WORDS = {
    r"\b(fog|mist)": Cause.FOG,
    r"^(?!.*(patch|shallow|partial|ground|light|near|vicinity|mist)).*\bfog": THICK_FOG,
    r"\b(dust|sand|haboob|volcanic)": Cause.DUST,
    r"\b(snow|sleet|hail|blizzard|ice pellet|ice crystal)": Cause.SNOW,
    r"\b(rain|downpour)|^showers?$": Cause.RAIN,
    r"\bdrizzle": ANY_DRIZZLE,
    r"\b(unknown|haz[ey]|smoke|clear|none|fair|sunny|cloud|overcast|thunder)": Cause.UNKNOWN,
}
_SIGN_OF_WORD = {"light": "-", "moderate": "", "heavy": "+"}
_OTHER_CODES = ("MI", "BC", "PR", "DR", "BL", "SH", "TS", "FZ", "HZ", "FU", "PY", "SQ", "FC")
_GROUP = re.compile(rf"([+-]?)(VC|RE)?((?:{'|'.join([*_CAUSE_OF_CODE, *_BY_INTENSITY, *_OTHER_CODES])})+)")

_LIGHT, _MODERATE, _HEAVY = Cause.LIGHT_RAIN, Cause.MODERATE_RAIN, Cause.HEAVY_RAIN
_DRIZZLES = Cause.LIGHT_DRIZZLE, Cause.MODERATE_DRIZZLE, Cause.HEAVY_DRIZZLE

_ANY_SNOW = dict.fromkeys("012345678", Cause.SNOW)
_INTENSITY_OF_DIGIT = dict(zip("012345678", (_LIGHT, _MODERATE, _HEAVY) * 3, strict=True))
# Thunder; rain; drizzle; snow; snow showers; sleet; fog or blowing dust; haze, dust or blowing snow; ice pellets.
_EPW_DIGITS: tuple[dict[str, Cause], ...] = (
    {},
    _INTENSITY_OF_DIGIT,
    # The first two are rain squalls.
    dict(zip("01345678", (_LIGHT, _MODERATE, *_DRIZZLES * 2), strict=True)),
    _ANY_SNOW,
    _ANY_SNOW,
    _ANY_SNOW,
    dict.fromkeys("012578", Cause.FOG) | dict.fromkeys("34", Cause.DUST),
    dict.fromkeys("367", Cause.DUST) | {"4": Cause.SNOW},
    _ANY_SNOW,
)


def group_causes(group: str) -> int | None:
    """The `Cause` bits of one group, or None if it is not present weather."""
    if not (match := _GROUP.fullmatch(group)):
        return None
    sign, elsewhere_or_earlier, codes = match.groups()
    causes = Cause.UNKNOWN
    for code in [] if elsewhere_or_earlier else re.findall("..", codes):
        causes |= _BY_INTENSITY[code][sign] if code in _BY_INTENSITY else _CAUSE_OF_CODE.get(code, Cause.UNKNOWN)
    # Shallow fog, and fog in patches, are reported in any visibility.
    return int(THICK_FOG if group in ("FG", "FZFG", "+FG") else causes)


def denies_own_fog(reported: Conditions) -> Flags:
    """The rows whose code is only given under 1 km, beside a clear day's visibility."""
    return reported.has(Cause.UNDER_1_KM) & (np.fmin(reported.visibility_km, reported.surface_km) >= CLEAR_DAY_KM)


def believe_fog_code(reported: Conditions, rows: Flags) -> None:
    reported.visibility_km[rows], reported.is_upper_bound[rows] = 1.0, True


def groups_of(causes: int) -> str:
    """The groups that `text_causes` reads as these causes. Empty where one word of `quantities.CAUSE` says as much."""
    if (causes := causes & ~int(Cause.UNDER_1_KM)) in CAUSE_OF_WORD.values():
        return ""
    group_of = {cause: sign + code for code, own in _BY_INTENSITY.items() for sign, cause in own.items()}
    group_of |= {Cause.RAIN: "UP", Cause.SNOW: "SN", Cause.DUST: "DU", Cause.FOG: "BR"}
    return " ".join(group for cause, group in group_of.items() if causes & cause)


def text_causes(text: str) -> int | None:
    """The `Cause` bits of several groups, or None if none of them is present weather."""
    joined = reduce(lambda text, pair: text.replace(*pair), PARTED_SIGNS, " " + text.upper().lstrip("'"))
    known = [causes for group in joined.split() if (causes := group_causes(group)) is not None]
    return reduce(or_, known) if known else None


def word_causes(text: str) -> int | None:
    """The `Cause` bits of plain English such as "heavy rain and mist", or None if it names no weather."""
    causes = [cause for pattern, cause in _CAUSE_OF_WORDS.items() if re.search(pattern, text)]
    signs = [sign for word, sign in _SIGN_OF_WORD.items() if word in text]
    if Cause.RAIN in causes:
        causes += [_RAIN_OF_SIGN[sign] for sign in signs]
    if ANY_DRIZZLE in causes:
        causes[causes.index(ANY_DRIZZLE)] = _DRIZZLE_OF_SIGN[signs[-1] if signs else ""]
    return int(reduce(or_, causes)) if causes else None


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
