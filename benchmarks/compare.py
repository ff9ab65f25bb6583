"""Comparing equipment on ten years of half-hourly weather: on the page, and for many links against one."""

import os
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import fsocore
from benchmarks.availability import REPORTS
from benchmarks.inputs import half_hourly_metars, mesh, write_metar_lines
from benchmarks.pages import opening_s, slide, until_drawn
from benchmarks.processes import measure
from fsocore.link.catalogue import shipped
from tests.browser.harness import chromium, server

# 5 terminals, 5 radios with their dishes, and their 25 pairs.
TERMINALS, RADIOS = "paper,fixed-short-10g,fixed-four-beam,tracked-medium,tracked-long-25g", "e-band-10g,microwave-23"
PLACE = {"latitude": "51", "longitude": "0"}
REPEATS = 5


def command_s(*arguments):
    runs = [measure(sys.executable, "-m", "fsocore", *arguments, "--json") for _ in range(3)]
    return median(run.seconds for run in runs)


def one_link(folder):
    record = fsocore.read_record(folder / "metars.txt")
    fsocore.keep_site(record, "Site")
    print("| Options | A call | The command | Opening the page | A new length on the page |\n|--:|--:|--:|--:|--:|")
    with chromium() as browser, server() as (address, _):
        page = browser.new_context(viewport={"width": 1440, "height": 900}).new_page()
        print(
            f"A server's first visit: {opening_s(page, f'{address}/compare?site=Site&latitude=51&longitude=0'):.2f} s",
            file=sys.stderr,
        )
        for names in ({"terminals": TERMINALS, "radios": RADIOS}, {}):
            calls = []
            for turn in range(REPEATS):
                started = time.perf_counter()
                result = fsocore.compare(record, fsocore.Link(length_km=1 + turn / 7), **PLACE | names)
                result.as_dict()
                calls.append(time.perf_counter() - started)
            url = f"{address}/compare?site=Site" + "".join(f"&{key}={own}" for key, own in (PLACE | names).items())
            opened = median(opening_s(page, f"{url}&length_km={2 + turn / 9}") for turn in range(REPEATS))
            moved = median(until_drawn(page, slide("Link length")(page, turn)) for turn in range(REPEATS))
            flags = [word for key, own in (PLACE | names).items() for word in (f"--{key}", own)]
            times = median(calls), command_s("compare", folder / "metars.txt", *flags), opened, moved
            print(f"| {len(result.options)} | {' | '.join(f'{own:.2f} s' for own in times)} |", flush=True)


def many_links(folder):
    terminals, radios = sum(own.price is not None for own in shipped().terminals.values()), len(shipped().radio_sets)
    print(f"\nThe cheapest of {(terminals + 1) * (radios + 1) - 1} priced options for each link:\n")
    print("| Targets | 1 link | 1,000 links | Ratio |\n|:--|--:|--:|--:|")
    for label, flags in (
        ("Each link's own", ()),
        ("10 Gbit/s for 99%, 1 for 99.9%", ("--targets", "10 at 99; 1 at 99.9")),
    ):
        seconds = []
        for count in (1, 1000):
            mesh(count).drop(columns=["target_pct"] if flags else []).to_csv(folder / "links.csv", index=False)
            seconds.append(command_s("network", folder / "links.csv", "--choose-equipment", *flags))
        print(f"| {label} | {seconds[0]:.2f} s | {seconds[1]:.2f} s | {seconds[1] / seconds[0]:.1f} |", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ["FSOCORE_HOME"] = home
        write_metar_lines(Path(home) / "metars.txt", *half_hourly_metars(REPORTS))
        one_link(Path(home))
        many_links(Path(home))
