"""A batch on a GPU: a thread flies several photons in turn, or tends one island."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numba import cuda

from fsocore.underwater.transport import (
    FLIGHT,
    TOP,
    Device,
    arrive,
    count,
    deflection,
    departure,
    f32,
    launch,
    resample,
    score,
    step,
)

# numba-cuda 0.30 compiles nothing without this old name, which NumPy 2.5 has dropped.
vars(np).setdefault("row_stack", np.vstack)
# A small run leaves most of a GPU idle, which needs no warning.
cuda.config.CUDA_LOW_OCCUPANCY_WARNINGS = False

_BLOCK_THREADS = 64
# Enough that a warp's threads finish at about the same time.
_PHOTONS_A_THREAD = 32


def transport_kernel(bank: Any, weights: Any, stage: Any, table: Any, key: Any) -> None:
    """One flat loop, so that a thread whose photon is done starts the next without waiting for its warp."""
    slot, top, flight = cuda.grid(1), f32(stage[TOP]), f32(stage[FLIGHT])
    photon, first, second = departure(bank, min(slot, len(weights) - 1), stage, key)
    while slot < len(weights):
        photon, first, second, is_done = step(photon, first, second, deflection(table, first), top, flight)
        if is_done:
            arrive(bank, weights, slot, stage, photon)
            slot += cuda.gridsize(1)
            photon, first, second = departure(bank, min(slot, len(weights) - 1), stage, key)


def launch_kernel(bank: Any, weights: Any, size: int, spread_m: float, spread_slope: float, key: Any) -> None:
    start = cuda.grid(1) * size
    if start < len(weights):
        launch(bank, weights, start, size, spread_m, spread_slope, key)


def count_kernel(bank: Any, weights: Any, size: int, totals: Any) -> None:
    island = cuda.grid(1)
    if island < len(totals):
        count(bank, weights, island * size, size, totals[island])


def score_kernel(bank: Any, weights: Any, size: int, squared_radii: Any, squared_sines: Any, scores: Any) -> None:
    island = cuda.grid(1)
    if island < len(scores):
        score(bank, weights, island * size, size, squared_radii, squared_sines, scores[island])


def resample_kernel(bank: Any, weights: Any, size: int, stage: Any, key: Any, new_bank: Any, new_weights: Any) -> None:
    start = cuda.grid(1) * size
    if start < len(weights):
        resample(bank, weights, start, size, stage, key, new_bank, new_weights)


def _launcher(function: Any) -> Callable[..., None]:
    compiled = cuda.jit(function)

    def run(bank: Any, weights: Any, *more: Any) -> None:
        photons_a_thread = _PHOTONS_A_THREAD if function is transport_kernel else more[0]
        blocks = -(-len(weights) // (photons_a_thread * _BLOCK_THREADS))
        compiled[blocks, _BLOCK_THREADS](bank, weights, *more)

    return run


def _zeros(shape: Any, dtype: Any) -> Any:
    array = cuda.device_array(shape, dtype)
    flat = array.reshape(int(np.prod(shape)))
    _clear[min(1024, -(-len(flat) // _BLOCK_THREADS)), _BLOCK_THREADS](flat)
    return array


def clear_kernel(flat: Any) -> None:
    for at in range(cuda.grid(1), len(flat), cuda.gridsize(1)):
        flat[at] = 0


_clear = cuda.jit(clear_kernel)
CUDA = Device(
    _zeros,
    cuda.to_device,
    lambda array: array.copy_to_host(),
    *map(_launcher, (launch_kernel, transport_kernel, count_kernel, score_kernel, resample_kernel)),
)
