"""Present weather, in METAR groups such as -SHRA or in words, as causes of lost visibility."""

import re
from functools import reduce
from operator import or_

from fsocore.physics.conditions import ANY_DRIZZLE, CAUSE_OF_WORD, THICK_FOG, Cause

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
