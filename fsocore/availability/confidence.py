"""How far a record's downtime may be from the site's long-run downtime.

Outages come in spells and spells in bad weeks and years, so the variance is taken between whole weeks, or between
years if that is larger. The limits are those of a gamma distribution with that mean and variance, the upper one
allowing for one more spell than was seen (Fay and Feuer 1997). So a record without outages still has an upper limit.
"""

from statistics import NormalDist

import numpy as np

from fsocore.availability.timeline import Timeline
from fsocore.core.numbers import YEAR_H
from fsocore.physics.arrays import Floats

LEVEL_PCT = 95
_Z = NormalDist().inv_cdf(0.5 + LEVEL_PCT / 200)
# An outage that a record happened to miss is taken to last at least this long.
_LEAST_SPELL_H = 2.0
_LEAST_YEARS = 3


def down_hours_interval(timeline: Timeline, row_down_h: Floats, hold_h: float) -> tuple[float, float]:
    weekly_h = np.add.reduceat(row_down_h, timeline.weeks)
    down_h, variance = float(weekly_h.sum()), _variance(weekly_h, timeline.observed_weekly)
    if np.count_nonzero(timeline.observed_yearly > YEAR_H / 2) >= _LEAST_YEARS:
        variance = max(variance, _variance(np.add.reduceat(row_down_h, timeline.year_rows), timeline.observed_yearly))
    spell_h = max(variance / down_h if down_h else 0, _LEAST_SPELL_H, hold_h)
    variance = variance or down_h * spell_h
    low_h = _gamma_quantile(down_h, variance, -_Z) if down_h else 0.0
    return low_h, min(
        _gamma_quantile(down_h + spell_h, variance + spell_h**2, _Z), float(timeline.observed_weekly.sum())
    )


def hours_needed(target_pct: float, hold_h: float) -> float:
    """The shortest record that could show this target to be met: one without any outage."""
    spell_h = max(_LEAST_SPELL_H, hold_h)
    return _gamma_quantile(spell_h, spell_h**2, _Z) / (1 - target_pct / 100)


def _variance(down_h: Floats, observed_h: Floats) -> float:
    """Of the total, from clusters of unequal size."""
    count = np.count_nonzero(observed_h)
    residuals = down_h - observed_h * down_h.sum() / observed_h.sum()
    return float(np.square(residuals).sum() * count / (count - 1)) if count > 1 else float(down_h.sum() ** 2)


def _gamma_quantile(mean: float, variance: float, z: float) -> float:
    """Wilson and Hilferty's cube root: within 1% here, and SciPy would take longer to load than all the rest."""
    ninth = variance / mean**2 / 9
    return float(mean * max(1 - ninth + z * np.sqrt(ninth), 0) ** 3)
