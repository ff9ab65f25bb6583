"""Present weather, in METAR groups such as -SHRA or in words, as causes of lost visibility."""

import re
from functools import reduce
from operator import or_

from fsocore.physics.conditions import Cause

# Hand-typed reports part the intensity from its code, as in "- RA".
PARTED_SIGNS = ((" - ", " -"), (" + ", " +"))
_RAIN_OF_SIGN = {"-": Cause.LIGHT_RAIN, "": Cause.MODERATE_RAIN, "+": Cause.HEAVY_RAIN}
_CAUSE_OF_CODE = {
    **dict.fromkeys(["FG", "BR"], Cause.FOG),
    **dict.fromkeys(["DU", "SA", "DS", "SS", "PO", "VA"], Cause.DUST),
    # Ice of any shape counts as snow: like snow, it takes all wavelengths alike.
    **dict.fromkeys(["SN", "SG", "PL", "IC", "GR", "GS"], Cause.SNOW),
    "UP": Cause.RAIN,
}
_CAUSE_OF_WORDS = {
    r"\b(fog|mist)": Cause.FOG,
    r"\b(dust|sand|haboob|volcanic)": Cause.DUST,
    r"\b(snow|sleet|hail|blizzard|ice pellet|ice crystal)": Cause.SNOW,
    r"\b(rain|drizzle|downpour)|^showers?$": Cause.RAIN,
    r"\b(unknown|haz[ey]|smoke|clear|none|fair|sunny|cloud|overcast|thunder)": Cause.UNKNOWN,
}
_RAIN_OF_WORD = {"light": Cause.LIGHT_RAIN, "moderate": Cause.MODERATE_RAIN, "heavy": Cause.HEAVY_RAIN}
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


def text_causes(text: str) -> int | None:
    """The `Cause` bits of several groups, or None if none of them is present weather."""
    joined = reduce(lambda text, pair: text.replace(*pair), PARTED_SIGNS, " " + text.upper().lstrip("'"))
    known = [causes for group in joined.split() if (causes := group_causes(group)) is not None]
    return reduce(or_, known) if known else None


def word_causes(text: str) -> int | None:
    """The `Cause` bits of plain English such as "heavy rain and mist", or None if it names no weather."""
    causes = [cause for pattern, cause in _CAUSE_OF_WORDS.items() if re.search(pattern, text)]
    if Cause.RAIN in causes:
        causes += [cause for word, cause in _RAIN_OF_WORD.items() if word in text]
    return int(reduce(or_, causes)) if causes else None
