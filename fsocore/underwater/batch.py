"""A batch of islands taken through every stage, on either device, and boiled down to sums.

The constants only steer effort. They were tuned for variance per second, and no value of them biases a result.
"""

import math
import threading
from functools import lru_cache
from itertools import pairwise
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from fsocore.core.arrays import Floats
from fsocore.core.errors import UnderwaterError, quote
from fsocore.underwater.channel import Channel
from fsocore.underwater.transport import (
    BANK_COLUMNS,
    BOTTOM,
    CPU,
    FIRST_CELL,
    FLIGHT,
    FOCUS,
    LEVER_M,
    LOSS_PER_HIT,
    LOSS_PER_M,
    PER_MISS,
    PER_TILT,
    REFLECTED,
    ROULETTE_M,
    SCATTERINGS,
    SLANT,
    STAGE_COLUMNS,
    TABLE_BITS,
    TOP,
    Device,
    key_from,
)

_PARTICLE_INDEX, _JUNGE_SLOPE = 1.10, 3.5835

_NEVER = 1e30
_MOST_SCATTERINGS = 12
_MOST_ABSORPTIONS = {"continuous": 3.0, "albedo": 1.0}
# The share of each island that is kept for its chance of being received. The rest serves the whole plane.
_FOCUS = 0.7

_kept = threading.local()


def fournier_forand_cdf(angle_rad: Floats) -> Floats:
    """The share of scatterings under an angle (Fournier and Forand 1994), with Mobley's fit to Petzold's particles."""
    power, backward = (3 - _JUNGE_SLOPE) / 2, 4 / (3 * (_PARTICLE_INDEX - 1) ** 2)
    half_sine_squared = np.sin(angle_rad / 2) ** 2
    delta = backward * half_sine_squared
    delta = np.where(np.abs(delta - 1) < 1e-7, 1 + 1e-7, delta)  # The formula is 0/0 at 9.936°.
    peak = (1 - delta ** (power + 1) - (1 - delta**power) * half_sine_squared) / ((1 - delta) * delta**power)
    tail = (1 - backward**power) / ((backward - 1) * backward**power)
    return np.asarray(peak + tail * np.cos(angle_rad) * np.sin(angle_rad) ** 2 / 8)


def henyey_greenstein_cdf(angle_rad: Floats, asymmetry: float) -> Floats:
    """In a form that also holds for isotropic scattering."""
    versine = 2 * np.sin(angle_rad / 2) ** 2
    distance = np.sqrt((1 - asymmetry) ** 2 + 2 * asymmetry * versine)
    return np.asarray((1 + asymmetry) * versine / (distance * (distance + 1 - asymmetry)))


@lru_cache(maxsize=8)
def deflections(phase: str, asymmetry: float) -> NDArray[np.float32]:
    """1 - cos(angle) at equal steps of probability, which gives the forward peak its share of the table."""
    angles = np.geomspace(1e-9, np.pi, 40_000)
    shares = fournier_forand_cdf(angles) if phase == "ff" else henyey_greenstein_cdf(angles, asymmetry)
    table = np.interp(np.linspace(0, 1, 2**TABLE_BITS + 1), shares, 2 * np.sin(angles / 2) ** 2)
    return np.asarray(table, np.float32)


def mean_cosine(table: NDArray[np.float32]) -> float:
    return 1 - float(np.trapezoid(table.astype(float))) / (len(table) - 1)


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
        stage, left_m = np.zeros(STAGE_COLUMNS), next_length_m - top_m
        stage[[BOTTOM, TOP, ROULETTE_M]] = bottom_m, top_m, 1 / max(a, 1 / _NEVER)
        if weighting == "albedo":
            stage[FLIGHT] = 1 / max(a + b, 1 / _NEVER)
            stage[LOSS_PER_HIT] = math.log1p(a / max(b, 1e-200))
        else:
            stage[[FLIGHT, LOSS_PER_M]] = 1 / max(b, 1 / _NEVER), a
        stage[SLANT] = a * min(lengths_m[-1] - top_m, memory_m)
        stage[LEVER_M] = left_m / (1 + left_m / memory_m / 2)
        stage[PER_MISS] = 1 / (radius_m**2 + blur_m(left_m) ** 2)
        stage[PER_TILT] = 2 / (math.radians(fov_deg / 2) ** 2 + turning_per_m * left_m)
        stage[FOCUS] = _FOCUS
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


class Task(NamedTuple):
    """All that a worker needs. The grid's axes rise."""

    channel: Channel
    stages: Floats
    lengths_m: Floats
    radii_m: Floats
    fovs_deg: Floats
    seed: int
    device: str
    island_photons: int
    islands: range


class Sums(NamedTuple):
    """Over islands. Squares and products give the standard errors."""

    islands: Any
    scatterings: Any
    reflected: Floats  # [sum or squares]
    planes: Floats  # [length, sum or squares, transmitted then the delay bins]
    moments: Floats  # [length, radius, field of view, power of the detour]
    products: Floats  # The same, with the last axis twice.
    fourths: Floats  # Of the second moment without its absorption, which would underflow. They show a heavy tail.

    def plus(self, other: Self) -> Self:
        return type(self)(*map(np.add, self, other))


class GpuError(UnderwaterError):
    """There is no GPU, or the kernels do not compile or run on it."""


def run_batch(task: Task) -> Sums:
    if task.device == "cpu":
        return _run_on(CPU, task)
    try:
        from fsocore.underwater.on_cuda import CUDA

        return _run_on(CUDA, task)
    except Exception as error:  # The driver, the compiler and their bindings share no narrower class.
        _kept.purpose = _kept.banks = None
        cause = quote(" ".join([f"{type(error).__name__}:", *str(error).split()]), 200)
        raise GpuError(
            f"No CUDA GPU can be used ({cause}). It needs free memory, NVIDIA's driver and, in the "
            'project\'s folder, pip install ".[gpu]". Or pass --device cpu.'
        ) from error


def _run_on(device: Device, task: Task) -> Sums:
    channel, size, count = task.channel, task.island_photons, len(task.islands)
    grid = len(task.radii_m), len(task.fovs_deg)
    table = device.put(deflections(channel.phase, channel.asymmetry))
    # A half angle of 90° takes every photon, also one whose sine has been rounded up.
    sines = np.where(task.fovs_deg < 180, np.sin(np.radians(task.fovs_deg / 2)), 2.0)
    edges = device.put(task.radii_m**2), device.put(sines**2)
    bank, spare = _banks(device, count * size)
    totals = device.zeros((count, 2), np.float64)
    by_length: list[tuple[Floats, ...]] = []

    def key(use: int) -> np.uint64:
        return key_from(task.seed, use, task.islands.start * size)

    device.launch(*bank, size, channel.spread_m, channel.spread_slope, key(0))
    for number, row in enumerate(task.stages, 1):
        stage = device.put(row)
        device.transport(*bank, stage, table, key(2 * number))
        device.tally(*bank, size, totals)
        if row[TOP] == task.lengths_m[len(by_length)]:
            scores = device.zeros((count, FIRST_CELL + 3 * grid[0] * grid[1]), np.float64)
            device.score(*bank, size, *edges, scores)
            by_length.append(_summed(device.fetch(scores), grid, np.exp(channel.absorption_per_m * row[TOP])))
        if number < len(task.stages):
            device.resample(*bank, size, stage, key(2 * number + 1), *spare)
            bank, spare = spare, bank
    totals = device.fetch(totals)
    parts = map(np.array, zip(*by_length, strict=True))
    return Sums(count, totals[:, SCATTERINGS].sum(), _with_squares(totals[:, REFLECTED]), *parts)


def _banks(device: Device, photons: int) -> list[tuple[Any, Any]]:
    """Kept for the thread's next batch: fresh memory would cost a fifth of the time."""
    if getattr(_kept, "purpose", None) != (device, photons):
        zeros, _kept.purpose, _kept.banks = device.zeros, None, None
        _kept.banks = [(zeros((photons, BANK_COLUMNS), np.float32), zeros(photons, np.float64)) for _ in range(2)]
        _kept.purpose = device, photons
    return list(_kept.banks)


def _summed(scores: Floats, grid: tuple[int, int], gain: float) -> tuple[Floats, ...]:
    cells = scores[:, FIRST_CELL:].reshape(-1, *grid, 3).cumsum(axis=1).cumsum(axis=2)
    products, fourths = (
        np.einsum("nrfi,nrfj->rfij", cells, cells),
        np.square(np.square(gain * cells[..., 2])).sum(axis=0),
    )
    return _with_squares(scores[:, :FIRST_CELL]), cells.sum(axis=0), products, fourths


def _with_squares(values: Floats) -> Floats:
    return np.array([values.sum(axis=0), np.square(values).sum(axis=0)])
