"""How long each attenuation is exceeded."""

import numpy as np

from fsocore.availability.states import States
from fsocore.physics.arrays import Floats, Numbers


class Exceedance:
    """`db_km` is each state's loss."""

    def __init__(self, states: States, db_km: Floats, rain_model: str) -> None:
        self.states, self.db_km, self.rain_model = states, db_km, rain_model
        order = np.argsort(db_km)
        self._levels_db_km = db_km[order]
        # Before each level, the hours at it or above; summed from the top, so that none is exactly 0.
        self._hours_from = np.append(np.cumsum(states.hours[order[::-1]])[::-1], 0.0)
        self.hours = float(self._hours_from[0])

    def hours_above(self, level_db_km: Numbers) -> Floats:
        return np.asarray(self._hours_from[self._levels_db_km.searchsorted(level_db_km, "right")])

    def availability_pct(self, level_db_km: Numbers) -> Floats:
        return 100 * (1 - self.hours_above(level_db_km) / self.hours)

    def level_for(self, target_pct: float) -> float:
        """The least attenuation that a link must bear to be up for this share of the time."""
        allowed_h = allowed_hours(self.hours, target_pct)
        return float(self._levels_db_km[max(int(np.count_nonzero(self._hours_from > allowed_h)) - 1, 0)])


def allowed_hours(hours: float, target_pct: float) -> float:
    # Exactly on target passes, whatever the rounding.
    return hours * (1 - target_pct / 100) * (1 + 1e-9)
