"""What a reported visibility means for a beam: its convention, and the beam's height."""

import numpy as np
from numpy.typing import NDArray

from fsocore.physics.arrays import Flags, Floats
from fsocore.physics.conditions import Conditions
from fsocore.physics.fog import VISIBILITY_PER_MOR
from fsocore.quantities import CONVENTION, WEATHER

# The order is stored in sites.
CONVENTIONS = CONVENTION.options
CONTRAST, MOR, ASOS, ICAO = range(len(CONVENTIONS))
CONVENTION_LABELS = {
    "auto": "As each report was meant",
    "2pct": "2% contrast",
    "mor": "Instrument MOR (5% contrast)",
    "asos": "Lamps, as at US airports",
    "icao": "Lamps, by ICAO Annex 3",
}
VISIBILITY_FLOOR_KM = WEATHER["visibility_km"].span[0]
# Both are our own choice.
IN_CLOUD_KM, AT_SURFACE_UNDER_M = 0.1, 30.0
KM_PER_MILE = 1.609344
_CONTRAST_DEPTH = 3.912
_LAMP_CD, _NIGHT_LX, _DAY_LX = 1000.0, 8e-7, 1e-4


def conventions_of(reported: Conditions, visibility_kind: str) -> NDArray[np.uint8]:
    """Each report's own, unless one kind is forced on all."""
    if visibility_kind == "auto":
        return reported.convention
    return np.full(len(reported), CONVENTIONS.index(visibility_kind), np.uint8)


def contrast_visibility_km(visibility_km: Floats, convention: NDArray[np.uint8], is_day: Flags) -> Floats:
    """The visibility at 2% contrast that goes with the same extinction.

    A lamp is seen through a greater optical depth than a dark object is, so a range of lamps stands for thicker fog.
    ASOS follows Rasmussen et al. 1999, and ICAO follows Allard's law with the thresholds of Annex 3.
    """
    factor = np.where(convention == MOR, VISIBILITY_PER_MOR, 1.0)
    if (lamps := convention >= ASOS).any():
        km, by_day = np.maximum(visibility_km[lamps], 1e-6), is_day[lamps]
        asos = np.where(by_day, 3.0, np.log(25 * KM_PER_MILE / (0.084 * km)))
        icao = np.log(_LAMP_CD / (np.where(by_day, _DAY_LX, _NIGHT_LX) * (1000 * km) ** 2))
        factor[lamps] = _CONTRAST_DEPTH / np.maximum(np.where(convention[lamps] == ASOS, asos, icao), _CONTRAST_DEPTH)
    return np.asarray(visibility_km * factor)


def takes_surface(reported: Conditions, height_m: float | None) -> Flags:
    """A higher beam, or one of unknown height, takes the lower of the tower's and the surface's."""
    return ~np.isnan(reported.surface_km) & (height_m is not None and height_m < AT_SURFACE_UNDER_M)


def is_in_cloud(reported: Conditions, height_m: float | None) -> Flags:
    return reported.ceiling_m <= (-np.inf if height_m is None else height_m)


def beam_visibility_km(reported: Conditions, visibility_kind: str, height_m: float | None) -> Floats:
    """At 2% contrast and below any cloud. An upper bound could hide anything under it, so it takes the floor."""
    seen_km = np.where(reported.is_upper_bound, 0.0, reported.visibility_km)
    seen_km = np.where(takes_surface(reported, height_m), reported.surface_km, np.fmin(seen_km, reported.surface_km))
    contrast_km = contrast_visibility_km(seen_km, conventions_of(reported, visibility_kind), reported.is_day)
    return np.maximum(contrast_km, VISIBILITY_FLOOR_KM)
