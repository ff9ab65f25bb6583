"""Swarm optimisers behind one interface. Each moves a whole population at once, inside the cube from -1 to 1."""

from collections.abc import Callable, Generator
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from fsocore.core.arrays import Floats

LEAST_AGENTS = 3


class Round(NamedTuple):
    """What a method knows when it moves. `leaders` are the three best places so far, the best first."""

    places: Floats
    values: Floats
    leaders: Floats
    number: int
    share: float
    stalled: int


class Search(NamedTuple):
    """`curve` is the best value after each round, of which the first is the random start."""

    best: Floats
    value: float
    curve: Floats


# Started with the first round, a method yields new places and is sent each next round.
Moves = Generator[Floats, Round, None]


def minimise(
    objective: Callable[[Floats], ArrayLike],
    low: ArrayLike,
    high: ArrayLike,
    method: str = "ggo",
    agents: int = 10,
    iterations: int = 100,
    seed: int = 0,
) -> Search:
    """`objective` gives a value for each row. Every method makes `agents * (iterations + 1)` evaluations."""
    if agents < LEAST_AGENTS:
        raise ValueError(f"A swarm needs at least {LEAST_AGENTS} agents.")
    middle, half = np.add(high, low) / 2, np.subtract(high, low) / 2
    rng, curve, stalled = np.random.default_rng(seed), np.empty(iterations + 1), 0
    places = rng.uniform(-1, 1, (agents, len(middle)))
    leaders, leading, moves = places[:0], curve[:0], None
    for number in range(iterations + 1):
        values = np.fmin(objective(middle + half * places), np.inf)  # A NaN counts as the worst.
        pooled = np.concatenate([leading, values])
        best = pooled.argsort(kind="stable")[:3]
        stalled = stalled + 1 if number and best[0] == 0 else 0
        leaders, leading = np.concatenate([leaders, places])[best], pooled[best]
        curve[number] = leading[0]
        if number < iterations:
            known = Round(places, values, leaders, number + 1, number / iterations, stalled)
            moved = moves.send(known) if moves else next(moves := METHODS[method](known, rng))
            places = np.maximum(np.minimum(moved, 1), -1)
    return Search(middle + half * leaders[0], float(leading[0]), curve)


def _encircled(leader: Floats, places: Floats, share: float, draws: Floats) -> Floats:
    """X* - A |C X* - X|, with A shrinking from ±2 to 0. The goose, the wolf and the whale all have this step."""
    return np.asarray(leader - (4 - 4 * share) * (draws[0] - 0.5) * np.abs(2 * draws[1] * leader - places))


def _led_by_three(known: Round, places: Floats, rng: np.random.Generator) -> Floats:
    return np.asarray(
        _encircled(known.leaders[:, None], places, known.share, rng.random((2, 3, *places.shape))).sum(0) / 3
    )


def _spiral(leader: Floats, places: Floats, draw: Floats) -> Floats:
    turn = 2 * draw - 1
    return np.asarray(np.abs(leader - places) * (np.exp(turn) * np.cos(2 * np.pi * turn)))


def _goose(known: Round, rng: np.random.Generator) -> Moves:
    """Algorithm 1 of Ben Ghorbal et al. 2024. It leaves D open: here it is uniform from -1 to 0, towards the leader."""
    agents = len(known.places)
    explorers = agents // 2
    while True:
        explorers = min(explorers + (known.stalled >= 2), agents - 1)
        places, leader, z = known.places[rng.permutation(agents)], known.leaders[0], 1 - known.share**2
        if known.number % 2:
            d, w = rng.random((2, *places.shape))
            known = yield places - (2 + 2 * z) * d * w * (places - leader)
            continue
        own, draws = places[:explorers], rng.random((10, explorers, 1))
        r3, turn, r4, r5 = draws[2:6]
        w1, w2, w3, w4 = 2 * draws[6:]
        first, second, third = places[rng.random((explorers, agents)).argsort()[:, :3].T]
        paddled = w1 * first + z * w2 * (second - third) + (1 - z) * w3 * (own - first)
        is_near = (4 - 4 * known.share) * np.abs(draws[0] - 0.5) < 1
        flown = np.where(is_near, _encircled(leader, own, known.share, draws), paddled)
        spiralled = w4 * _spiral(leader, own, turn) + 2 * w1 * (r4 + r5) * leader
        known = yield np.concatenate(
            [np.where(r3 < 0.5, flown, spiralled), _led_by_three(known, places[explorers:], rng)]
        )


def _particles(known: Round, rng: np.random.Generator) -> Moves:
    """Kennedy and Eberhart 1995, with Clerc's constriction."""
    speeds, own_best, own_value = np.zeros_like(known.places), known.places, known.values
    while True:
        own_best = np.where((known.values < own_value)[:, None], known.places, own_best)
        own_value, pulls = np.minimum(known.values, own_value), rng.random((2, *speeds.shape))
        pull = pulls[0] * (own_best - known.places) + pulls[1] * (known.leaders[0] - known.places)
        # A particle that has hit a wall stops there, or it would stay stuck to it.
        speeds = 0.7298 * speeds * (np.abs(known.places) < 1) + 1.4962 * pull
        known = yield known.places + speeds


def _wolves(known: Round, rng: np.random.Generator) -> Moves:
    """Mirjalili et al. 2014."""
    while True:
        known = yield _led_by_three(known, known.places, rng)


def _whales(known: Round, rng: np.random.Generator) -> Moves:
    """Mirjalili and Lewis 2016."""
    while True:
        places, leader, draws = known.places, known.leaders[0], rng.random((5, len(known.places), 1))
        is_near = (4 - 4 * known.share) * np.abs(draws[0] - 0.5) < 1
        prey = np.where(is_near, leader, places[(draws[4, :, 0] * len(places)).astype(int)])
        circled = _encircled(prey, places, known.share, draws)
        known = yield np.where(draws[2] < 0.5, circled, _spiral(leader, places, draws[3]) + leader)


def _at_random(known: Round, rng: np.random.Generator) -> Moves:
    while True:
        yield rng.uniform(-1, 1, known.places.shape)


METHODS: dict[str, Callable[[Round, np.random.Generator], Moves]] = {
    "ggo": _goose,
    "pso": _particles,
    "gwo": _wolves,
    "woa": _whales,
    "random": _at_random,
}
