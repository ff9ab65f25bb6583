"""How long each page takes to open on a warm server, and to answer its usual interaction."""

import time
from statistics import median

import psutil

from fsocore.jobs.run import own_runs
from tests.browser.harness import chromium, listed_option, server

REPEATS = 3
_ALL_DRAWN = """() => document.querySelector('[data-test-script-state=notRunning]')
  && document.querySelector('.js-plotly-plot')
  && [...document.querySelectorAll('.chart-grid figure')].every((figure) => figure.drawn?.startsWith(figure.spec))"""
# A slider's own label changes before the server has answered, so the charts tell when it has.
_CHARTS = "[...document.querySelectorAll('.chart-grid figure')].map((figure) => figure.spec).join()"


def until_drawn(page, act):
    """From the action until a chart has changed, the script has ended and every chart is drawn."""
    page.evaluate(f"void (window.before = {_CHARTS})")
    started = time.perf_counter()
    act()
    page.wait_for_function(f"() => ({_ALL_DRAWN})() && {_CHARTS} !== window.before", polling=25, timeout=60_000)
    return time.perf_counter() - started


def opening_s(page, url):
    page.goto("about:blank")
    return until_drawn(page, lambda: page.goto(url, wait_until="commit"))


def slide(label):
    return lambda page, _: lambda: page.get_by_role("slider", name=label).first.press("ArrowLeft")


def pick(label, *options):
    return lambda page, turn: listed_option(page, label, options[turn]).click


def toggle(name):
    return lambda page, _: page.get_by_role("button", name=name, exact=True).click


def load_network(page, folder):
    uploads = page.get_by_test_id("stSidebar").locator("input[type=file]")
    uploads.nth(1).set_input_files(folder / "metars.txt")
    page.get_by_text("Remove").first.wait_for(timeout=60_000)
    page.wait_for_timeout(1000)
    return until_drawn(page, lambda: uploads.nth(0).set_input_files(folder / "links.csv"))


def page_rows(folder, scale):
    """Name, usual input, seconds and the server's memory. It opens what the commands have stored."""
    run, air = own_runs()[0].id, next(own.id for own in own_runs("air") if "outlook" in own.manifest)
    pages = {
        "Planner": ("", "", "a new visibility", slide("Visibility")),
        "Availability": ("availability?site=Site", "a year of METARs", "a new length", slide("Link length")),
        "Compare": (
            "compare?site=Site&latitude=51&longitude=0",
            "a year of METARs",
            "a new length",
            slide("Link length"),
        ),
        "Network": ("network", "100 links", "another link", pick("Link: choose", "Link 91", "Link 92", "Link 93")),
        "Underwater": (
            f"underwater?water=harbour&length_m={6 * scale}",
            "6 m of harbour",
            "a new length",
            slide("Link length"),
        ),
        "Fog nowcast": ("nowcast?run=latest", "a year of METARs", "a new length", slide("Link length")),
        "Air quality": (f"air?run={air}", "a year of hours", "a new length", slide("Link length")),
        "Data": ("data", "1,500 rows, then 30,000", "a filter", toggle("fog")),
        "Training": ("training", "", "", None),
        "Leaderboard": (
            f"leaderboard?run={run}",
            "5,000 rows",
            "another model",
            pick("Look at one", "Training mean", "Random", "LightGBM"),
        ),
        "Explain": (
            "explain",
            "",
            "another run",
            pick("Run", "The planner's own", "Recorded: Plan", "Recorded: Paper"),
        ),
    }
    with chromium() as browser, server() as (address, process):
        page = browser.new_context(viewport={"width": 1440, "height": 900}).new_page()

        def row(name, usual, seconds):
            return name, usual, seconds, psutil.Process(process.pid).memory_info().rss / 1e6

        for name, (path, usual, interaction, prepare) in pages.items():
            if not usual and scale > 1:
                continue
            first, *warm = (opening_s(page, f"{address}/{path}") for _ in range(REPEATS + 1))
            if name not in ("Network", "Data") or scale == 1:
                own = "" if name in ("Network", "Data") else usual
                yield row(f"{name}: a server's first visit", own, first)
                yield row(f"{name}: open", own, median(warm))
            if name == "Network":
                yield row("Network: an upload, with a spinner", usual, load_network(page, folder))
            if name == "Data" and scale > 1:
                until_drawn(page, pick("Rows", "30,000")(page, 0))
            if prepare:
                page.wait_for_timeout(1000)
                yield row(
                    f"{name}: {interaction}",
                    usual,
                    median(until_drawn(page, prepare(page, turn)) for turn in range(REPEATS)),
                )
