import io
import re

import pytest
from playwright.sync_api import expect
from pypdf import PdfReader

from tests.browser import harness
from tests.browser.test_study_pages import button, choose
from tests.weather.archives import ARCHIVES

CHARTS = 7


@pytest.fixture
def own_server(browser, iem):
    with harness.server() as (address, _):
        yield address + "/availability"


def alert(page):
    return page.get_by_test_id("stMain").get_by_test_id("stAlert").last


def upload(page, **texts):
    files = [{"name": f"{name}.csv", "mimeType": "text/csv", "buffer": text.encode()} for name, text in texts.items()]
    page.get_by_test_id("stSidebar").locator("input[type=file]").set_input_files(files)


def test_the_link_comes_from_the_planner_and_the_address_holds_everything(address, visit):
    page = visit(address + "/?length_km=0.8")
    harness.go_to(page, "Availability")
    expect(alert(page)).to_contain_text("FAILS. The 0.8 km link is up 98.64% of the time")
    choose(page, "Weather record", "LaGuardia")
    choose(page, "Availability target", "99%")
    expect(alert(page)).to_contain_text(re.compile(r"(meets|short of) 99%"))
    expect(page).to_have_url(re.compile("site=lga&target_pct=99$"))
    expect(alert(visit(page.url, CHARTS))).to_have_text(alert(page).inner_text())
    expect(visit(address + "/availability?site=nowhere", CHARTS).get_by_text("There is no site")).to_be_visible()


def test_a_synthetic_report_says_so_on_every_printed_page(address, visit):
    page = visit(address + "/availability?site=iraq&length_km=0.5", CHARTS)
    expect(alert(page)).to_contain_text("demonstration only")
    page.set_content(harness.downloaded(page, "Report").read_text(encoding="utf-8"))
    for paper in ("A4", "Letter"):
        pages = PdfReader(io.BytesIO(page.pdf(format=paper))).pages
        assert 3 <= len(pages) <= 4
        assert all("Demonstration only" in own.extract_text() for own in pages)


def test_an_upload_is_mapped_kept_and_opened_by_default(own_server, visit):
    page, name = visit(own_server, CHARTS), "![x](y) <b>Roof</b>"
    upload(page, roof="when,range,volts\n2020-01-15 10:00,0.2,12\n2020-01-15 11:00,10,12\n")
    expect(alert(page)).to_contain_text("no visibility column")
    choose(page, "Visibility column", "range")
    expect(alert(page)).to_contain_text("its unit is in doubt")
    choose(page, "Visibility unit", "kilometres")
    expect(alert(page)).to_contain_text("up 50.00% of the time observed")
    expect(visit(own_server, CHARTS).get_by_text("roof.csv")).to_have_count(0)
    page.get_by_role("textbox", name="Keep as a site named").fill(name)
    button(page, "Keep").click()
    button(page, "Open by default").click()
    expect(page.get_by_text("Opens by default")).to_be_visible()
    expect(visit(own_server, CHARTS).get_by_text(f"{name}: 2 reports")).to_be_visible()

    upload(page, a=ARCHIVES["iem"], b=ARCHIVES["iem"].replace("BOS", "ALB"))
    choose(page, "Station", "ALB")
    expect(page.get_by_text("(KALB): 4 reports")).to_be_visible()


def test_an_airport_is_found_and_downloaded(own_server, visit, iem):
    page = visit(own_server, CHARTS)
    page.get_by_text("Download an airport's reports").click()
    page.get_by_role("textbox", name="Airport code or coordinates").fill("51.47, -0.45")
    page.keyboard.press("Enter")
    expect(page.get_by_text("London Heathrow Airport (EGLL), 1 km")).to_be_visible()
    page.get_by_role("spinbutton", name="Years").fill("2")
    page.keyboard.press("Enter")
    expect(page.get_by_role("textbox", name="Keep as a site named")).to_have_value(re.compile(r"[2-9]\d{3}–"))
    assert not iem.requests
    iem.faults = ["busy"]
    button(page, "Download").click()
    expect(page.get_by_text("the service is busy; trying again")).to_be_visible()
    expect(alert(page)).to_contain_text("up 96.64% of the time")
