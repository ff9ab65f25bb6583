"""Three made-up weeks of coastal fog, a report a minute, for demonstrations only."""

import numpy as np

from fsocore.physics.arrays import Floats
from fsocore.physics.conditions import Conditions
from fsocore.weather.record import Origin, Record
from fsocore.weather.units import humidity_pct

_MINUTES = 21 * 1440


def fog_minutes(seed: int = 0) -> Record:
    """Fog follows the air's nearness to its dew point, half an hour late, and wind thins it."""
    from scipy.signal import lfilter

    rng = np.random.default_rng(seed)

    def lagging(values: Floats, minutes: float) -> Floats:
        return np.asarray(lfilter([1 / minutes], [1, 1 / minutes - 1], values - values[0]) + values[0])

    def wandering(minutes: float) -> Floats:
        values = lagging(np.append(0, rng.normal(size=_MINUTES - 1)), minutes)
        return np.asarray(values / values.std())

    afternoon = np.cos(2 * np.pi * (np.arange(_MINUTES) / 1440 - 0.62))
    air_c, wind_m_s = 14 + 2.5 * afternoon + wandering(2000), np.abs(4 + afternoon + 2 * wandering(400))
    dryness_c = 1.3 + 1.5 * afternoon + 1.1 * wandering(500) + 0.15 * (wind_m_s - 4)
    clearness = 1 / (1 + np.exp(-2.2 * (lagging(dryness_c, 30) - 0.7)))
    conditions = Conditions.of(
        visibility_km=(0.12 * np.exp(5.2 * clearness + 0.22 * wandering(15))).round(3),
        temperature_c=air_c.round(2),
        humidity_pct=humidity_pct(air_c, air_c - np.maximum(dryness_c, 0)).round(1),
        wind_m_s=wind_m_s.round(1),
        pressure_hpa=(1014 + 6 * wandering(4000)).round(1),
        rain_mm_h=0.0,
    )
    times_s = np.datetime64("2021-07-01", "s").astype(np.int64) + 60 * np.arange(_MINUTES)
    extras = {"wind_direction_deg": ((215 + 50 * wandering(600)) % 360).round()}
    return Record(times_s, conditions, Origin("Synthetic coastal fog", "synthetic", "UTC"), extras)
