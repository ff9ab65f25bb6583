"""The light that is never scattered. It is integrated, not sampled: at long range almost no photon would be."""

import math

import numpy as np
from numpy.polynomial.legendre import leggauss
from scipy.special import chndtr, ndtr

from fsocore.physics.arrays import Floats
from fsocore.underwater.channel import Channel

_NODES, _WEIGHTS = leggauss(40)
_TINY = 1e-12


def direct_light(channel: Channel, length_m: float, radius_m: Floats, fov_deg: Floats) -> tuple[Floats, Floats]:
    """The power that arrives and its detour, along a last axis of slopes, for receivers of any shape."""
    spread_m, spread_slope = max(channel.spread_m, _TINY), max(channel.spread_slope, _TINY)
    depth = channel.attenuation_per_m * length_m
    extinct = math.sqrt((1 + 30 / max(depth, _TINY)) ** 2 - 1)
    steepest = np.minimum(np.tan(np.radians(fov_deg / 2)), min(8 * spread_slope, extinct))
    # Rays that surely hit, and rays that may, depending on where in the waist they start.
    ends = [np.clip((radius_m + margin * spread_m) / length_m, 0, steepest)[..., None] for margin in (-7, 7)]
    panels = (0.0, ends[0]), (ends[0], ends[1])
    slope = np.concatenate([low + (high - low) * (1 + _NODES) / 2 for low, high in panels], axis=-1)
    share = np.concatenate([(high - low) * _WEIGHTS / 2 for low, high in panels], axis=-1)
    share *= slope / spread_slope**2 * np.exp(-((slope / spread_slope) ** 2) / 2)

    edge, offset = np.broadcast_arrays(radius_m[..., None] / spread_m, slope * length_m / spread_m)
    # Seen from a small waist, the rim is nearly straight. SciPy's exact form is slow there.
    hits, exact = ndtr(edge - offset - 0.5 / edge), (edge < 100) & (share > 0)
    hits[exact] = chndtr(edge[exact] ** 2, 2, offset[exact] ** 2)
    stretch = slope**2 / (1 + np.sqrt(1 + slope**2))
    return share * hits * np.exp(-depth * (1 + stretch)), length_m * stretch
