"""A log's target in the unit that its kind calls for."""

import re

import numpy as np

from fsocore.errors import TableError, quote
from fsocore.physics.arrays import Floats

_DBM_OF_UNIT = {"w": 30.0, "mw": 0.0, "uw": -30.0, "µw": -30.0, "μw": -30.0, "nw": -60.0}


def checked_target(values: Floats, header: str, kind: str) -> Floats:
    """Power in watts becomes dBm. A loss that the header or its sign shows not to be in dB/km is refused."""
    words = re.findall(r"[^\W_]+", header.lower())
    if kind == "received-power" and words and words[-1] in _DBM_OF_UNIT:
        return np.asarray(10 * np.log10(np.where(values > 0, values, np.nan)) + _DBM_OF_UNIT[words[-1]])
    if kind == "attenuation":
        if words[-1:] == ["db"] or words[-2:] == ["db", "m"]:
            raise TableError(f"{quote(header)} is not in dB/km. Convert it, or train on it with --target-kind other.")
        if np.count_nonzero(values < 0) > 0.9 * np.count_nonzero(~np.isnan(values)):
            raise TableError(f"{quote(header)} is nearly always negative. Write a loss as a positive number.")
    return values
