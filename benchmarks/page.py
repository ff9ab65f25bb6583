"""The planner page against an app with one slider and one metric, in the same Chromium, turn about."""

import sys
import time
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

# Times run from the key press to the frame after the last metric changed, and after the last chart did.
WATCH = """() => {
  const read = (selector) => [...document.querySelectorAll(selector)].map((node) => node.innerHTML).join();
  const numbers = () => read('[data-testid=stMetricValue]');
  const marks = () => read('.js-plotly-plot .cartesianlayer');
  window.timing = {};
  let seen = {numbers: numbers(), charts: marks()};
  addEventListener('keydown', (event) => { timing = {pressed: event.timeStamp, changed: performance.now()}; }, true);
  const painted = (name) => requestAnimationFrame(() => setTimeout(() => {
    timing[name] = performance.now() - timing.pressed;
  }));
  new MutationObserver((changes) => {
    timing.changed = performance.now();
    const now = numbers();
    if (now !== seen.numbers) { seen.numbers = now; painted('numbers'); }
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
    page.locator("input[type=range][aria-label=Visibility]").focus()
    timings = []
    for _ in range(MOVES):
        page.keyboard.press("ArrowLeft")
        page.wait_for_timeout(700)
        page.wait_for_function("timing.numbers && performance.now() - timing.changed > 200", polling=100)
        timings.append(page.evaluate("timing"))
    page.context.close()
    return timings


def main():
    with chromium() as browser:
        starts = [(start_s(browser, MINIMAL_APP), start_s(browser, FSOCORE_APP)) for _ in range(STARTS)]
        with server(MINIMAL_APP) as (minimal, _), server() as (planner, process):
            addresses = {"minimal": minimal, "clear": planner, "dust": planner + "/?visibility_km=6&cause=dust"}
            timings = {name: [] for name in addresses}
            for _ in range(ROUNDS):
                for name, address in addresses.items():
                    timings[name] += moves_ms(browser, address)
            megabytes = psutil.Process(process.pid).memory_info().rss / 1e6

    yardstick = median(timing["numbers"] for timing in timings.pop("minimal"))
    print("| Median | Minimal app | Planner | Ratio |\n|:--|--:|--:|--:|")
    for name, moves in timings.items():
        for part in ("numbers", "charts"):
            ours = median(timing[part] for timing in moves)
            print(f"| Slider to {part}, {name} | {yardstick:.0f} ms | {ours:.0f} ms | {ours / yardstick:.2f} |")
    theirs, ours = map(median, zip(*starts, strict=True))
    print(f"| Server start to first numbers | {theirs:.2f} s | {ours:.2f} s | {ours / theirs:.2f} |")
    print(f"\nServer memory after {2 * ROUNDS} sessions and {2 * ROUNDS * MOVES} moves: {megabytes:.0f} MB")


if __name__ == "__main__":
    main()
