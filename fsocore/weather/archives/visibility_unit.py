"""The unit of a visibility column: as stated, unless its values rule that out."""

import re

import numpy as np

from fsocore.core.notes import Note
from fsocore.errors import QuestionError, quote
from fsocore.physics.arrays import Floats
from fsocore.quantities import VISIBILITY_UNIT, WEATHER
from fsocore.weather.units import UNITS

UNIT_NAMES = {"km": "kilometres", "m": "metres", "mi": "miles", "ft": "feet", "nmi": "nautical miles"}
UNIT_NAMES |= {"yd": "yards", "dam": "decametres", "hm": "hectometres"}
_KM_PER_UNIT = {unit: UNITS["visibility_km"][unit].scale for unit in UNIT_NAMES}
# Any site has clear days, and any instrument a ceiling, somewhere between these.
_CLEAR_DAY_KM = (8.0, WEATHER["visibility_km"].high)
_MISSING_IN_KM = (777.7, 999, 999.9, 9999, 9999.9)
_STRAY_SHARE = 0.05


def settle_unit(
    header: str, written: Floats, stated: str | None, given: str | None, given_wins: bool
) -> tuple[str, Note | None]:
    """The unit, and a note unless it is simply the stated one. The user's `given` unit answers any doubt."""
    values = written[written >= 0]
    if not len(values):
        return stated or given or "km", None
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
