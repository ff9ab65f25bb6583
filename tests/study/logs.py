"""Small logs with a known answer."""

import numpy as np
import pandas as pd


def kim_db_km(visibility_km):
    exponent = np.select(
        [visibility_km > 6, visibility_km > 1, visibility_km > 0.5],
        [1.3, 0.16 * visibility_km + 0.34, visibility_km - 0.5],
    )
    return 16.99 / visibility_km * (1550 / 550) ** -exponent


def foggy_site(rows=400, seed=0):
    """A site whose fog takes one and a half times what Kim's model says."""
    rng = np.random.default_rng(seed)
    visibility_km = np.exp(rng.uniform(np.log(0.3), np.log(20), rows)).round(2)
    return pd.DataFrame(
        {
            "time": pd.date_range("2024-03-01", periods=rows, freq="h"),
            "visibility_km": visibility_km,
            "temperature_c": rng.uniform(2, 20, rows).round(1),
            "attenuation_db_km": (0.07 + 1.5 * kim_db_km(visibility_km) + rng.normal(0, 0.02, rows)).round(4),
        }
    )


def turbulent_site(rows=3000, seed=0):
    """Turbulence that follows the last hour's gap between two thermometers, and the time of day."""
    rng = np.random.default_rng(seed)
    time = pd.date_range("2024-05-01", periods=rows, freq="10min")
    ground = 20 + np.cumsum(rng.normal(0, 0.2, rows))
    gap = rng.normal(0, 1, rows)
    log_cn2 = -15 + 2 * pd.Series(gap).rolling(6, min_periods=1).mean() + 0.5 * np.sin(time.hour * np.pi / 12)
    return pd.DataFrame({"when": time, "upper": ground + gap, "lower": ground, "strength": 10**log_cn2})
