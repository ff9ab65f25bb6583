"""A batch on one core: photons advance side by side in lanes, so that the compiler vectorises their step."""

from collections.abc import Callable
from typing import Any

import numpy as np

from fsocore.runs.kernels import kernel
from fsocore.underwater import islands, phase, photon, randomness
from fsocore.underwater.batch import Device
from fsocore.underwater.islands import count, launch, resample, score
from fsocore.underwater.photon import FLIGHT, TOP, arrive, deflection, departure, step
from fsocore.underwater.randomness import OPTIONS, f32, portable, u64

_LANES = 128
_LOW, _HIGH = 9, 10


@portable
def _lane(lanes: Any, at: Any) -> Any:
    place, direction = (lanes[0, at], lanes[1, at], lanes[2, at]), (lanes[3, at], lanes[4, at], lanes[5, at])
    return (*place, *direction, lanes[6, at], lanes[7, at], lanes[8, at])


@portable
def _keep(lanes: Any, at: Any, moved: Any) -> None:
    lanes[0, at], lanes[1, at], lanes[2, at], lanes[3, at], lanes[4, at], lanes[5, at] = moved[:6]
    lanes[6, at], lanes[7, at], lanes[8, at] = moved[6:]


def _transport(bank: Any, weights: Any, stage: Any, table: Any, key: Any) -> None:
    lanes, words = np.zeros((_HIGH + 1, _LANES), np.float32), np.zeros((3, _LANES), np.uint32)
    photons, top, flight = u64(len(weights)), f32(stage[TOP]), f32(stage[FLIGHT])
    # A lane whose slot is past the bank's end is idle: it goes on flying a copy, which is never banked.
    slots, done = np.full(_LANES, photons), np.arange(_LANES).astype(np.uint32)
    done_count, started, arrived = u64(_LANES), u64(0), u64(0)
    while arrived < photons:
        for place in range(done_count):
            at = done[place]
            if slots[at] < photons:
                arrive(bank, weights, slots[at], stage, _lane(lanes, at))
                arrived += u64(1)
            fresh, words[0, at], words[1, at] = departure(bank, min(started, photons - u64(1)), stage, key)
            _keep(lanes, at, fresh)
            slots[at] = started
            started += u64(1)
        # In a loop of its own: with the table's reads in it, the next loop would not vectorise.
        for at in range(_LANES):
            lanes[_LOW, at], lanes[_HIGH, at] = deflection(table, words[0, at])
        for at in range(_LANES):
            moved, words[0, at], words[1, at], words[2, at] = step(
                _lane(lanes, at), words[0, at], words[1, at], (lanes[_LOW, at], lanes[_HIGH, at]), top, flight
            )
            _keep(lanes, at, moved)
        done_count = u64(0)
        for at in range(_LANES):
            done[done_count] = at
            done_count += u64(words[2, at])


def _launch(bank: Any, weights: Any, size: int, spread_m: float, spread_slope: float, key: Any) -> None:
    for start in range(0, len(weights), size):
        launch(bank, weights, start, size, spread_m, spread_slope, key)


def _count(bank: Any, weights: Any, size: int, totals: Any) -> None:
    for island in range(len(totals)):
        count(bank, weights, island * size, size, totals[island])


def _score(bank: Any, weights: Any, size: int, squared_radii: Any, squared_sines: Any, scores: Any) -> None:
    for island in range(len(scores)):
        score(bank, weights, island * size, size, squared_radii, squared_sines, scores[island])


def _resample(bank: Any, weights: Any, size: int, stage: Any, key: Any, new_bank: Any, new_weights: Any) -> None:
    for start in range(0, len(weights), size):
        resample(bank, weights, start, size, stage, key, new_bank, new_weights)


def compiled(loop: Any) -> Callable[..., None]:
    return kernel(loop, islands, phase, photon, randomness, **OPTIONS)


CPU = Device(np.zeros, np.asarray, np.asarray, *map(compiled, (_launch, _transport, _count, _score, _resample)))
