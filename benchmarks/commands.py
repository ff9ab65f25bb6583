"""Whole commands and API calls, on small and large inputs, with peak memory."""

import os
import sys
import tempfile
import time
import timeit
from pathlib import Path
from statistics import median

import numpy as np
import pandas as pd

import fsocore
from benchmarks.processes import measure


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


def command(label, *arguments, repeats=3):
    runs = [measure(sys.executable, "-m", "fsocore", *arguments) for _ in range(repeats)]
    seconds, megabytes = median(run.seconds for run in runs), median(run.megabytes for run in runs)
    print(f"| {label} | {seconds:.2f} s | {megabytes:,.0f} MB |", flush=True)


def study_commands(folder):
    os.environ["FSOCORE_HOME"], log = folder, Path(folder, "log.csv")
    for rows in (1500, 1_000_000):
        command(f"`fsocore dataset`, {rows:,} rows", "dataset", "--rows", rows, "--out", log)
    command("`fsocore train --models rf`", "train", "--models", "rf")
    command("`fsocore explain`, that forest", "explain", "--run", "latest", repeats=1)
    command("`fsocore explain`, a second time", "explain", "--run", "latest")
    command("`fsocore plan --model`, that forest", "plan", "--visibility-km", 2, "--model", "latest/rf")
    for rows in (10_000, 100_000, 1_000_000):
        table = minutes_of_weather(rows)
        noise = np.random.default_rng(1).lognormal(0, 0.1, rows)
        fsocore.write_table(table.assign(attenuation_db_km=noise * 13_000 / table["visibility_m"]), log)
        command(f"`fsocore train --data`, {rows:,} rows", "train", "--data", log, repeats=1)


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
        study_commands(folder)

    frame = minutes_of_weather(500_000)
    fsocore.predict(frame[:1000])
    started = time.perf_counter()
    fsocore.predict(frame)
    print(f"| `predict()`, 500,000 rows, warm | {time.perf_counter() - started:.2f} s | |")
    calls = timeit.repeat(lambda: fsocore.plan(fsocore.Weather(2)), number=1, repeat=200)
    print(f"| `plan()`, warm | {1000 * median(calls):.1f} ms | |")


if __name__ == "__main__":
    main()
