"""The optimisers against niapy and on shifted functions; then skill, time and memory on the real files."""

import json
import os
import sys
import tempfile
import timeit
from pathlib import Path

import numpy as np
from niapy.algorithms.basic import GreyWolfOptimizer, ParticleSwarmAlgorithm
from niapy.problems import Problem
from niapy.task import Task
from scipy import stats

from benchmarks.processes import measure
from benchmarks.shifted_functions import FUNCTIONS, final_values
from fsocore.ml.optimisers import METHODS, minimise

FILES = {
    "uci_air_quality.csv": "CO(GT)",
    "kaggle_july_2021.csv": "target_carbon_monoxide",
    "beijing_pm25_2010_2012.csv": "pm2.5",
}
# One search alone for its time, then with those that tell whether the goose and the separation helped.
RIVALS = "lstm,ggo-lstm,random-lstm,ggo-bss-lstm"
LSTMS = {("CO(GT)", 1): ("ggo-lstm", RIVALS), ("CO(GT)", 6): (RIVALS,)}


class Free(Problem):
    def _evaluate(self, x):
        return x[0]


def overhead():
    """With an objective that costs nothing: 10 agents, 100 iterations, 10 dimensions."""
    wall = np.ones(10)
    runs = {name: lambda name=name: minimise(lambda x: x[:, 0], -wall, wall, name) for name in METHODS}
    for kind in (ParticleSwarmAlgorithm, GreyWolfOptimizer):
        runs[f"niapy {kind.__name__}"] = lambda kind=kind: kind(10, seed=0).run(Task(Free(10, -1, 1), max_evals=1010))
    for name, run in runs.items():
        print(f"{name}: {min(timeit.repeat(run, number=1, repeat=15)) / 1010 * 1e6:.1f} µs an evaluation")


def shifted():
    for function in FUNCTIONS:
        found = {method: final_values(function, method) for method in METHODS}
        for method, values in found.items():
            p = stats.wilcoxon(values, found["random"], alternative="less").pvalue if method != "random" else 1
            print(f"{function}, {method}: median {np.median(values):.3g}, p against random search {p:.2g}")


def real(folder):
    for name, target in FILES.items():
        for horizon_h in (1, 6, 24):
            for own in ("default", *LSTMS.get((target, horizon_h), ())):
                flags = ["--target", target, "--horizon-h", horizon_h, "--models", own, "--json"]
                seconds, megabytes, output = measure(
                    sys.executable, "-m", "fsocore", "air", "evaluate", folder / name, *flags
                )
                found = json.loads(output)
                skills = {each["name"]: (round(each["skill"], 3), each.get("coverage_pct")) for each in found["models"]}
                print(
                    f"{name}, {horizon_h} h: {seconds:.1f} s, {megabytes:.0f} MB, {skills}",
                    *found["findings"],
                    flush=True,
                )


if __name__ == "__main__":
    overhead()
    shifted()
    if data := os.environ.get("FSOCORE_REAL_DATA"):
        with tempfile.TemporaryDirectory() as os.environ["FSOCORE_HOME"]:
            real(Path(data) / "air")
