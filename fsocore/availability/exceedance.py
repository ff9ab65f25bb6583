"""How long each attenuation is exceeded, and what that means for a link of any length."""

import math

import numpy as np

from fsocore.link.budget import bearable_db_km, budget, range_km
from fsocore.link.settings import Link
from fsocore.physics.arrays import Floats, Numbers
from fsocore.quantities import LINK


class Exceedance:
    """An infinite loss stands for a report that gives only an upper bound on visibility."""

    def __init__(self, loss_db_km: Floats, hours: Floats) -> None:
        order = np.argsort(loss_db_km)
        self.levels_db_km = loss_db_km[order]
        # Before each level, the hours at it or above; summed from the top, so that none is exactly 0.
        self._hours_from = np.append(np.cumsum(hours[order[::-1]])[::-1], 0.0)
        self.hours = float(self._hours_from[0])

    def hours_above(self, level_db_km: Numbers) -> Floats:
        return np.asarray(self._hours_from[np.searchsorted(self.levels_db_km, level_db_km, "right")])

    def availability_pct(self, level_db_km: Numbers) -> Floats:
        return 100 * (1 - self.hours_above(level_db_km) / self.hours)

    def level_for(self, target_pct: float) -> float:
        """The least attenuation that a link must bear to be up for this share of the time."""
        allowed_h = allowed_hours(self.hours, target_pct)
        return float(self.levels_db_km[max(int(np.count_nonzero(self._hours_from > allowed_h)) - 1, 0)])

    def longest_km(self, link: Link, target_pct: float) -> float:
        """In whole metres; 0 if no length reaches the target."""
        level_db_km = self.level_for(target_pct)
        metres = math.floor(1000 * min(float(range_km(link, level_db_km)), LINK["length_km"].high))
        # The range is interpolated, and may be a hair too long.
        while metres and bearable_db_km(link, length_km=np.array(metres / 1000)) < level_db_km:
            metres -= 1
        return metres / 1000

    def extra_margin_db(self, link: Link, target_pct: float) -> float:
        """Negative if there is margin to spare, and infinite if no margin is enough."""
        return -float(budget(link, self.level_for(target_pct)).margin_db)


def allowed_hours(hours: float, target_pct: float) -> float:
    # Exactly on target passes, whatever the rounding.
    return hours * (1 - target_pct / 100) * (1 + 1e-9)
