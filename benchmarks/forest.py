"""The tree kernel against scikit-learn, on the shipped forest. Refitting it takes about 8 minutes."""

import os
import timeit
from functools import partial
from statistics import median

import numpy as np

from fsocore.ml.planner_forest import forest_matrix, planner_forest
from fsocore.ml.planner_training import ForestRecipe, fit, training_rows
from fsocore.ml.planning_set import planning_set


def main():
    recipe = ForestRecipe()
    theirs, ours = fit(recipe, *training_rows(recipe)), planner_forest().trees
    fresh = planning_set(200_000, np.random.default_rng(1))
    rows = forest_matrix(fresh.weather, fresh.wavelength_nm)
    difference = np.abs(ours.mean_and_spread(rows)[0] - theirs.predict(rows)).max()
    print(f"Largest difference in log attenuation: {difference:.1e}\n")

    print("| Rows | Threads | scikit-learn | Kernel | Ratio |\n|--:|--:|--:|--:|--:|")
    for count, repeats in ((1, 300), (200_000, 9)):
        for threads in (1, os.cpu_count()):
            theirs.n_jobs = threads
            calls = partial(theirs.predict, rows[:count]), partial(ours.mean_and_spread, rows[:count], threads)
            rounds = [[median(timeit.repeat(call, number=1, repeat=3)) for call in calls] for _ in range(repeats)]
            slow, fast = map(median, zip(*rounds, strict=True))
            print(f"| {count:,} | {threads} | {1000 * slow:.3g} ms | {1000 * fast:.3g} ms | {slow / fast:.1f} |")


if __name__ == "__main__":
    main()
