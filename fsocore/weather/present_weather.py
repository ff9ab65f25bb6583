"""METAR present-weather groups, such as -SHRA or BLDU, as causes of lost visibility."""

import re

from fsocore.physics.conditions import Cause

_RAIN_OF_SIGN = {"-": Cause.LIGHT_RAIN, "": Cause.MODERATE_RAIN, "+": Cause.HEAVY_RAIN}
_CAUSE_OF_CODE = {
    **dict.fromkeys(["FG", "BR"], Cause.FOG),
    **dict.fromkeys(["DU", "SA", "DS", "SS", "PO", "VA"], Cause.DUST),
    # Ice of any shape counts as snow: like snow, it takes all wavelengths alike.
    **dict.fromkeys(["SN", "SG", "PL", "IC", "GR", "GS"], Cause.SNOW),
    "UP": Cause.RAIN,
}
_RAIN_CODES = ("RA", "DZ")
_OTHER_CODES = ("MI", "BC", "PR", "DR", "BL", "SH", "TS", "FZ", "HZ", "FU", "PY", "SQ", "FC")
_GROUP = re.compile(rf"([+-]?)(VC|RE)?((?:{'|'.join([*_CAUSE_OF_CODE, *_RAIN_CODES, *_OTHER_CODES])})+)")


def group_causes(group: str) -> int | None:
    """The `Cause` bits of one group, or None if it is not present weather."""
    if not (match := _GROUP.fullmatch(group)):
        return None
    sign, elsewhere_or_earlier, codes = match.groups()
    causes = Cause.UNKNOWN
    for code in [] if elsewhere_or_earlier else re.findall("..", codes):
        causes |= _RAIN_OF_SIGN[sign] if code in _RAIN_CODES else _CAUSE_OF_CODE.get(code, Cause.UNKNOWN)
    return int(causes)


def join_signs(text: str) -> str:
    """Hand-typed reports part the intensity from its code, as in "- RA"."""
    return text.replace(" - ", " -").replace(" + ", " +")


def text_causes(text: str) -> int | None:
    """The `Cause` bits of several groups, or None if none of them is present weather."""
    known = [
        causes
        for group in join_signs(" " + text.upper().lstrip("'")).split()
        if (causes := group_causes(group)) is not None
    ]
    return sum(bit for bit in map(int, Cause) if any(causes & bit for causes in known)) if known else None
