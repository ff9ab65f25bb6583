"""From a weather archive to a full availability result, against the `metar` package merely parsing it."""

import os
import subprocess
import tempfile
import time
import warnings
from contextlib import suppress
from pathlib import Path
from statistics import median

import pandas as pd
from metar import Metar

import fsocore
from benchmarks.inputs import half_hourly_metars, sensor_minutes, write_metar_lines
from benchmarks.processes import measure
from tests.commands import FSOCORE

REPORTS, MINUTES, REPEATS = 175_000, 5_300_000, 7


def parse_with_metar(reports):
    with warnings.catch_warnings(action="ignore"):
        for report in reports:
            with suppress(Metar.ParserError):
                Metar.Metar(report, month=1, year=2020, strict=False)


def seconds(action):
    started = time.perf_counter()
    action()
    return time.perf_counter() - started


def against_metar(label, path, reports):
    """Turn about, so that a busy moment costs each side alike."""
    fsocore.site_availability(path).as_dict()
    rounds = [
        (
            seconds(lambda: parse_with_metar(reports)),
            # Unwatched, as `metar` is: watching a process's memory takes a share of its cores.
            seconds(
                lambda: subprocess.run([*FSOCORE, "availability", path, "--json"], capture_output=True, check=True)
            ),
            seconds(lambda: fsocore.site_availability(path).as_dict()),
        )
        for _ in range(REPEATS)
    ]
    theirs, whole, call = map(median, zip(*rounds, strict=True))
    print(
        f"| {label} | {theirs:.1f} s | {call:.2f} s, {theirs / call:.1f}x | {whole:.2f} s, {theirs / whole:.1f}x |",
        flush=True,
    )


def main(folder):
    lines, table, minutes = (folder / name for name in ("metars.txt", "iem.csv", "minutes.csv"))
    times, reports = half_hourly_metars(REPORTS)
    write_metar_lines(lines, times, reports)
    others = dict.fromkeys(["tmpf", "relh", "sknt", "alti", "vsby", *(f"other{n}" for n in range(20))], "M")
    pd.DataFrame({"station": "EXMP", "valid": times, **others, "metar": reports}).to_csv(table, index=False)
    print("| Input | `metar` parses it | Python call | Whole command |\n|:--|--:|--:|--:|")
    against_metar(f"{REPORTS:,} METAR lines", lines, reports)
    against_metar("The same as an IEM table", table, reports)
    if real := os.environ.get("FSOCORE_REAL_DATA"):
        delhi = Path(real, "weather", "iem_delhi.csv.gz")
        against_metar(
            "Delhi, real", delhi, pd.read_csv(delhi, dtype=str, on_bad_lines="skip")["metar"].dropna().tolist()
        )

    print("\n| Job | Time | Peak memory |\n|:--|--:|--:|")
    sensor_minutes(MINUTES).to_csv(minutes, index=False)
    largest = measure(*FSOCORE, "availability", minutes)
    print(f"| {MINUTES:,} one-minute rows | {largest.seconds:.1f} s | {largest.megabytes:,.0f} MB |", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ["FSOCORE_HOME"] = home
        main(Path(home))
