import os
import time

import psutil
import pytest
from playwright.sync_api import expect

from tests.browser import harness
from tests.browser.test_network_page import upload
from tests.browser.test_study_pages import button, choose
from tests.importing.test_networks import LINKS, SITES
from tests.importing.test_questions import SENSOR
from tests.study.logs import foggy_site


@pytest.fixture
def own_server(browser, empty_home):
    with harness.server() as (address, _):
        yield address


def says(page, words):
    return page.get_by_test_id("stMain").get_by_test_id("stAlert").filter(has_text=words).first


def unfold(page):
    page.get_by_text("How the file is read").click()
    page.get_by_text("Each column is taken as shown").wait_for()
    page.wait_for_function("[...document.querySelectorAll('details')].every((own) => !own.getAnimations().length)")
    page.locator("[data-test-script-state=notRunning]").wait_for()


def test_rain_is_asked_about_and_a_saved_mapping_serves_the_next_visit(own_server, visit, empty_home):
    text = SENSOR.format("Regen *[mm/h]*").replace(",3", ",90")
    (empty_home / "sites").mkdir(parents=True, exist_ok=True)
    (empty_home / "sites" / "roof.parquet").write_text("cut short")
    page = visit(own_server + "/availability?length_km=2", 7)
    expect(says(page, "Site 'roof' is damaged")).to_be_visible()
    upload(page, "Upload one station", "roof.csv", text)
    expect(says(page, "'Regen *[mm/h]*' seems to hold rain")).to_be_visible()
    choose(page, "What does Regen", "Rain, mm/h")
    expect(says(page, "up 66.6")).to_be_visible()
    unfold(page)
    button(page, "Save this mapping").click()
    expect(button(page, "Forget the saved mapping")).to_be_visible()

    page = visit(own_server + "/availability?length_km=2", 7)
    upload(page, "Upload one station", "next.csv", text.replace("2020", "2021"))
    expect(says(page, "up 66.6")).to_be_visible()
    unfold(page)
    button(page, "Forget the saved mapping").click()
    expect(says(page, "seems to hold rain")).to_be_visible()


def test_sites_then_links_and_bad_rows_left_out_in_one_click(own_server, visit):
    page = visit(own_server + "/network", 2)
    upload(page, "Open links", "sites.csv", SITES)
    expect(says(page, "3 named sites, but no links")).to_be_visible()
    upload(page, "Open links", "links.csv", LINKS + "East,East,0\n")
    button(page, "Leave these rows out").click()
    choose(page, "Add built-in weather", "JFK")
    expect(says(page, "1 more row could not be used")).to_contain_text("The weakest, hub to North")


def test_mapping_a_column_keeps_the_target_its_kind_and_the_length(own_server, visit):
    log = foggy_site().rename(columns={"visibility_km": "Sicht", "attenuation_db_km": "Level"})
    page = visit(own_server + "/training", 6)
    page.get_by_text("My measurements").click()
    upload(page, "A log", "mine.csv", "")
    expect(says(page, "'mine.csv': It has no rows")).to_be_visible()
    upload(page, "A log", "mine.csv", log.assign(Level=-10 - log["Level"] / 10).to_csv(index=False))
    choose(page, "Predict", "Level")
    choose(page, "which is", "Received power")
    page.get_by_role("spinbutton", name="Link length").fill("1.5")
    page.keyboard.press("Enter")
    page.get_by_text("How the file is read").click()
    choose(page, "Sicht", "Visibility, kilometres")
    expect(page.get_by_text("the planner can use: visibility, temperature")).to_be_visible()
    expect(page.get_by_role("spinbutton", name="Link length")).to_have_value("1.5")
    expect(page.get_by_role("combobox", name="Predict")).to_have_value("Level")


@pytest.mark.skipif(os.name != "posix", reason="it counts on memory going back to the system")
def test_an_upload_is_let_go_when_its_browser_has_gone(browser, empty_home, monkeypatch):
    """This guards what `core/insides.py` asks of Streamlit's runtime."""
    monkeypatch.setenv("STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL", "3")
    (path := empty_home.with_name("large.csv")).write_bytes(b"1" * 150_000_000)
    with harness.server() as (address, process), browser.new_context() as context:
        page, server = context.new_page(), psutil.Process(process.pid)
        page.goto(address + "/availability")
        page.get_by_test_id("stMetric").first.wait_for()
        page.locator("input[type=file]").first.set_input_files(path)
        expect(says(page, "longer than the limit")).to_be_visible(timeout=60_000)
        held, deadline = server.memory_info().rss, time.monotonic() + 30
        page.close()
        while server.memory_info().rss > held - 100_000_000:
            assert time.monotonic() < deadline
            time.sleep(0.2)
