import numpy as np
import pandas as pd

from fsocore import Link
from fsocore.physics.conditions import Conditions
from fsocore.weather.record import Origin, Record

# Down when the visibility is under 426 m.
CHECK_LINK = Link(length_km=0.8, divergence_mrad=2, tx_efficiency=1, rx_efficiency=1, pointing_loss_db=0, cn2=0)


def hours_of(years, start="2021"):
    return pd.date_range(start, periods=round(8760 * years), freq="h")


def record_of(times, visibility_km, is_bound=False, origin=None, **weather):
    conditions = Conditions.of(
        visibility_km=np.broadcast_to(visibility_km, len(times)),
        is_upper_bound=is_bound,
        **{"humidity_pct": 90} | weather,
    )
    origin = origin or Origin("Test", shows_dust=True)
    return Record(pd.DatetimeIndex(times).as_unit("s").asi8, conditions, origin)
