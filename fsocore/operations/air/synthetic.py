"""Two made-up years at a desert city's roadside, mixed from three sources that are known."""

import numpy as np
import pandas as pd
from scipy.signal import lfilter

from fsocore.core.arrays import Floats
from fsocore.operations.air.hourly import Hourly

NAME = "Synthetic roadside station"
# What a unit of traffic, regional haze and blown dust adds to each column.
_MIXING = {
    "PM10 (µg/m³)": (22, 70, 260),
    "PM2.5 (µg/m³)": (14, 55, 40),
    "NO₂ (µg/m³)": (38, 9, 0),
    "CO (mg/m³)": (0.7, 0.35, 0),
    "SO₂ (µg/m³)": (2, 14, 0),
    "Black carbon (µg/m³)": (3.1, 0.9, 0.2),
}
_NOISE_SHARE, _MISSING_SHARE = 0.04, 0.01


def synthetic_station(seed: int = 0, days: int = 730) -> Hourly:
    """It ends as a dust storm gets up, so that its outlook has something to show."""
    rng, times = np.random.default_rng(seed), pd.date_range("2025-01-01", periods=24 * days, freq="h")

    def wandering(hours: float) -> Floats:
        keep = np.exp(-1 / hours)
        return np.asarray(lfilter([np.sqrt(1 - keep**2)], [1, -keep], rng.normal(size=len(times))))

    hour, gusts = times.hour.to_numpy(), rng.exponential(1, len(times)) * (rng.random(len(times)) < 0.012)
    gusts[-5:-2] = 2.5
    rush = 0.25 + np.exp(-(((hour - 8) / 1.8) ** 2)) + 1.2 * np.exp(-(((hour - 18.5) / 2.2) ** 2))
    sources = pd.DataFrame(
        {
            "Traffic": rush * np.where(times.day_of_week < 5, 1, 0.6) * np.exp(0.3 * wandering(5)),
            "Regional haze": np.exp(0.6 * wandering(16)),
            "Blown dust": lfilter([0.5], np.polymul([1, -0.5], [1, -0.9]), gusts),
        },
        times,
    )
    mixed = sources.to_numpy() @ np.array(list(_MIXING.values())).T
    mixed = np.maximum(mixed + _NOISE_SHARE * mixed.std(axis=0) * rng.normal(size=mixed.shape), 0)
    mixed[1:-1][rng.random((len(times) - 2, len(_MIXING))) < _MISSING_SHARE] = np.nan
    measured = pd.DataFrame(mixed, times, list(_MIXING))
    measured["Humidity (%)"] = np.clip(52 + 4 * np.cos((hour - 5) * np.pi / 12) + 14 * wandering(12), 5, 100)
    return Hourly(NAME, measured.round(2), next(iter(_MIXING)), true_sources=sources)
