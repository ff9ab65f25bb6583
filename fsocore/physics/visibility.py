"""What a reported visibility means for a beam, and the amounts of rain, snow and dust that it implies."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from fsocore.core.arrays import Flags, Floats, Numbers
from fsocore.core.quantities import CONVENTION, WEATHER
from fsocore.physics.conditions import ANY_RAIN, Cause, Conditions, Resolved
from fsocore.physics.particles import (
    CONTRAST_LOSS_DB,
    ITU_RAIN,
    VISIBILITY_PER_MOR,
    mie_db_km,
    snow_db_km,
    snow_rate_mm_h,
)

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

HUMID_ABOVE_PCT = 60.0
_MOST_DUST_MG_M3 = WEATHER["dust_mg_m3"].span[1]

# In rising order, so that the heavier of two reported intensities wins.
_RAIN_BOUNDS_MM_H = {
    Cause.LIGHT_DRIZZLE: (0.0, 0.3),
    Cause.MODERATE_DRIZZLE: (0.3, 0.5),
    Cause.HEAVY_DRIZZLE: (0.5, 1.0),
    Cause.RAIN: WEATHER["rain_mm_h"].span,
    Cause.LIGHT_RAIN: (0.0, 2.5),
    Cause.MODERATE_RAIN: (2.5, 7.6),
    Cause.HEAVY_RAIN: (7.6, 50.0),
}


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


def resolve(
    reported: Conditions, wavelength_nm: Numbers, visibility_kind: str = "auto", height_m: float | None = None
) -> Resolved:
    """What the ML model and the physics both see, for a beam at this height above the station.

    A stated amount is kept. A named cause without one gets the amount that explains the loss of
    visibility still left over, in the order rain, snow, dust.
    """
    temperature_c = reported.temperature_c
    rain, snow, dust = (
        np.where(np.isnan(amount), 0.0, amount)
        for amount in (reported.rain_mm_h, reported.snow_mm_h, reported.dust_mg_m3)
    )
    most_rain = rain.copy()
    result = Resolved(
        beam_visibility_km(reported, visibility_kind, height_m),
        rain,
        snow,
        dust,
        temperature_c,
        reported.humidity_pct,
        reported.wind_m_s,
        reported.pressure_hpa,
        reported.month,
        reported.season,
        reported.causes,
        most_rain,
    )

    if (rain_unstated := np.isnan(reported.rain_mm_h) & reported.has(ANY_RAIN)).any():
        explaining_rain = ITU_RAIN.rate_mm_h(unexplained_db_km(result, wavelength_nm))
        for intensity, (low, high) in _RAIN_BOUNDS_MM_H.items():
            rows = rain_unstated & reported.has(intensity)
            rain[rows] = np.clip(explaining_rain[rows], low, high)
            most_rain[rows] = rain[rows] if intensity == Cause.RAIN else high

    if (rows := np.isnan(reported.snow_mm_h) & reported.has(Cause.SNOW)).any():
        explaining_snow = snow_rate_mm_h(unexplained_db_km(result, wavelength_nm), temperature_c, wavelength_nm)
        snow[rows] = np.minimum(explaining_snow[rows], WEATHER["snow_mm_h"].span[1])

    if (rows := np.isnan(reported.dust_mg_m3) & reported.has(Cause.DUST)).any():
        dust[rows] = as_dust(result, wavelength_nm).dust_mg_m3[rows]

    # Cloud comes last: it is fog, and must not be taken for more of what is falling below it.
    if (rows := is_in_cloud(reported, height_m)).any():
        result.visibility_km[rows] = np.minimum(result.visibility_km[rows], IN_CLOUD_KM)
        return replace(result, causes=np.where(rows, result.causes | int(Cause.FOG), result.causes))
    return result


def unexplained_db_km(resolved: Resolved, wavelength_nm: Numbers) -> Floats:
    """Loss at 550 nm that rain, snow and dust do not account for."""
    rain = ITU_RAIN.db_km(resolved.rain_mm_h)
    snow = snow_db_km(resolved.snow_mm_h, resolved.temperature_c, wavelength_nm)
    return residual_db_km(resolved, rain + snow)


def residual_db_km(resolved: Resolved, precipitation_db_km: Floats) -> Floats:
    """Visibility already includes rain, snow and dust, so only the rest can be fog or haze."""
    seen = CONTRAST_LOSS_DB / resolved.visibility_km
    residual = seen - precipitation_db_km - mie_db_km(resolved.dust_mg_m3, 550)
    # An amount derived from the visibility leaves rounding error, which is not haze.
    return np.where(residual < 1e-9 * seen, 0.0, residual)


def as_dust(resolved: Resolved, wavelength_nm: Numbers) -> Resolved:
    """The same weather if all of its fog or haze were dust."""
    needed = resolved.dust_mg_m3 + unexplained_db_km(resolved, wavelength_nm) / mie_db_km(1.0, 550)
    return replace(resolved, dust_mg_m3=np.minimum(needed, np.maximum(resolved.dust_mg_m3, _MOST_DUST_MG_M3)))


def may_be_dust(resolved: Resolved) -> Flags:
    """Where any haze could be dust: it is named, or nothing rules it out.

    Fog and humid air do. So does falling rain or snow, unless the air is known to be dry.
    """
    humidity_pct = resolved.humidity_pct
    is_falling = resolved.has(ANY_RAIN | Cause.SNOW) & (resolved.rain_mm_h + resolved.snow_mm_h > 0)
    ruled_out = resolved.has(Cause.FOG) | (humidity_pct > HUMID_ABOVE_PCT) | (is_falling & np.isnan(humidity_pct))
    return np.asarray(resolved.has(Cause.DUST) | ~ruled_out)
