"""Availability against length, and the attenuation's exceedance."""

from functools import cache
from typing import NamedTuple

import numpy as np

from fsocore.availability.downtime import Downtime
from fsocore.availability.exceedance import Exceedance
from fsocore.availability.figures import Figures
from fsocore.availability.hop import Limits
from fsocore.link.budget import bearable_db_km
from fsocore.physics.arrays import Floats

_POINTS, _STATES_DRAWN = 160, 2_000_000


class LengthCurve(NamedTuple):
    """Availabilities in percent. `lowest` and `highest` span the alternative models and possible dust."""

    length_km: Floats
    physics: Floats
    model: Floats
    lowest: Floats
    highest: Floats


class ExceedanceCurve(NamedTuple):
    """The percentage of the time above each attenuation."""

    attenuation_db_km: Floats
    physics: Floats
    model: Floats


def length_curve(figures: Figures) -> LengthCurve:
    hop, losses, own_km = figures.hop, figures.losses, figures.link.length_km
    # With rain peaks, each point takes a pass over every state.
    count = int(np.clip(_STATES_DRAWN // len(losses.physics.db_km), 8, _POINTS // 2)) if hop.rain else _POINTS
    length_km = np.union1d(np.geomspace(min(0.1, own_km / 2), max(10, 1.5 * own_km), count), [own_km])

    @cache
    def limits(rain_model: str) -> list[Limits]:
        return [hop.limits(rain_model, km) for km in length_km.tolist()]

    def up_pct(own: Exceedance) -> Floats:
        if hop.rain is None:
            return own.availability_pct(bearable_db_km(hop.link, length_km=length_km))
        return np.array([100 * (1 - Downtime(hop, own).hours(at) / own.hours) for at in limits(own.rain_model)])

    rivals = [own.exceedance for own in losses.doubts if own.is_of_weather]
    physics, model, *others = map(up_pct, (losses.physics, losses.model, *rivals))
    return LengthCurve(length_km, physics, model, np.min([physics, *others], 0), np.max([physics, *others], 0))


def exceedance_curve(figures: Figures) -> ExceedanceCurve:
    losses = figures.losses
    levels_db_km = np.geomspace(0.9 * losses.expected.db_km.min(), 1.2 * losses.expected.db_km.max(), _POINTS)
    return ExceedanceCurve(
        levels_db_km, *(100 - own.availability_pct(levels_db_km) for own in (losses.physics, losses.model))
    )
