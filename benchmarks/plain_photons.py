"""The usual way to do it: one photon at a time, compiled, with MCML's weighting and roulette."""

import math

import numba
import numpy as np


@numba.njit(fastmath=True, error_model="numpy")
def plain_transport(a, b, g, length_m, photons, seed):
    """The transmittance of a pencil beam, its variance, and the number of scatterings."""
    np.random.seed(seed)  # noqa: NPY002
    random = np.random.random
    total, squares, scatterings = 0.0, 0.0, 0
    for _ in range(photons):
        x, y, z, ux, uy, uz, weight = 0.0, 0.0, 0.0, 0.0, 0.0, 1.0, 1.0
        while True:
            flight = -math.log(1 - random()) / (a + b)
            x, y, z = x + flight * ux, y + flight * uy, z + flight * uz
            if z >= length_m:
                total += weight
                squares += weight * weight
            if not 0 <= z < length_m:
                break
            scatterings += 1
            weight *= b / (a + b)
            if weight < 1e-4:
                if random() > 0.1:
                    break
                weight *= 10
            cosine = (1 + g * g - ((1 - g * g) / (1 - g + 2 * g * random())) ** 2) / (2 * g)
            sine, azimuth = math.sqrt(max(0.0, 1 - cosine * cosine)), 2 * math.pi * random()
            across = math.cos(azimuth)
            up = math.copysign(math.sqrt(1 - across * across), math.pi - azimuth)
            if abs(uz) > 0.99999:
                ux, uy, uz = sine * across, sine * up, math.copysign(1, uz) * cosine
            else:
                flat = math.sqrt(1 - uz * uz)
                ux, uy, uz = (
                    sine * (ux * uz * across - uy * up) / flat + ux * cosine,
                    sine * (uy * uz * across + ux * up) / flat + uy * cosine,
                    -sine * across * flat + uz * cosine,
                )
    mean = total / photons
    return mean, (squares / photons - mean * mean) / photons, scatterings
