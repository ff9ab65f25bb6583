"""What reading a file costs: peak memory beside its size, what the server keeps, and how soon a limit is refused."""

import gzip
import io
import os
import resource
import subprocess
import tempfile
import time
import zipfile
from functools import partial
from pathlib import Path

import openpyxl
import pandas as pd
import psutil

from benchmarks.inputs import half_hourly_metars, minutes_of_weather, sensor_minutes
from tests.browser.harness import chromium, server
from tests.commands import FSOCORE

CAP_BYTES, UPLOADS, SESSION_WAIT_S = 2_000_000_000, 4, 10
HEAD, ROW = b"time,visibility_m\n", b"2020-01-01 00:00,100\n"


def peak_mb(*arguments):
    """As the kernel counts it, so that no short peak is missed."""
    report = "import atexit, sys; atexit.register(lambda: print(open('/proc/self/status').read(), file=sys.stderr))"
    command = [FSOCORE[0], "-P", "-c", f"{report}; import fsocore.__main__", *map(str, arguments)]
    started = time.perf_counter()
    status = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    return int(status.split("VmHWM:")[1].split()[0]) * 1024 / 1e6, time.perf_counter() - started


def layouts(megabytes):
    """Each with a function that writes it at about this size."""
    write = partial(pd.DataFrame.to_csv, index=False)
    yield "Nine columns of a sensor", partial(write, sensor_minutes(15_400 * megabytes))
    minutes = minutes_of_weather(38_800 * megabytes)
    yield "Time and visibility alone", partial(write, minutes[["time", "visibility_m"]])
    german = minutes[["time", "visibility_m", "rain_mm_h"]][: 33_400 * megabytes]
    yield (
        "With rain, day first, decimal commas",
        partial(write, german, sep=";", decimal=",", date_format="%d.%m.%Y %H:%M"),
    )
    times, reports = half_hourly_metars(11_500 * megabytes, "10min", "1976")
    yield "Time and METAR", partial(write, pd.DataFrame({"time": times, "metar": reports}))


def memory(folder):
    path = folder / "weather.csv"
    sensor_minutes(100).to_csv(path, index=False)
    idle_mb, _ = peak_mb("availability", path)
    print(f"Idle, after 100 rows: {idle_mb:.0f} MB\n\n| Layout | Size | Time | Peak above idle |\n|:--|--:|--:|--:|")
    for megabytes in (51, 200):
        for label, write in layouts(megabytes):
            write(path)
            (used_mb, seconds), size_mb = peak_mb("availability", path), path.stat().st_size / 1e6
            print(
                f"| {label} | {size_mb:.0f} MB | {seconds:.1f} s | {(used_mb - idle_mb) / size_mb:.1f}x |", flush=True
            )
    sensor_minutes(15_400 * 200).to_parquet(path)
    used_mb, seconds = peak_mb("availability", path)
    print(
        f"| The nine columns as Parquet | as above | {seconds:.1f} s | {(used_mb - idle_mb) / 200:.1f}x |", flush=True
    )


def zipped(name, data):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr(name, data)
    return stream.getvalue()


def oversized(path):
    """Writes each in turn, and gives its label."""
    for label, make in {
        "A header of 100,000 empty columns": lambda: b"," * 100_000 + b"\n" + ROW * 20_000,
        "1,999 columns over short rows": lambda: b"a," * 1998 + b"a\n" + ROW * 90_000,
        "11 million rows": lambda: HEAD + ROW * 11_000_000,
        "90 million short rows": lambda: b"a\n" + b"1\n" * 90_000_000,
        "300 million cells": lambda: b"a," * 999 + b"a\n" + (b"1," * 999 + b"1\n") * 300_000,
        "One line of 90 MB": lambda: HEAD + b"1" * 90_000_000,
        "One line of 900 MB": lambda: HEAD + b"1" * 900_000_000,
        "A gzip of 10 GB": lambda: gzip.compress(HEAD) + gzip.compress((ROW[:-1] + b" " * 479 + b"\n") * 10**5) * 200,
        "A zip of 1.1 GB": lambda: zipped("a.csv", HEAD + ROW * 53_000_000),
        "Parquet of 20 million rows": lambda: pd.DataFrame({"visibility_m": range(20_000_000)}).to_parquet(),
    }.items():
        path.write_bytes(make())
        yield label
    os.truncate(path, 3_000_000_000)
    yield "A file of 3 GB"
    for cell in ("CZ900000", "XFD1048576"):
        workbook = openpyxl.Workbook()
        workbook.active["A1"], workbook.active[cell] = "time", "x"
        workbook.save(path)
        yield f"A workbook with a value in {cell}"


def refusals(folder):
    cap = partial(resource.setrlimit, resource.RLIMIT_AS, (CAP_BYTES, CAP_BYTES))
    readers = ["availability"], ["predict", "--out", folder / "out.csv"], ["network"], ["train", "--data"]
    print("\n| Refused, with memory capped at 2 GB | Slowest of five commands |\n|:--|--:|")
    for label in oversized(path := folder / "large"):
        slowest_s = 0
        for command in (*readers, ["air", "forecast", "--target", "pm10"]):
            started = time.perf_counter()
            done = subprocess.run([*FSOCORE, *command, path], capture_output=True, preexec_fn=cap, timeout=60)
            slowest_s = max(slowest_s, time.perf_counter() - started)
            assert done.returncode == 2 and b"damaged" not in done.stderr, (label, command, done.stderr[-500:])
        print(f"| {label} | {slowest_s:.2f} s |", flush=True)


def sessions(folder):
    """Streamlit waits two minutes for a browser to come back, which is cut short here."""
    os.environ["STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL"] = str(SESSION_WAIT_S)
    path = folder / "upload.csv"
    with chromium() as browser, server() as (address, process):

        def now_mb():
            return psutil.Process(process.pid).memory_info().rss / 1e6

        def upload(rows, seed):
            sensor_minutes(rows + seed).to_csv(path, index=False)
            page = browser.new_context().new_page()
            page.set_default_timeout(120_000)
            page.goto(f"{address}/availability")
            page.get_by_test_id("stMetric").first.wait_for()
            page.locator("input[type=file]").first.set_input_files(path)
            page.get_by_role("textbox", name="Keep as a site").wait_for()
            page.locator("[data-test-script-state=notRunning]").wait_for()
            return page.context

        upload(20_000, 0).close()
        time.sleep(SESSION_WAIT_S + 2)
        idle_mb = now_mb()
        contexts = [upload(15_400 * 51, seed) for seed in range(UPLOADS)]
        open_mb, status = now_mb(), Path(f"/proc/{process.pid}/status").read_text()
        for context in contexts:
            context.close()
        time.sleep(SESSION_WAIT_S + 5)
        first_mb = now_mb()
        for context in [upload(15_400 * 51, UPLOADS + seed) for seed in range(UPLOADS)]:
            context.close()
        time.sleep(SESSION_WAIT_S + 5)
        print(
            f"\nThe server with {UPLOADS} uploads of {path.stat().st_size / 1e6:.0f} MB: idle {idle_mb:.0f} MB, "
            f"peak {int(status.split('VmHWM:')[1].split()[0]) * 1024 / 1e6:.0f} MB, while open {open_mb:.0f} MB, "
            f"after they closed {first_mb:.0f} MB, and after as many again {now_mb():.0f} MB."
        )


if __name__ == "__main__":
    for part in (memory, refusals, sessions):
        with tempfile.TemporaryDirectory() as os.environ["FSOCORE_HOME"]:
            part(Path(os.environ["FSOCORE_HOME"]))
