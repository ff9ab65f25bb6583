"""The planes at which photons are split or dropped, and what makes a photon promising at each.

The constants only steer effort. They were tuned for variance per second, and no value of them biases a result.
"""

import math
from itertools import pairwise

import numpy as np

from fsocore.physics.arrays import Floats
from fsocore.underwater import islands, photon
from fsocore.underwater.channel import Channel
from fsocore.underwater.phase import deflections, mean_cosine

_NEVER = 1e30
_MOST_SCATTERINGS = 12
_MOST_ABSORPTIONS = {"continuous": 3.0, "albedo": 1.0}
# The share of each island that is kept for its chance of being received. The rest serves the whole plane.
_FOCUS = 0.7


def plan_stages(channel: Channel, weighting: str, lengths_m: Floats, radius_m: float, fov_deg: float) -> Floats:
    """One row a stage. Each length is the top of one. Effort goes to the given receiver."""
    a, b = channel.absorption_per_m, channel.scattering_per_m
    turning_per_m = b * (1 - mean_cosine(deflections(channel.phase, channel.asymmetry)))
    thickest_m = 1 / max(b / _MOST_SCATTERINGS, a / _MOST_ABSORPTIONS[weighting], 1 / _NEVER)
    # How far a photon keeps its heading.
    memory_m = 1 / max(turning_per_m, 1 / _NEVER)

    def blur_m(left_m: float) -> float:
        """The width of the bright core of what one photon becomes after this distance."""
        return 0.25 * left_m * math.sqrt(turning_per_m * min(left_m, memory_m)) * math.sqrt(min(1.0, b * left_m))

    def row(bottom_m: float, top_m: float, next_length_m: float) -> Floats:
        stage, left_m = np.zeros(islands.STAGE_COLUMNS), next_length_m - top_m
        stage[[photon.BOTTOM, photon.TOP, photon.ROULETTE_M]] = bottom_m, top_m, 1 / max(a, 1 / _NEVER)
        if weighting == "albedo":
            stage[photon.FLIGHT] = 1 / max(a + b, 1 / _NEVER)
            stage[photon.LOSS_PER_HIT] = math.log1p(a / max(b, 1e-200))
        else:
            stage[[photon.FLIGHT, photon.LOSS_PER_M]] = 1 / max(b, 1 / _NEVER), a
        stage[islands.SLANT] = a * min(lengths_m[-1] - top_m, memory_m)
        stage[islands.LEVER_M] = left_m / (1 + left_m / memory_m / 2)
        stage[islands.PER_MISS] = 1 / (radius_m**2 + blur_m(left_m) ** 2)
        stage[islands.PER_TILT] = 2 / (math.radians(fov_deg / 2) ** 2 + turning_per_m * left_m)
        stage[islands.FOCUS] = _FOCUS
        return stage

    tops_m: list[float] = []
    for start_m, end_m in pairwise([0.0, *lengths_m]):
        # Ever thinner stages lead up to a receiver, until what is left blurs less than its size.
        left_m, before_m = min(thickest_m, (end_m - start_m) / 2), []
        while blur_m(left_m) > radius_m / 2:
            before_m.append(end_m - left_m)
            left_m /= 2
        open_m = before_m[0] if before_m else end_m
        evenly_m = np.linspace(start_m, open_m, math.ceil((open_m - start_m) / thickest_m) + 1)
        tops_m += [*evenly_m[1:-1], *before_m, end_m]
    aims_m = lengths_m[np.minimum(np.searchsorted(lengths_m, tops_m, "right"), len(lengths_m) - 1)]
    return np.array(list(map(row, [0.0, *tops_m[:-1]], tops_m, aims_m)))
