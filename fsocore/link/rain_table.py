"""Rain rates by ITU-R P.837-7. `python -m fsocore.link.rain_table` rewrites the shipped table from itur's maps."""

import numpy as np
from scipy.special import ndtr

from fsocore.core.arrays import Floats
from fsocore.core.insides import monthly_rain_mm
from fsocore.link import itu

_MONTH_DAYS = np.array([31, 28.25, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31])[:, None, None]
_HALVINGS = 30


def _grid(steps_a_degree: int) -> list[Floats]:
    latitudes, longitudes = (np.linspace(-most, most, 2 * most * steps_a_degree + 1) for most in (90, 180))
    return list(np.meshgrid(latitudes, longitudes, indexing="ij"))


def log_shapes(latitudes: Floats, longitudes: Floats) -> Floats:
    """Annex 1 for every place at once, which would take itur an hour one place at a time."""
    models = itu.itur_models()
    totals_mm = np.array(monthly_rain_mm(latitudes, longitudes))
    kelvins = [models.itu1510.surface_month_mean_temperature(latitudes, longitudes, month) for month in range(1, 13)]
    air_c = np.array([own.value for own in kelvins], float) - 273.15
    # It rains for at most 70% of a month.
    means_mm_h = np.maximum(0.5874 * np.exp(0.0883 * np.maximum(air_c, 0)), totals_mm / (24 * _MONTH_DAYS * 0.7))
    raining_pct = 100 * totals_mm / (24 * means_mm_h) / 365.25
    found = []
    for place, pct in enumerate(itu.RATE_PCT, 1):
        low, high = np.full(latitudes.shape, np.log(1e-4 * place)), np.full(latitudes.shape, np.log(1000))
        for _ in range(_HALVINGS):
            middle = (low + high) / 2
            is_commoner = (raining_pct * ndtr((np.log(means_mm_h) - 0.7938 - middle) / 1.26)).sum(axis=0) > pct
            low, high = np.where(is_commoner, middle, low), np.where(is_commoner, high, middle)
        found.append(high)
    log_rates = np.stack(found, axis=-1)
    return np.asarray(log_rates - log_rates[..., itu.RATE_PCT == 0.01])


def write_table() -> None:
    rates = itu.itur_models().itu837.rainfall_rate(*_grid(itu.STEPS_A_DEGREE), 0.01).value / itu.RATE_STEP_MM_H
    shapes = log_shapes(*_grid(1)) / itu.LOG_SHAPE_STEP
    members = {}
    for name, values, steps in (("rates", rates, itu.STEPS_A_DEGREE), ("shapes", shapes, 1)):
        differences = np.diff(values.round(), axis=1, prepend=0).astype(np.int16)
        for band in range(180 // itu.BAND_DEG):
            members[f"{name}_{band}"] = differences[band * itu.BAND_DEG * steps : (band + 1) * itu.BAND_DEG * steps + 1]
    np.savez_compressed(itu.RAIN_TABLE, allow_pickle=False, **members)


if __name__ == "__main__":
    write_table()
