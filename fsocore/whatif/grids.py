"""Values to try when searching or sweeping."""

import numpy as np

from fsocore.physics.arrays import Floats

_THREE_DIGITS: Floats = np.concatenate([(np.arange(100, 1000) * 10.0**power).round(8) for power in range(-5, 1)])


def round_numbers(low: float, high: float) -> Floats:
    """Every number of three significant digits from `low` to `high`, rising."""
    return _THREE_DIGITS[np.searchsorted(_THREE_DIGITS, low) : np.searchsorted(_THREE_DIGITS, high, "right")]
