"""From a reported visibility and its cause to the amounts of rain, snow and dust."""

from dataclasses import replace

import numpy as np

from fsocore.physics.arrays import Flags, Floats, Numbers
from fsocore.physics.conditions import ANY_RAIN, Cause, Conditions, Resolved
from fsocore.physics.dust import mie_db_km
from fsocore.physics.fog import CONTRAST_LOSS_DB
from fsocore.physics.precipitation import ITU_RAIN, snow_db_km, snow_rate_mm_h
from fsocore.physics.visibility import IN_CLOUD_KM, beam_visibility_km, is_in_cloud
from fsocore.quantities import WEATHER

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
