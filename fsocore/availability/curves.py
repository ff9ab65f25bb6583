"""Availability against length, and the attenuation's exceedance."""

from typing import NamedTuple

import numpy as np

from fsocore.availability.figures import Figures
from fsocore.link.budget import bearable_db_km
from fsocore.physics.arrays import Floats

_POINTS = 160


class LengthCurve(NamedTuple):
    """Availabilities in percent. `lowest` and `highest` span the rival models and possible dust."""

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
    own_km, losses = figures.link.length_km, figures.losses
    length_km = np.union1d(np.geomspace(min(0.1, own_km / 2), max(10, 1.5 * own_km), _POINTS), [own_km])
    bearable = bearable_db_km(figures.link, length_km=length_km)
    rivals = [own.exceedance for own in losses.alternatives if own.is_doubt and own.topic != "Record"]
    physics, model, *others = (own.availability_pct(bearable) for own in (losses.physics, losses.model, *rivals))
    return LengthCurve(length_km, physics, model, np.min([physics, *others], 0), np.max([physics, *others], 0))


def exceedance_curve(figures: Figures) -> ExceedanceCurve:
    losses = figures.losses
    levels_db_km = np.geomspace(0.9 * losses.reported_db_km.min(), 1.2 * losses.reported_db_km.max(), _POINTS)
    return ExceedanceCurve(
        levels_db_km, *(100 - own.availability_pct(levels_db_km) for own in (losses.physics, losses.model))
    )
