"""Rows of a log at which the receiver had reached its floor. They say only that the loss was at least that much."""

from typing import NamedTuple

import numpy as np

from fsocore.learn.inputs import Inputs, Rows
from fsocore.learn.regimes import REGIMES, regime_by_loss
from fsocore.physics.arrays import Flags, Floats, Numbers
from fsocore.physics.attenuation import losses
from fsocore.physics.conditions import Resolved

# The widths that a pile is tried at, as shares of the log's whole range of loss.
_PILE_WIDTHS = (1 / 256, 1 / 64, 1 / 32, 1 / 16, 1 / 8, 1 / 4, 1 / 3)
_LEAST_PILE, _DENSER_BY, _STRAYS = 6, 3, 2
_LEAST_ONSET_ROWS = 3


class Floor(NamedTuple):
    """A loss from `from_db_km` up is at the floor, which stands for `db_km` or more.

    `onsets_db_km` has, for each regime, the loss by physics from which most of its rows were at the floor.
    """

    from_db_km: float
    db_km: float
    onsets_db_km: dict[str, float]

    def least_db_km(self, resolved: Resolved, wavelength_nm: Numbers) -> Floats:
        """The floor's loss at the onset, rising from there as the physics does; 0 in milder weather."""
        onsets = np.array([self.onsets_db_km.get(regime, np.inf) for regime in REGIMES])
        past = losses(resolved, wavelength_nm).total_db_km / onsets[regime_by_loss(resolved, wavelength_nm)]
        return np.where(past >= 1 - 1e-9, self.db_km * past, 0.0)


def find_floor(loss_db_km: Floats, inputs: Inputs, train: Rows, down_from_db_km: float = 0.0) -> Floor | None:
    """From the training rows alone. A receiver at its floor is down, so the loss is at least `down_from_db_km`."""
    loss_db_km = loss_db_km[train]
    if (pile := _pile_at_top(loss_db_km)) is None:
        return None
    level_db_km, from_db_km = pile
    at_floor, onsets = loss_db_km >= from_db_km, {}
    if "visibility_km" in inputs.names:
        weather = inputs.take(train).weather()
        physics_db_km, regimes = losses(*weather).total_db_km, regime_by_loss(*weather)
        low, usual, high = np.percentile(physics_db_km[at_floor], [10, 50, 90])
        # The same report of fog, many times over, gives the same true loss many times over.
        if high <= 1.1 * low and level_db_km >= 0.8 * usual and not 0 < down_from_db_km <= level_db_km:
            return None
        for number, regime in enumerate(REGIMES):
            if onset_db_km := _onset_db_km(physics_db_km[regimes == number], at_floor[regimes == number]):
                onsets[regime] = onset_db_km
    return Floor(from_db_km, max(level_db_km, 1.001 * down_from_db_km), onsets)


def _pile_at_top(loss_db_km: Floats) -> tuple[float, float] | None:
    """Its level and its lower edge. Weather thins out towards its worst, so a crowd up there is the receiver's."""
    top, clear = np.sort(loss_db_km)[-1 - _STRAYS], np.percentile(loss_db_km, 5)
    for width in (top - clear) * np.array(_PILE_WIDTHS):
        pile = loss_db_km[loss_db_km > top - width]
        below = np.count_nonzero(loss_db_km > top - 2 * width) - len(pile)
        # Chance alone gives small counts a high ratio.
        if len(pile) >= _LEAST_PILE + _DENSER_BY * below + 3 * np.sqrt(below):
            level = float(np.median(pile))
            noise = 1.4826 * float(np.median(np.abs(pile - level)))
            edge = level - 4 * noise - 1e-9 * abs(level)
            return (level, edge) if edge > clear + (top - clear) / 4 else None
    return None


def _onset_db_km(physics_db_km: Floats, at_floor: Flags) -> float | None:
    """The loss by physics that best parts the rows at the floor from the rest."""
    levels, of_row = np.unique(-physics_db_km, return_inverse=True)
    lead = np.cumsum(np.bincount(of_row, np.where(at_floor, 1, -1)))
    return float(-levels[lead.argmax()]) if lead.max(initial=0) >= _LEAST_ONSET_ROWS else None
