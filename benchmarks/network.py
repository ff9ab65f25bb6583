"""Many links against one, as whole commands on ten years of half-hourly weather, and the page at 1,000."""

import os
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import numpy as np
import pandas as pd

from benchmarks.availability import REPORTS, half_hourly_metars
from benchmarks.processes import measure
from benchmarks.study_pages import answer_s, opening_s
from tests.browser.harness import chromium, server


def mesh(count):
    """Sites about 900 m apart on a rough grid, each joined to the next across and up. A third have radios."""
    rng, side = np.random.default_rng(0), int(np.sqrt(count / 2)) + 2
    places = np.indices((side, side)).reshape(2, -1).T * [0.008, 0.011] + rng.normal(0, 0.002, (side**2, 2)) + [51, 0]
    ends = np.array([(at, at + step) for at in range(side * (side - 1)) for step in (1, side) if (at + 1) % side])[
        :count
    ]
    table = pd.DataFrame(places[ends].reshape(-1, 4).round(6), columns=["a_lat", "a_lon", "b_lat", "b_lon"])
    return table.assign(
        name=[f"Link {number}" for number in range(count)],
        weather="metars.txt",
        target_pct=rng.choice([97, 99, 99.9], count),
        power_dbm=rng.uniform(15, 25, count).round(1),
        a_height_m=rng.integers(15, 60, count),
        b_height_m=rng.integers(15, 60, count),
        radio_ghz=np.where(rng.random(count) < 1 / 3, "80", ""),
    )


def lengths_only(count):
    lengths_km = np.random.default_rng(0).uniform(0.1, 3, count).round(3)
    return mesh(count)[["name", "weather", "target_pct"]].assign(length_km=lengths_km)


def page_timings(folder):
    mesh(1000).to_csv(folder / "links.csv", index=False)
    with chromium() as browser, server() as (address, _):
        page = browser.new_context(viewport={"width": 1440, "height": 1500}).new_page()
        first, *warm = (opening_s(page, address + "/network", 2) for _ in range(4))
        print(f"Page: opens in {median(warm):.2f} s (first {first:.1f} s)")
        uploads = page.get_by_test_id("stSidebar").locator("input[type=file]")
        answer_s(page, lambda: uploads.nth(1).set_input_files(folder / "metars.txt"), "metars.txt")
        time.sleep(3)
        upload_s = answer_s(page, lambda: uploads.nth(0).set_input_files(folder / "links.csv"), "of 1,000 links")
        box, choices = page.get_by_role("combobox", name="Link: choose"), []
        for number in range(900, 905):
            box.click()
            box.fill(f"Link {number}")
            before = page.get_by_test_id("stAlert").last.inner_text()
            started = time.perf_counter()
            page.get_by_role("option", name=f"Link {number}").click()
            while page.get_by_test_id("stAlert").last.inner_text() == before:
                time.sleep(0.01)
            page.locator("[data-test-script-state=notRunning]").wait_for()
            choices.append(time.perf_counter() - started)
        print(f"1,000 links: judged in {upload_s:.1f} s, and another link opens in {median(choices):.2f} s")


def main(folder):
    times, reports = half_hourly_metars(REPORTS)
    lines = (f"{at:%Y%m%d%H%M} {report}=\n" for at, report in zip(times, reports, strict=True))
    (folder / "metars.txt").write_text("".join(lines))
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
    page_timings(folder)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ["FSOCORE_HOME"] = home
        main(Path(home))
