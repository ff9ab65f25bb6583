"""Numbers that loggers write for "no reading"."""

import numpy as np
from numpy.typing import NDArray

_CODES = (
    -99999,
    -9999.9,
    -9999,
    -7999,
    -999.99,
    -999.9,
    -999,
    -200,
    -99.99,
    -99.9,
    -99,
    999.9,
    999,
    9999,
    9999.9,
    99999,
)


def sentinel_rows(values: NDArray[np.float64], judged_on: NDArray[np.bool_] | None = None) -> NDArray[np.bool_]:
    """A known code counts only where it stands well apart from the column's other values, or those in some rows."""
    is_code = np.isin(values, _CODES)
    others = values[~is_code & ~np.isnan(values) & (True if judged_on is None else judged_on)]
    if not is_code.any() or not len(others):
        return is_code
    low, high = others.min(), others.max()
    gap = np.subtract(*np.percentile(others, [75, 25]))
    is_apart = (values < low - gap) | (values > high + max(gap, high - low)) | ((values < 0) & (low >= 0))
    return np.asarray(is_code & is_apart)
