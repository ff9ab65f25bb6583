"""Whole commands and API calls, on small and large inputs, with peak memory."""

import os
import subprocess
import sys
import tempfile
import time
import timeit
from pathlib import Path
from statistics import median

import numpy as np
import pandas as pd

import fsocore

# A child inherits its parent's peak memory, so a small go-between starts each command.
LAUNCHER = """
import resource, subprocess, sys, time
started = time.perf_counter()
subprocess.run([sys.executable, "-m", "fsocore", *sys.argv[1:]], check=True, stdout=subprocess.DEVNULL)
print(time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1000)
"""


def minutes_of_weather(rows):
    rng = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "time": pd.date_range("2010-01-01", periods=rows, freq="min"),
            "visibility_m": rng.integers(20, 50_000, rows),
            "rain_mm_h": (rng.exponential(3, rows) * (rng.random(rows) < 0.1)).round(2),
            "temperature_c": rng.normal(12, 9, rows).round(2),
            "humidity_pct": rng.uniform(0, 100, rows).round(1),
        }
    )


def command(label, *arguments):
    runs = [subprocess.check_output([sys.executable, "-c", LAUNCHER, *map(str, arguments)]).split() for _ in range(3)]
    seconds, megabytes = (median(map(float, column)) for column in zip(*runs, strict=True))
    print(f"| {label} | {seconds:.2f} s | {megabytes:,.0f} MB |", flush=True)


def main():
    print("| Job | Time | Peak memory |\n|:--|--:|--:|")
    command("`fsocore --help`", "--help")
    command("`fsocore plan`", "plan", "--visibility-km", 2)
    with tempfile.TemporaryDirectory() as folder:
        source, out = Path(folder, "weather.csv"), Path(folder, "out.csv")
        if real := os.environ.get("FSOCORE_REAL_DATA"):
            for name in ("iem_jfk.txt", "iem_delhi.csv.gz"):
                command(f"`fsocore predict`, {name}", "predict", Path(real, "weather", name), "--out", out)
        for rows in (50, 500_000, 5_000_000):
            minutes_of_weather(rows).to_csv(source, index=False)
            command(f"`fsocore predict`, {rows:,} rows", "predict", source, "--out", out)

    frame = minutes_of_weather(500_000)
    fsocore.predict(frame[:1000])
    started = time.perf_counter()
    fsocore.predict(frame)
    print(f"| `predict()`, 500,000 rows, warm | {time.perf_counter() - started:.2f} s | |")
    calls = timeit.repeat(lambda: fsocore.plan(fsocore.Weather(2)), number=1, repeat=200)
    print(f"| `plan()`, warm | {1000 * median(calls):.1f} ms | |")


if __name__ == "__main__":
    main()
