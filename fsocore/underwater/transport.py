"""Photon transport: one photon's way between two planes, what happens to an island at a plane, and the CPU's loops.

It is one file because Numba's cache notices a change only to the file that a kernel stands in.

Each photon gets a stream of its own from its number, so no result depends on who computes it, or when.

A photon is (x, y, z, ux, uy, uz, detour, hits, limit): metres, direction cosines, how much further it has flown than
advanced along the axis, its scatterings, and the detour at which it loses the roulette.

Islands never mix, so each is an independent estimate, and their scatter is an honest standard error.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numba.extending import register_jitable

from fsocore.jobs.machine import kernel

Function = TypeVar("Function", bound=Callable[..., Any])


f32, i32, u32, u64 = np.float32, np.int32, np.uint32, np.uint64
OPTIONS: dict[str, Any] = {"error_model": "numpy", "fastmath": {"contract", "nsz"}}
_GOLDEN = 0x9E3779B97F4A7C15


def portable(function: Function) -> Function:
    """Compiled into whichever kernel calls it, on a CPU or a GPU."""
    register_jitable(forceinline=True, **OPTIONS)(function)
    return function


def key_from(seed: int, use: int, first_photon: int) -> np.uint64:
    """The key of one use of random numbers, for a bank that starts at this photon of the whole run."""
    key = int(np.random.SeedSequence([seed, use]).generate_state(1, u64)[0])
    return u64((key + first_photon * _GOLDEN) % 2**64)


@portable
def stream(key: Any, slot: Any) -> tuple[Any, Any]:
    """A photon's first state: its own output of SplitMix64 (Steele et al. 2014)."""
    word = u64(key) + u64(slot) * u64(_GOLDEN)
    word = (word ^ (word >> u64(30))) * u64(0xBF58476D1CE4E5B9)
    word = (word ^ (word >> u64(27))) * u64(0x94D049BB133111EB)
    word ^= word >> u64(31)
    return u32(word >> u64(32)), u32((word & u64(0xFFFFFFFF)) | u64(1))


@portable
def advanced(first: Any, second: Any) -> tuple[Any, Any]:
    """The next state of xoroshiro64* (Blackman and Vigna 2021)."""
    second = u32(second ^ first)
    rotated = u32(u32(first << u32(26)) | u32(first >> u32(6)))
    return u32(rotated ^ second ^ u32(second << u32(9))), u32(u32(second << u32(13)) | u32(second >> u32(19)))


@portable
def bits(first: Any) -> Any:
    return u32(first * u32(0x9E3779BB))


@portable
def uniform(first: Any) -> Any:
    """A state's number, strictly between 0 and 1."""
    return f32(i32(u32(bits(first) >> u32(8)) | u32(1))) * f32(2.0**-24)


@portable
def exponential(first: Any) -> Any:
    """-ln(uniform), to float32's precision. A call to the C library would stop the loop from vectorising."""
    word = f32(uniform(first)).view(np.int32)
    exponent = i32(i32(word - i32(0x3F3504F3)) >> i32(23))
    mantissa = i32(word - i32(exponent << i32(23))).view(np.float32)
    ratio = (mantissa - f32(1)) / (mantissa + f32(1))
    square = ratio * ratio
    series = f32(2) + square * (f32(2 / 3) + square * (f32(2 / 5) + square * f32(2 / 7)))
    return f32(exponent) * f32(-0.6931471805599453) - ratio * series


@portable
def on_circle(first: Any) -> tuple[Any, Any]:
    """The cosine and sine of a uniform angle, from Taylor's series at a quarter of it."""
    quarter = (uniform(first) - f32(0.5)) * f32(1.5707963267948966)
    square = quarter * quarter
    sine = quarter * (f32(1) + square * (f32(-1 / 6) + square * (f32(1 / 120) + square * f32(-1 / 5040))))
    cosine = f32(1) + square * (
        f32(-1 / 2) + square * (f32(1 / 24) + square * (f32(-1 / 720) + square * f32(1 / 40320)))
    )
    sine, cosine = f32(2) * sine * cosine, f32(1) - f32(2) * sine * sine
    return f32(1) - f32(2) * sine * sine, f32(2) * sine * cosine


# A phase function is a table of so many bits of probability.
TABLE_BITS = 12
# The columns of a bank, which holds photons as they cross a plane.
X, Y, UX, UY, UZ, DETOUR, HITS, NEW_HITS = range(8)
BANK_COLUMNS = 8
# The first columns of a stage: its planes, the mean flight, and the weight lost per metre and per collision (nepers).
BOTTOM, TOP, FLIGHT, LOSS_PER_M, LOSS_PER_HIT, ROULETTE_M = range(6)
# A detour is paid for in weight up to this many absorption lengths, and after that by the chance of being dropped.
SAFE_DETOUR = 1.0


@portable
def departure(bank: Any, slot: Any, stage: Any, key: Any) -> tuple[Any, Any, Any]:
    """A banked photon, and the two words of its random state."""
    first, second = stream(key, slot)
    limit = f32(stage[ROULETTE_M]) * (f32(SAFE_DETOUR) + exponential(first))
    first, second = advanced(first, second)
    place = bank[slot, X], bank[slot, Y], f32(stage[BOTTOM])
    return (*place, bank[slot, UX], bank[slot, UY], bank[slot, UZ], f32(0), f32(0), limit), first, second


@portable
def deflection(table: Any, first: Any) -> tuple[Any, Any]:
    """The two entries of the table between which the next scattering's 1 - cos(angle) lies."""
    row = u64(bits(first) >> u32(32 - TABLE_BITS))
    return table[row], table[row + u64(1)]


@portable
def step(photon: Any, first: Any, second: Any, bounds: Any, top: Any, flight: Any) -> tuple[Any, Any, Any, Any]:
    """A flight and a scattering, with no branch. Also returns the random state, and whether the photon is done."""
    x, y, z, ux, uy, uz, detour, hits, limit = photon
    between = f32(i32(bits(first) & u32(2 ** (32 - TABLE_BITS) - 1))) * f32(2.0 ** (TABLE_BITS - 32))
    versine = bounds[0] + between * (bounds[1] - bounds[0])
    first, second = advanced(first, second)
    length = exponential(first) * flight
    first, second = advanced(first, second)
    cosine, sine = on_circle(first)
    first, second = advanced(first, second)

    reached = z + length * uz
    plane = top if uz > f32(0) else f32(0)
    leaves = (reached >= top) | (reached < f32(0))
    length = (plane - z) / uz if leaves else length
    versine = f32(0) if leaves else versine
    x, y, z = x + length * ux, y + length * uy, plane if leaves else reached
    detour += length * (f32(1) - uz)
    hits += f32(0) if leaves else f32(1)

    # This frame around the direction has no singular pole (Duff et al. 2017).
    sideways = f32(math.sqrt(versine * (f32(2) - versine)))
    across, up = sideways * cosine, sideways * sine
    along = across * ux + up * uy
    kept = f32(1) - versine - along / (f32(1) + abs(uz))
    uz = (f32(1) - versine) * uz - (along if uz > f32(0) else -along)
    turned = x, y, z, across + kept * ux, up + kept * uy, uz, detour, hits, limit
    return turned, first, second, leaves | (detour > limit)


@portable
def arrive(bank: Any, weights: Any, slot: Any, stage: Any, photon: Any) -> None:
    """Bank a photon that is done. One that points backwards has crossed the source's plane."""
    x, y, z, ux, uy, uz, detour, hits, limit = photon
    bank[slot, X], bank[slot, Y], bank[slot, UX], bank[slot, UY], bank[slot, UZ] = x, y, ux, uy, uz
    bank[slot, DETOUR] += detour
    bank[slot, HITS] += hits
    bank[slot, NEW_HITS] = hits
    loss = stage[LOSS_PER_M] * (z - stage[BOTTOM] + detour) + stage[LOSS_PER_HIT] * hits
    won = max(0.0, detour / stage[ROULETTE_M] - SAFE_DETOUR)
    weights[slot] = 0.0 if detour > limit else weights[slot] * math.exp(won - loss)


# The other columns of a stage, for `_promise`: the cost of flying aslant, how far ahead a heading still counts,
# the cost of missing the receiver and its field of view, and the share of the island that is chosen for those.
SLANT, LEVER_M, PER_MISS, PER_TILT, FOCUS = range(ROULETTE_M + 1, ROULETTE_M + 6)
STAGE_COLUMNS = FOCUS + 1
# The columns of an island's totals.
REFLECTED, SCATTERINGS = range(2)
# The impulse response's bins are equal in log(detour). The first and the last also take what lies beyond them.
DELAY_BINS, BINS_PER_DECADE, LEAST_DETOUR_M = 56, 8, 2.2372e-4
# An island's scores at one length: transmitted weight, the bins, then three moments of the detour for each receiver.
FIRST_CELL = 1 + DELAY_BINS


@portable
def launch(bank: Any, weights: Any, start: Any, size: Any, spread_m: Any, spread_slope: Any, key: Any) -> None:
    """Gaussian in place and in slope."""
    for slot in range(u64(start), u64(start + size)):
        x, y, slope_x, slope_y = f32(0), f32(0), f32(0), f32(0)
        if spread_m > 0 or spread_slope > 0:
            first, second = stream(key, slot)
            x, y, first, second = _gaussian_pair(first, second, f32(spread_m))
            slope_x, slope_y, first, second = _gaussian_pair(first, second, f32(spread_slope))
        uz = f32(1) / f32(math.sqrt(f32(1) + slope_x * slope_x + slope_y * slope_y))
        bank[slot, X], bank[slot, Y], bank[slot, UX], bank[slot, UY], bank[slot, UZ] = (
            x, y, slope_x * uz, slope_y * uz, uz
        )  # fmt: skip
        bank[slot, DETOUR], bank[slot, HITS], weights[slot] = 0, 0, 1 / size


@portable
def _gaussian_pair(first: Any, second: Any, spread: Any) -> tuple[Any, Any, Any, Any]:
    radius = spread * f32(math.sqrt(f32(2) * exponential(first)))
    first, second = advanced(first, second)
    cosine, sine = on_circle(first)
    first, second = advanced(first, second)
    return radius * cosine, radius * sine, first, second


@portable
def count(bank: Any, weights: Any, start: Any, size: Any, totals: Any) -> None:
    """Add up the stage's scatterings, and take out the photons that went back over the source's plane."""
    reflected, scatterings = 0.0, 0.0
    for slot in range(u64(start), u64(start + size)):
        scatterings += bank[slot, NEW_HITS]
        backward = weights[slot] * (bank[slot, UZ] < 0)
        reflected += backward
        weights[slot] -= backward
    totals[REFLECTED] += reflected
    totals[SCATTERINGS] += scatterings


@portable
def score(bank: Any, weights: Any, start: Any, size: Any, squared_radii: Any, squared_sines: Any, scores: Any) -> None:
    """Scattered light only. Each photon goes to the smallest receiver that takes it; the larger ones add it later."""
    transmitted = 0.0
    for slot in range(u64(start), u64(start + size)):
        weight = weights[slot] * (bank[slot, HITS] > 0)
        transmitted += weight
        off_axis = bank[slot, X] * bank[slot, X] + bank[slot, Y] * bank[slot, Y]
        tilt = bank[slot, UX] * bank[slot, UX] + bank[slot, UY] * bank[slot, UY]
        if (off_axis <= squared_radii[-1]) & (tilt <= squared_sines[-1]) & (weight > 0):
            ring, cone, detour = 0, 0, float(bank[slot, DETOUR])
            for edge in range(len(squared_radii)):
                ring += off_axis > squared_radii[edge]
            for edge in range(len(squared_sines)):
                cone += tilt > squared_sines[edge]
            cell = FIRST_CELL + 3 * (ring * len(squared_sines) + cone)
            scores[cell] += weight
            scores[cell + 1] += weight * detour
            scores[cell + 2] += weight * detour * detour
            scores[1 + delay_bin(detour)] += weight
    scores[0] = transmitted


@portable
def delay_bin(detour_m: Any) -> int:
    return min(int(BINS_PER_DECADE * math.log10(max(detour_m / LEAST_DETOUR_M, 1.0))), DELAY_BINS - 1)


@portable
def _promise(bank: Any, slot: Any, stage: Any) -> tuple[Any, Any]:
    """Roughly how likely a photon is to get through, and to be received. A poor guess costs time, never a bias."""
    ux, uy, versine = bank[slot, UX], bank[slot, UY], max(1.0 - bank[slot, UZ], 0.0)
    miss_x, miss_y = bank[slot, X] + stage[LEVER_M] * ux, bank[slot, Y] + stage[LEVER_M] * uy
    slant = 1 + stage[SLANT] * versine
    through = 1 / (slant * slant)
    astray = 1 + stage[PER_MISS] * (miss_x * miss_x + miss_y * miss_y) + stage[PER_TILT] * versine
    return through, through / astray


@portable
def resample(
    bank: Any, weights: Any, start: Any, size: Any, stage: Any, key: Any, new_bank: Any, new_weights: Any
) -> None:
    """Refill the island by a comb over weight times promise. Each photon's expected weight stays what it was."""
    first, end = u64(start), u64(start + size)
    all_through, all_received = 0.0, 0.0
    for slot in range(first, end):
        through, received = _promise(bank, slot, stage)
        all_through += weights[slot] * through
        all_received += weights[slot] * received
    filled = first
    if all_received > 0:
        per_through, per_received = size * (1 - stage[FOCUS]) / all_through, size * stage[FOCUS] / all_received
        teeth = float(uniform(stream(key, start)[0]))
        for slot in range(first, end):
            through, received = _promise(bank, slot, stage)
            copies_per_weight = per_through * through + per_received * received
            teeth += weights[slot] * copies_per_weight
            while filled < min(first + u64(teeth), end):
                for column in range(BANK_COLUMNS):
                    new_bank[filled, column] = bank[slot, column]
                new_weights[filled] = 1 / copies_per_weight
                filled += u64(1)
    for slot in range(filled, end):  # An island that has died out still needs somewhere to fly.
        for column in range(BANK_COLUMNS):
            new_bank[slot, column] = column == UZ
        new_weights[slot] = 0.0


# On a CPU, photons advance side by side in lanes, so that the compiler vectorises their step.
_LANES = 128
PATH_STEPS = 600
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


def _follow(
    corners: Any, bank: Any, weights: Any, stage: Any, table: Any, spread_m: float, spread_slope: float, keys: Any
) -> None:
    launch(bank, weights, 0, len(bank), spread_m, spread_slope, keys[0])
    for slot in range(len(bank)):
        photon, first, second = departure(bank, slot, stage, keys[1])
        is_done = False
        for corner in range(PATH_STEPS + 1):
            corners[slot, corner, 0], corners[slot, corner, 1], corners[slot, corner, 2] = photon[:3]
            if is_done:
                break
            bounds = deflection(table, first)
            photon, first, second, is_done = step(photon, first, second, bounds, f32(stage[TOP]), f32(stage[FLIGHT]))


class Device(NamedTuple):
    zeros: Callable[..., Any]
    put: Callable[..., Any]
    fetch: Callable[..., Any]
    launch: Callable[..., Any]
    transport: Callable[..., Any]
    tally: Callable[..., Any]
    score: Callable[..., Any]
    resample: Callable[..., Any]


_LOOPS = (_launch, _transport, _count, _score, _resample)
CPU = Device(np.zeros, np.asarray, np.asarray, *(kernel(loop, **OPTIONS) for loop in _LOOPS))
follow = kernel(_follow, **OPTIONS)
