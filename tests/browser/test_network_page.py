import io
import re
from dataclasses import replace

import pytest
from playwright.sync_api import expect
from pypdf import PdfReader

from fsocore import Link, Models, open_network, plan_network, write_report
from tests.browser import harness
from tests.browser.test_study_pages import button, choose
from tests.faults.stored import FORMAT_1
from tests.network.test_files import NAMES
from tests.weather.archives import ARCHIVES

CHARTS = 2


def alerts(page):
    return page.get_by_test_id("stMain").get_by_test_id("stAlert")


def upload(page, label, name, content):
    box = page.get_by_test_id("stFileUploader").filter(has_text=label).locator("input[type=file]")
    box.set_input_files(
        {"name": name, "mimeType": "text/plain", "buffer": content if isinstance(content, bytes) else content.encode()}
    )


def test_a_click_opens_a_link_and_an_edit_is_judged_saved_and_reopened(address, visit):
    page = visit(address + "/network", CHARTS)
    expect(alerts(page).first).to_contain_text("3 of 6 links meet their target. 1 is marginal")
    page.locator(".js-plotly-plot").first.locator(".scatterlayer .trace").last.locator(".point").first.click(force=True)
    expect(alerts(page).last).to_contain_text("MEETS. The 1.55 km link with its radio")
    expect(page.get_by_role("cell", name="80 GHz, vertical")).to_be_visible()

    grid = page.get_by_test_id("stDataFrame").last
    grid.scroll_into_view_if_needed()
    # The grid is a canvas, and takes no input until it has drawn the last.
    for _ in range(10):
        if not page.locator(".gdg-input").count():
            grid.click(position={"x": 120, "y": 52}, delay=100)
            page.wait_for_timeout(700)
    page.locator(".gdg-input").fill("Renamed")
    page.wait_for_timeout(500)
    page.keyboard.press("Enter")
    expect(grid.get_by_test_id("glide-cell-1-0")).to_have_text("Renamed")
    page.locator("[data-test-script-state=notRunning]").wait_for()
    page.get_by_role("heading", name="Network").scroll_into_view_if_needed()
    page.wait_for_timeout(1000)
    choose(page, "Link: choose", "Renamed")
    saved = harness.downloaded(page, "Save project").read_bytes()

    choose(page, "Start from", "Baghdad")
    expect(alerts(page).first).to_contain_text("Demonstration only. 2 of 5 links")
    expect(page.get_by_role("button", name="Back to your New York")).to_be_visible()
    report = harness.downloaded(page, "Report").read_text(encoding="utf-8")
    upload(page, "Open links", "saved.fsonet", saved)
    expect(alerts(page).first).to_contain_text("3 of 6 links meet their target. 1 is marginal")
    choose(page, "Link: choose", "Renamed")
    expect(alerts(page).last).to_contain_text("MEETS. The 1.55 km link")
    page.set_content(report)
    assert all("Demonstration only" in own.extract_text() for own in PdfReader(io.BytesIO(page.pdf())).pages)


def test_bad_rows_are_listed_names_stay_text_and_no_path_is_read(address, visit, tmp_path):
    (path := tmp_path / "bos.csv").write_text(ARCHIVES["iem"])
    page, rows = visit(address + "/network", CHARTS), [f"{name},{name},Z,42,-71,42.02,-71,{path}" for name in NAMES]
    upload(page, "Open links", "links.csv", "\n".join(["name,a_site,b_site,a_lat,a_lon,b_lat,b_lon,weather", *rows]))
    expect(alerts(page).locator("li")).to_have_text(
        [re.compile(rf"Row {at} \('{re.escape(name)}'\).*missing") for at, name in enumerate(NAMES, 2)]
    )
    upload(page, "Add weather", "bos.csv", ARCHIVES["iem"])
    expect(alerts(page).first).to_contain_text("The weakest, =1+1, is up 49.9")
    expect(page.locator(".js-plotly-plot .textpoint text")).to_contain_text(NAMES[1:3])
    expect(page.get_by_test_id("stMain").locator("img, b")).to_have_count(0)


def test_street_tiles_are_asked_for_only_when_switched_on(browser, address):
    with browser.new_context() as context:
        asked = []
        # Answered here, so that nothing leaves the machine.
        context.route(
            lambda url: not url.startswith(address), lambda route: (asked.append(route.request.url), route.abort())
        )
        page = context.new_page()
        page.goto(address + "/network")
        expect(page.locator(".js-plotly-plot")).to_have_count(CHARTS)
        assert not asked
        with page.expect_request(re.compile(r"tile\.openstreetmap\.org/1[23]/")):
            page.get_by_text("Street map").click()


@pytest.mark.usefixtures("iem")
def test_a_link_without_weather_is_offered_the_nearest_airport(browser, visit):
    with harness.server() as (address, _):
        page = visit(address + "/network", CHARTS)
        upload(page, "Open links", "links.csv", "name,a_lat,a_lon,b_lat,b_lon\nRoof,51.47,-0.4,51.48,-0.4\n")
        expect(alerts(page).last).to_contain_text("NO VERDICT")
        expect(page.get_by_text("The nearest airport is London Heathrow Airport (EGLL), 4 km away.")).to_be_visible()
        button(page, "Download 10 years of its reports").click()
        expect(alerts(page).last).to_contain_text("FAILS. The 1.11 km link is up 96.7", timeout=60_000)


def test_the_availability_page_has_the_same_radio(address, visit):
    page = visit(address + "/availability?length_km=1.5", 7)
    page.get_by_text("Backup radio").click()
    expect(alerts(page)).to_contain_text("MEETS. The 1.5 km link with its radio is up 99.995")
    expect(page.get_by_role("cell", name="Mean throughput")).to_be_visible()
    expect(page).to_have_url(re.compile("radio_ghz=80"))
    expect(alerts(visit(page.url, 7))).to_contain_text("with its radio")


def test_a_saved_projects_link_and_models_become_the_sessions(address, visit, tmp_path):
    saved = replace(
        open_network(FORMAT_1 / "project.fsonet"), link=Link(power_dbm=13), models=Models(rain_model="japan")
    )
    write_report(plan_network(saved), tmp_path / "saved.fsonet")
    page = visit(address + "/network", 2)
    page.get_by_test_id("stSidebar").locator("input[type=file]").first.set_input_files(tmp_path / "saved.fsonet")
    expect(page.get_by_text("of 2 links").first).to_be_visible()
    harness.go_to(page, "Planner")
    expect(page).to_have_url(re.compile("(?=.*power_dbm=13)(?=.*rain_model=japan)"))
