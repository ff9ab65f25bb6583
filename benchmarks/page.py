"""The planner page against an app with one slider and one metric, in the same Chromium, turn about."""

import sys
import time
from collections import defaultdict
from itertools import product
from pathlib import Path
from statistics import median

import psutil

from tests.browser.harness import FSOCORE_APP, chromium, server

STARTS, ROUNDS, MOVES = 7, 3, 20
MINIMAL_APP = [
    *(sys.executable, "-m", "streamlit", "run", str(Path(__file__).with_name("minimal_app.py"))),
    *("--server.address", "127.0.0.1", "--browser.gatherUsageStats", "false", "--server.port"),
]
VALUE = "[data-testid=stMetricValue]"
SLIDER = "input[type=range][aria-label=Visibility]"
SHOWN = """() => ({
  numbers: document.querySelector('[data-testid=stMetricValue]').textContent,
  charts: [...document.querySelectorAll('.js-plotly-plot')].at(-1)?.textContent,
})"""

# Times run from the key press to the frame after the last metric changed, and after the last chart did.
WATCH = """() => {
  const read = (selector) => [...document.querySelectorAll(selector)].map((node) => node.innerHTML).join();
  const numbers = () => read('[data-testid=stMetricValue]');
  window.timing = {};
  let seen = numbers();
  addEventListener('keydown', (event) => { timing = {pressed: event.timeStamp, changed: performance.now()}; }, true);
  const painted = (name) => requestAnimationFrame(() => setTimeout(() => {
    timing[name] = performance.now() - timing.pressed;
  }));
  new MutationObserver((changes) => {
    timing.changed = performance.now();
    const now = numbers();
    if (now !== seen) { seen = now; painted('numbers'); }
    if (changes.some((change) => change.target.closest?.('.js-plotly-plot .main-svg'))) painted('charts');
  }).observe(document.body, {subtree: true, childList: true, characterData: true, attributes: true});
}"""


def open_page(browser, address):
    page = browser.new_context(viewport={"width": 1440, "height": 1500}).new_page()
    page.goto(address)
    page.locator(VALUE).first.wait_for()
    return page


def start_s(browser, command):
    context = browser.new_context()
    page = context.new_page()
    started = time.perf_counter()
    with server(command) as (address, _):
        page.goto(address, wait_until="commit")
        page.wait_for_function(f"document.querySelector('{VALUE}')?.textContent", polling=10)
        elapsed = time.perf_counter() - started
    context.close()
    return elapsed


def moves_ms(browser, address):
    page = open_page(browser, address)
    page.wait_for_timeout(3000)
    page.evaluate(WATCH)
    page.locator(SLIDER).focus()
    timings = []
    for _ in range(MOVES):
        page.keyboard.press("ArrowLeft")
        page.wait_for_timeout(700)
        page.wait_for_function("timing.numbers && performance.now() - timing.changed > 200", polling=100)
        timings.append(page.evaluate("timing"))
    page.context.close()
    return timings


def driven_ms(browser, address):
    """The same moves on the test driver's clock, which adds its own round trips to both apps."""
    page = open_page(browser, address)
    page.wait_for_timeout(3000)
    slider, timings = page.locator(SLIDER), []
    for _ in range(MOVES):
        before = page.evaluate(SHOWN)
        started = time.perf_counter()
        slider.press("ArrowLeft")
        timings.append({})
        for part in before:
            if before[part]:
                page.wait_for_function(f"(before) => ({SHOWN})().{part} !== before", arg=before[part])
                timings[-1][part] = 1000 * (time.perf_counter() - started)
        page.wait_for_timeout(500)
    page.context.close()
    return timings


def main():
    clocks = {"in the page": moves_ms, "test driver": driven_ms}
    timings = defaultdict(list)
    with chromium() as browser:
        starts = [(start_s(browser, MINIMAL_APP), start_s(browser, FSOCORE_APP)) for _ in range(STARTS)]
        with server(MINIMAL_APP) as (minimal, _), server() as (planner, process):
            addresses = {"minimal": minimal, "haze": planner, "dust": planner + "/?visibility_km=6&cause=dust"}
            for _, clock, name in product(range(ROUNDS), clocks, addresses):
                timings[clock, name] += clocks[clock](browser, addresses[name])
            megabytes = psutil.Process(process.pid).memory_info().rss / 1e6

    print("| Median | Clock | Minimal app | Planner | Ratio |\n|:--|:--|--:|--:|--:|")
    for clock, part, name in product(clocks, ("numbers", "charts"), ("haze", "dust")):
        theirs = median(timing["numbers"] for timing in timings[clock, "minimal"])
        ours = median(timing[part] for timing in timings[clock, name])
        print(f"| Slider to {part}, {name} | {clock} | {theirs:.0f} ms | {ours:.0f} ms | {ours / theirs:.2f} |")
    theirs, ours = map(median, zip(*starts, strict=True))
    print(f"| Server start to first numbers | test driver | {theirs:.2f} s | {ours:.2f} s | {ours / theirs:.2f} |")
    print(f"\nServer memory after {4 * ROUNDS} sessions and {4 * ROUNDS * MOVES} moves: {megabytes:.0f} MB")


if __name__ == "__main__":
    main()
