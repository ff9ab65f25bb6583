"""How long a hop is down in a record's weather, and how long it could be or how much margin it needs."""

import math
from bisect import bisect_left
from dataclasses import dataclass

import numpy as np

from fsocore.availability.exceedance import Exceedance, allowed_hours
from fsocore.availability.hop import Hop, Limits
from fsocore.link.budget import bearable_db_km, budget, range_km
from fsocore.physics.arrays import Floats
from fsocore.quantities import LINK

_LONGEST_M = round(1000 * LINK["length_km"].high)
# Margins are searched in hundredths of a dB, this far either way.
_MARGIN_STEPS = 100_000


@dataclass(frozen=True)
class Downtime:
    """A share is the part of a state's time that a path is down.

    Rain peaks fall in the same moments for light and radio, so the one that is down less lies within the other.
    """

    hop: Hop
    losses: Exceedance

    def limits(self, length_km: float | None = None, spare_db: float = 0.0) -> Limits:
        return self.hop.limits(self.losses.rain_model, length_km, spare_db)

    def light_shares(self, limits: Limits) -> Floats:
        is_down = self.losses.db_km > limits.light_db_km
        return np.maximum(is_down, self.losses.states.in_peaks(limits.light_rain_pct) if self.hop.rain else 0.0)

    def radio_shares(self, limits: Limits) -> Floats:
        states = self.losses.states
        assert self.hop.radio
        return np.maximum(
            states.radio_db_km(self.hop.radio) > limits.radio_db_km, states.in_peaks(limits.radio_rain_pct)
        )

    def shares(self, limits: Limits) -> Floats:
        light = self.light_shares(limits)
        return np.minimum(light, self.radio_shares(limits)) if self.hop.radio else light

    def hours(self, limits: Limits) -> float:
        if self.hop.rain is None:
            return float(self.losses.hours_above(limits.light_db_km))
        return float((self.shares(limits) * self.losses.states.hours).sum())

    def reaches(self, target_pct: float, limits: Limits) -> bool:
        return self.hours(limits) <= allowed_hours(self.losses.hours, target_pct)

    def longest_km(self, target_pct: float) -> float:
        """In whole metres; 0 if no length reaches the target."""
        metres = _LONGEST_M if self.hop.radio else self._longest_m_by_reports(target_pct)

        def fails(length_m: int) -> bool:
            return not self.reaches(target_pct, self.limits(length_m / 1000))

        # Heavy rain can only shorten it, and where fog sets the limit it seldom does.
        if self.hop.rain and metres and fails(metres):
            metres = bisect_left(range(1, metres), True, key=fails)
        return metres / 1000

    def _longest_m_by_reports(self, target_pct: float) -> int:
        link, level_db_km = self.hop.link, self.losses.level_for(target_pct)
        metres = min(math.floor(1000 * float(range_km(link, level_db_km))), _LONGEST_M)
        # The range is interpolated, and may be a hair too long.
        while metres and bearable_db_km(link, length_km=np.array(metres / 1000)) < level_db_km:
            metres -= 1
        return metres

    def extra_margin_db(self, target_pct: float) -> float:
        """For the light. Negative if there is some to spare; infinite if none is enough, or none is needed."""
        by_reports_db = -float(budget(self.hop.link, self.losses.level_for(target_pct)).margin_db)
        if self.hop.rain is None:
            return by_reports_db
        own, steps = self.limits(), range(-_MARGIN_STEPS, _MARGIN_STEPS)

        def reaches(step: float) -> bool:
            light_db_km = own.light_db_km + step / 100 / self.hop.link.length_km
            light_pct = self.hop.light_rain_pct(light_db_km, self.losses.rain_model)
            return self.reaches(target_pct, own._replace(light_db_km=light_db_km, light_rain_pct=light_pct))

        if not self.hop.radio and reaches(100 * by_reports_db + 1e-6):
            return by_reports_db
        place = bisect_left(steps, True, key=reaches)
        return math.inf if place == len(steps) else steps[place] / 100 if place else -math.inf
