"""How long the study's pages take to open and to answer, and how the planner fares during training."""

import os
import tempfile
import time
from statistics import median

from benchmarks.page import moves_ms
from fsocore.runs.jobs import events
from fsocore.study.settings import TrainSettings
from fsocore.study.training import train_in_background
from tests.browser.harness import chromium, server

CHARTS = {"": 4, "data": 5, "training": 6, "leaderboard": 5, "explain": 5}
REPEATS = 5


def opening_s(page, url, charts):
    """A new session, from the request to its last chart."""
    page.goto("about:blank")
    started = time.perf_counter()
    page.goto(url, wait_until="commit")
    page.wait_for_function(f"document.querySelectorAll('.js-plotly-plot').length >= {charts}", polling=20)
    return time.perf_counter() - started


def answer_s(page, act, text):
    """Until the text shows and the page has finished."""
    started = time.perf_counter()
    act()
    page.get_by_text(text).first.wait_for()
    page.locator("[data-test-script-state=notRunning]").wait_for()
    return time.perf_counter() - started


def a_million_rows(page, address):
    def choose(label, option):
        page.get_by_role("combobox", name=label).first.click()
        page.get_by_role("combobox", name=label).first.fill(option)
        return page.get_by_role("option", name=option, exact=True).click

    opening_s(page, address + "/data", CHARTS["data"])
    yield "make them", answer_s(page, choose("Rows", "1,000,000"), "Download these 1,000,000 rows")
    yield "plot another column", answer_s(page, choose("Distribution of", "Humidity"), "Humidity: distribution")
    yield "filter", answer_s(page, page.get_by_role("button", name="clear", exact=True).click, "these 542,667 rows")


def slider_ms(browser, address):
    timings = moves_ms(browser, address)
    return ", ".join(f"{median(timing[part] for timing in timings):.0f}" for part in ("numbers", "charts")) + " ms"


def main():
    print("| Action | Time |\n|:--|--:|")
    with chromium() as browser, server() as (address, _):
        page = browser.new_context(viewport={"width": 1440, "height": 1500}).new_page()
        for path, charts in CHARTS.items():
            first, *warm = (opening_s(page, f"{address}/{path}", charts) for _ in range(REPEATS + 1))
            print(f"| Open /{path} | {median(warm):.2f} s (first visit {first:.2f} s) |", flush=True)
        for action, seconds in a_million_rows(page, address):
            print(f"| A million rows: {action} | {seconds:.2f} s |", flush=True)
        page.close()
        print(f"| Planner slider to numbers and charts, idle | {slider_ms(browser, address)} |")
        run = train_in_background(TrainSettings())
        while not any("losses" in event for event in events(run)):
            time.sleep(1)
        print(f"| The same, while the full study trains | {slider_ms(browser, address)} |")
        assert run.status == "running"
        run.cancel()
        while not run.has_results:
            time.sleep(0.2)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ["FSOCORE_HOME"] = home
        main()
