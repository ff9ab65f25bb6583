"""Many links against one, as whole commands on ten years of half-hourly weather."""

import os
import sys
import tempfile
from pathlib import Path
from statistics import median

import numpy as np

from benchmarks.availability import REPORTS
from benchmarks.inputs import half_hourly_metars, mesh, write_metar_lines
from benchmarks.processes import measure


def lengths_only(count):
    lengths_km = np.random.default_rng(0).uniform(0.1, 3, count).round(3)
    return mesh(count)[["name", "weather", "target_pct"]].assign(length_km=lengths_km)


def main(folder):
    write_metar_lines(folder / "metars.txt", *half_hourly_metars(REPORTS))
    print("| Table | Links | Time | Times one link | Peak memory |\n|:--|--:|--:|--:|--:|")
    for label, make in (("A mesh with coordinates", mesh), ("Lengths only", lengths_only)):
        one_s = None
        for count in (1, 1000, 10_000):
            make(count).to_csv(folder / "links.csv", index=False)
            command = sys.executable, "-m", "fsocore", "network", folder / "links.csv", "--json"
            runs = [measure(*command) for _ in range(3 if count < 10_000 else 1)]
            seconds = median(run.seconds for run in runs)
            one_s = one_s or seconds
            print(
                f"| {label} | {count:,} | {seconds:.2f} s | {seconds / one_s:.1f} | {runs[0].megabytes:,.0f} MB |",
                flush=True,
            )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ["FSOCORE_HOME"] = home
        main(Path(home))
