"""What happens to an island of photons at a plane: launch, scoring, and splitting and roulette.

Islands never mix, so each is an independent estimate, and their scatter is an honest standard error.
"""

import math
from typing import Any

from fsocore.underwater.photon import BANK_COLUMNS, DETOUR, HITS, NEW_HITS, ROULETTE_M, UX, UY, UZ, X, Y
from fsocore.underwater.randomness import advanced, exponential, f32, on_circle, portable, stream, u64, uniform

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
