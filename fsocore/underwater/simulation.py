"""Running a request: batches spread over cores, a GPU or a cluster, and added in their own order."""

import math
import os
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

import numpy as np

from fsocore.core.arrays import Floats
from fsocore.core.quantities import DEVICE, JOBS
from fsocore.jobs.machine import gpu_name
from fsocore.jobs.workers import workers
from fsocore.underwater.batch import GpuError, Sums, Task, deflections, plan_stages, run_batch
from fsocore.underwater.channel import Channel
from fsocore.underwater.request import USUAL_FOV_DEG, USUAL_RADIUS_M, Request
from fsocore.underwater.result import Simulation, direct_part, received_power, summarise
from fsocore.underwater.transport import (
    BANK_COLUMNS,
    PATH_STEPS,
    TOP,
    follow,
    key_from,
)

_CPU_ISLANDS, _GPU_ISLANDS, _GPU_SCORES = 64, 16_384, 2**22
# Fewer could reach a precision by luck.
_LEAST_ISLANDS_TO_STOP = 256
_REQUEST_KEYS = ("photons", "precision_pct", "weighting", "seed")


def simulate_underwater(
    water: str | None,
    length_m: Any,
    radius_m: Any = USUAL_RADIUS_M,
    fov_deg: Any = USUAL_FOV_DEG,
    *,
    jobs: int | None = None,
    device: str = "auto",
    scheduler: str | None = None,
    on_progress: Callable[[float], None] | None = None,
    **settings: Any,
) -> Simulation:
    """Send photons through water, for one link or a grid of them.

    Args:
        water: `clear`, `coastal`, `harbour`, a Jerlov type such as `jerlov-ii`, or `custom`.
        length_m, radius_m, fov_deg: The length and the receiver's radius in m, and its full field of view in degrees.
            Each may be a list.
        jobs: How many cores to use. By default, all.
        device: `auto`, `cpu` or `cuda`.
        scheduler: The address of a Dask cluster.
        on_progress: Called with the share that is done.
        settings: `photons`, `precision_pct`, `weighting`, `seed`, and the beam and the water as docs/inputs.md lists
            them.

    Returns:
        A result whose `received`, `transmittance`, `delay_spread_ns` and `impulse` each have a `value` and a `stderr`
        array, NaN where too noisy. Powers are shares of the launched power. `.cells()` and `.as_dict()` are the
        command's output.

    References:
        Optics Express 30(8), 12835 (2022). docs/underwater.md has the method.
    """
    own = {key: settings.pop(key) for key in _REQUEST_KEYS if key in settings}
    request = Request.of(Channel.of(water, **settings), length_m, radius_m, fov_deg, **own)
    return run_request(request, jobs, device, scheduler, on_progress)


def run_request(
    request: Request,
    jobs: int | None = None,
    device: str = "auto",
    scheduler: str | None = None,
    on_progress: Callable[[float], None] | None = None,
) -> Simulation:
    jobs, device = None if jobs is None else int(JOBS.check(jobs)), DEVICE.check(device)
    # A cluster's GPUs cannot be seen from here, so they are used only if asked for.
    if device == "auto" and not scheduler and gpu_name():
        # Only the run itself shows whether the kernels compile for this GPU, and whether its batches fit.
        with suppress(GpuError):
            return _run_on("cuda", request, jobs, scheduler, on_progress)
    return _run_on("cuda" if device == "cuda" else "cpu", request, jobs, scheduler, on_progress)


def _run_on(
    device: str, request: Request, jobs: int | None, scheduler: str | None, on_progress: Callable[[float], None] | None
) -> Simulation:
    started = time.perf_counter()
    grid = request.lengths_m, request.radii_m, request.fovs_deg
    stages = plan_stages(request.channel, request.weighting, request.lengths_m, request.radii_m[0], request.fovs_deg[0])
    per_batch = _CPU_ISLANDS if device == "cpu" else min(_GPU_ISLANDS, _GPU_SCORES // (len(grid[1]) * len(grid[2])))
    direct = direct_part(request)

    def tasks() -> Iterator[Task]:
        for first in range(0, request.islands, per_batch):
            islands = range(first, min(first + per_batch, request.islands))
            yield Task(request.channel, stages, *grid, request.seed, device, request.island_photons, islands)

    def share_done(sums: Sums) -> float:
        share = float(sums.islands / request.islands)
        if request.precision_pct and sums.islands >= _LEAST_ISLANDS_TO_STOP:
            value, error, _ = received_power(request, sums, direct)
            worst = float(np.max(error / np.maximum(value, math.ulp(0)), initial=1e-12))
            share = max(share, (request.precision_pct / 100 / worst) ** 2)
        return min(share, 1.0)

    total: Sums | None = None
    if not scheduler:  # More threads than cores would only take memory.
        jobs = 1 if device == "cuda" else jobs and min(jobs, os.cpu_count() or 1)
    with workers(jobs, scheduler) as spread:
        # Batches that were already under way at the end are dropped, so that their number makes no difference.
        for sums in spread(run_batch, tasks()):
            total = sums if total is None else total.plus(sums)
            share = share_done(total)
            if on_progress:
                on_progress(share)
            if share == 1:
                break
    assert total is not None
    return summarise(request, total, direct, device, time.perf_counter() - started)


def photon_paths(channel: Channel, length_m: float, count: int = 60) -> Floats:
    """[photon, corner, (x, y, z)], with NaN after a path's end. One that ends in the water lost the roulette."""
    stage = plan_stages(channel, "continuous", np.array([length_m]), length_m, 180)[0]
    stage[TOP] = length_m
    corners, bank = np.full((count, PATH_STEPS + 2, 3), np.nan), np.zeros((count, BANK_COLUMNS), np.float32)
    keys, table = (key_from(0, 0, 0), key_from(0, 1, 0)), deflections(channel.phase, channel.asymmetry)
    follow(corners, bank, np.zeros(count), stage, table, channel.spread_m, channel.spread_slope, keys)
    return corners


if __name__ == "__main__":  # Fills Numba's cache at installation.
    photon_paths(Channel.of(), 1.0)
    simulate_underwater("harbour", 10, photons=1000, device="cpu")
