"""Test functions whose minimum of 0 lies away from the origin, towards which some swarms drift."""

import numpy as np

from fsocore.ml.optimisers import minimise

DIMENSIONS, BOUND = 6, 5.0
FUNCTIONS = {
    "sphere": lambda x: (x * x).sum(axis=-1),
    "rastrigin": lambda x: (x * x + 10 - 10 * np.cos(2 * np.pi * x)).sum(axis=-1),
    "rosenbrock": lambda x: (100 * (x[..., 1:] + 1 - (x[..., :-1] + 1) ** 2) ** 2 + x[..., :-1] ** 2).sum(axis=-1),
}


def final_values(function, method, runs=20):
    """Each run has a shift of its own, of 30 to 80% of the way to a wall in every dimension."""

    def run(seed):
        rng = np.random.default_rng(1000 + seed)
        shift = BOUND * rng.uniform(0.3, 0.8, DIMENSIONS) * rng.choice([-1, 1], DIMENSIONS)
        wall = np.full(DIMENSIONS, BOUND)
        return minimise(lambda places: FUNCTIONS[function](places - shift), -wall, wall, method, seed=seed).value

    return np.array(list(map(run, range(runs))))
