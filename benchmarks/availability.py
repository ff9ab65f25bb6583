"""From a weather archive to a full availability result, against the `metar` package merely parsing it."""

import gzip
import os
import subprocess
import sys
import tempfile
import time
import warnings
from contextlib import suppress
from pathlib import Path
from statistics import median

import numpy as np
import pandas as pd
from metar import Metar

import fsocore
from benchmarks.commands import command, minutes_of_weather
from benchmarks.processes import measure
from benchmarks.study_pages import opening_s
from tests.browser.harness import chromium, server

REPORTS, MINUTES, REPEATS, CHARTS = 175_000, 5_300_000, 3, 7
FSOCORE = [sys.executable, "-m", "fsocore"]
_WEATHER = ["", "", "", "", "BR ", "HZ ", "FG ", "-RA ", "RA BR ", "+SHRA ", "-SN ", "DU ", "VCFG "]
# From a key press on the length slider until the verdict and every chart have changed.
_UPDATE_MS = """async (slider) => {
  const read = () => [document.querySelector('[data-testid=stAlert]').innerText,
                      document.querySelector('.chart-grid figure').drawn];
  const before = read(), started = performance.now();
  slider.dispatchEvent(new KeyboardEvent('keydown', { key: 'ArrowLeft', bubbles: true }));
  slider.dispatchEvent(new KeyboardEvent('keyup', { key: 'ArrowLeft', bubbles: true }));
  while (read().some((now, at) => now === before[at])) await new Promise(requestAnimationFrame);
  await new Promise(requestAnimationFrame);
  return performance.now() - started;
}"""


def half_hourly_metars(count):
    rng = np.random.default_rng(0)
    times = pd.date_range("2015-01-01", periods=count, freq="30min")
    metres = np.minimum(rng.lognormal(9, 1.3, count) // 50 * 50, 9999).astype(int)
    numbers = [
        rng.integers(low, high, count) for low, high in ((0, 36), (0, 30), (1, 60), (5, 35), (0, 6), (985, 1040))
    ]
    reports = [
        f"METAR EXMP {at:%d%H%M}Z {way:02}0{knots:02}KT {seen:04} {weather}SCT{base:03} BKN{2 * base:03} "
        f"{air:02}/{air - drier:02} Q{hpa:04} NOSIG"
        for at, seen, weather, way, knots, base, air, drier, hpa in zip(
            times, metres, rng.choice(_WEATHER, count), *numbers, strict=True
        )
    ]
    return times, reports


def sensor_minutes(rows):
    """Nine columns, and hardly two visibilities alike."""
    rng, table = np.random.default_rng(1), minutes_of_weather(rows)
    others = {"wind_m_s": (0, 20), "wind_direction_deg": (0, 360), "pressure_hpa": (980, 1040), "battery_v": (11, 14)}
    table["visibility_m"] += rng.random(rows).round(2)
    return table.assign(**{name: rng.uniform(*span, rows).round(1) for name, span in others.items()})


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
            seconds(lambda: fsocore.site_availability(path).as_dict()),
            measure(*FSOCORE, "availability", path, "--json").seconds,
        )
        for _ in range(REPEATS)
    ]
    theirs, call, whole = map(median, zip(*rounds, strict=True))
    print(
        f"| {label} | {theirs:.1f} s | {call:.2f} s, {theirs / call:.1f}x | {whole:.2f} s, {theirs / whole:.1f}x |",
        flush=True,
    )


def refusal(label, path):
    started = time.perf_counter()
    assert subprocess.run([*FSOCORE, "availability", path], capture_output=True).returncode == 2
    print(f"| Refusing {label} | {time.perf_counter() - started:.2f} s | |", flush=True)


def page_timings(sites):
    with chromium() as browser, server() as (address, _):
        page = browser.new_context(viewport={"width": 1440, "height": 1500}).new_page()
        for site in sites:
            first, *warm = (opening_s(page, f"{address}/availability?site={site}", CHARTS) for _ in range(REPEATS + 1))
            moves = []
            for _ in range(12):
                time.sleep(1)
                moves.append(page.get_by_role("slider").first.evaluate(_UPDATE_MS) / 1000)
            print(
                f"| Page, {site}: open; change the length | {median(warm):.2f} s (first {first:.1f} s); "
                f"{median(moves):.2f} s (worst {max(moves):.2f} s) | |",
                flush=True,
            )


def main(folder):
    lines, table, minutes = (folder / name for name in ("metars.txt", "iem.csv", "minutes.csv"))
    times, reports = half_hourly_metars(REPORTS)
    lines.write_text("".join(f"{at:%Y%m%d%H%M} {report}=\n" for at, report in zip(times, reports, strict=True)))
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
    command("A built-in site", "availability", "--site", "jfk")
    command("The METARs, with the report", "availability", lines, "--report", folder / "report.html")
    for rows in (MINUTES // 10, MINUTES // 2, MINUTES):
        sensor_minutes(rows).to_csv(minutes, index=False)
        command(f"{rows:,} one-minute rows", "availability", minutes, repeats=1)
    for name, path in (("metars", lines), ("minutes", minutes)):
        fsocore.keep_site(fsocore.read_record(path), name)
    page_timings(["jfk", "metars", "minutes"])
    bomb = folder / "bomb.csv.gz"
    bomb.write_bytes(gzip.compress(b"time,visibility_m\n") + gzip.compress(b"2020-01-01 00:00,100\n" * 10**6) * 500)
    refusal("a gzip of 10 GB", bomb)
    minutes.write_bytes(b"time,visibility_m\n" + b"2020-01-01 00:00,100\n" * 11 * 10**6)
    refusal("11 million rows", minutes)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ["FSOCORE_HOME"] = home
        main(Path(home))
