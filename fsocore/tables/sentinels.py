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


# Metres of visibility can be any of these.
_AMONG_READINGS = (99, 999, 6999, 7777, 7999, 8888, 9999)


def piled_code_rows(values: NDArray[np.float64]) -> NDArray[np.bool_]:
    """Rows with a known code that could be a reading, but is far too common to be one.

    A code at the top of the other values, or one that fills much of the column, is the end of the scale.
    """
    found, known = np.zeros(len(values), bool), values[~np.isnan(values)]
    for code in _AMONG_READINGS:
        if (count := int((known == code).sum())) < 3 or count > len(known) / 5:
            continue
        others = known[known != code]
        near = np.count_nonzero(np.isin(others, code + np.array([-3, -2, -1, 2, 3, 4])))
        is_among = np.count_nonzero(others > 1.01 * code) > max(count, len(known) // 20) and count > 2 + near
        if is_among or code > 1.5 * others.max():
            found |= values == code
    return found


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
