"""A batch of islands taken through every stage, on either device, and boiled down to sums."""

import threading
from collections.abc import Callable
from typing import Any, NamedTuple, Self

import numpy as np

from fsocore.physics.arrays import Floats
from fsocore.underwater.channel import Channel
from fsocore.underwater.islands import FIRST_CELL, REFLECTED, SCATTERINGS
from fsocore.underwater.phase import deflections
from fsocore.underwater.photon import BANK_COLUMNS, TOP
from fsocore.underwater.randomness import key_from

_kept = threading.local()


class Device(NamedTuple):
    zeros: Callable[..., Any]
    put: Callable[..., Any]
    fetch: Callable[..., Any]
    launch: Callable[..., Any]
    transport: Callable[..., Any]
    tally: Callable[..., Any]
    score: Callable[..., Any]
    resample: Callable[..., Any]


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


def device_named(name: str) -> Device:
    if name == "cuda":
        from fsocore.underwater.on_cuda import CUDA

        return CUDA
    from fsocore.underwater.on_cpu import CPU

    return CPU


def run_batch(task: Task) -> Sums:
    device, channel, size, count = device_named(task.device), task.channel, task.island_photons, len(task.islands)
    grid = len(task.radii_m), len(task.fovs_deg)
    table = device.put(deflections(channel.phase, channel.asymmetry))
    # A half angle of 90° takes every photon, also one whose sine has been rounded up.
    sines = np.where(task.fovs_deg < 180, np.sin(np.radians(task.fovs_deg / 2)), 2.0)
    edges = device.put(task.radii_m**2), device.put(sines**2)
    bank, spare = _banks(task.device, count * size)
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


def _banks(name: str, photons: int) -> list[tuple[Any, Any]]:
    """Kept for the thread's next batch: fresh memory would cost a fifth of the time."""
    if getattr(_kept, "purpose", None) != (name, photons):
        zeros, _kept.banks = device_named(name).zeros, []
        _kept.banks = [(zeros((photons, BANK_COLUMNS), np.float32), zeros(photons, np.float64)) for _ in range(2)]
        _kept.purpose = name, photons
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
