"""A few photons followed from the source, to be drawn."""

from typing import Any

import numpy as np

from fsocore.physics.arrays import Floats
from fsocore.underwater.channel import Channel
from fsocore.underwater.islands import launch
from fsocore.underwater.on_cpu import compiled
from fsocore.underwater.phase import deflections
from fsocore.underwater.photon import BANK_COLUMNS, FLIGHT, TOP, deflection, departure, step
from fsocore.underwater.randomness import f32, key_from
from fsocore.underwater.stages import plan_stages

_MOST_STEPS = 600


def photon_paths(channel: Channel, length_m: float, count: int = 60) -> Floats:
    """[photon, corner, (x, y, z)], with NaN after a path's end. One that ends in the water lost the roulette."""
    stage = plan_stages(channel, "continuous", np.array([length_m]), length_m, 180)[0]
    stage[TOP] = length_m
    corners, bank = np.full((count, _MOST_STEPS + 2, 3), np.nan), np.zeros((count, BANK_COLUMNS), np.float32)
    keys, table = (key_from(0, 0, 0), key_from(0, 1, 0)), deflections(channel.phase, channel.asymmetry)
    _follow(corners, bank, np.zeros(count), stage, table, channel.spread_m, channel.spread_slope, keys)
    return corners


@compiled
def _follow(
    corners: Any, bank: Any, weights: Any, stage: Any, table: Any, spread_m: float, spread_slope: float, keys: Any
) -> None:
    launch(bank, weights, 0, len(bank), spread_m, spread_slope, keys[0])
    for slot in range(len(bank)):
        photon, first, second = departure(bank, slot, stage, keys[1])
        is_done = False
        for corner in range(_MOST_STEPS + 1):
            corners[slot, corner, 0], corners[slot, corner, 1], corners[slot, corner, 2] = photon[:3]
            if is_done:
                break
            bounds = deflection(table, first)
            photon, first, second, is_done = step(photon, first, second, bounds, f32(stage[TOP]), f32(stage[FLIGHT]))


if __name__ == "__main__":  # Fills Numba's cache at installation.
    from fsocore.underwater import paths, simulation

    paths.photon_paths(Channel.of(), 1.0)
    simulation.simulate_underwater("harbour", 10, photons=1000, device="cpu")
