"""One photon's way from one plane to the next. The CPU's lanes, the GPU's threads and the drawn paths all use it.

A photon is (x, y, z, ux, uy, uz, detour, hits, limit): metres, direction cosines, how much further it has flown than
advanced along the axis, its scatterings, and the detour at which it loses the roulette.
"""

import math
from typing import Any

from fsocore.underwater.phase import TABLE_BITS
from fsocore.underwater.randomness import advanced, bits, exponential, f32, i32, on_circle, portable, stream, u32, u64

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
