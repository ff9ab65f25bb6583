import json
import re
import socket
from pathlib import Path

import psutil
import pytest
from playwright.sync_api import expect
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from fsocore import Link, load_link
from tests.browser import harness

DUSTY_METAR = "ORBI 151200Z 32025KT 2000 BLDU NSC 41/02 Q1002"


def slider(page, label):
    # A replaced slider lingers behind its successor until the run ends.
    return page.locator(f"input[type=range][aria-label^='{label}']").first


def alert(page, text):
    return page.get_by_test_id("stAlert").filter(has_text=text)


def attenuation(page):
    return page.get_by_test_id("stMetric").first


def click(page, text):
    page.get_by_text(text, exact=True).click()


def enter(page, label, text):
    box = page.get_by_role("textbox", name=label)
    box.fill(text)
    box.press("Enter")


def test_moving_a_slider_updates_the_numbers_the_charts_and_the_url(visit, address):
    page = visit(address + "/?visibility_km=2.25&cause=dust")
    slider(page, "Visibility").press("ArrowLeft")
    expect(attenuation(page)).to_contain_text("physics 10.1")
    expect(slider(page, "Dust")).to_have_attribute("aria-valuetext", "5.79 mg/m³")
    expect(page.locator(".js-plotly-plot").last).to_contain_text("Total  10.1")
    page.wait_for_function("document.querySelector('.js-plotly-plot').data.at(-1).x[0] === 2")
    expect(page).to_have_url(address + "/?visibility_km=2&cause=dust")


def test_quick_moves_leave_the_amount_following_the_visibility(visit, address):
    page = visit(address + "/?visibility_km=6&cause=dust")
    slider(page, "Visibility").focus()
    for _ in range(10):
        page.keyboard.press("ArrowLeft", delay=15)
    expect(page).to_have_url(address + "/?visibility_km=2&cause=dust")
    expect(attenuation(page)).to_contain_text("physics 10.1")


def test_leaving_and_regaining_a_scenario_shows_on_its_button(visit, address):
    page = visit(address + "/?visibility_km=4")
    haze = page.get_by_role("radio", name="Haze")
    for key, count in [("ArrowLeft", 0), ("ArrowLeft", 0), ("ArrowRight", 0), ("ArrowRight", 1)]:
        before = attenuation(page).text_content()
        slider(page, "Visibility").press(key)
        expect(attenuation(page)).not_to_have_text(before)
        expect(haze.and_(page.locator("[aria-checked=true]"))).to_have_count(count)


def test_a_shared_url_opens_on_a_fresh_server_within_its_memory(visit, address):
    first = visit(address)
    click(first, "Haboob")
    expect(alert(first, "DOWN. Dust")).to_be_visible()
    slider(first, "Link length").press("ArrowLeft")
    expect(first).to_have_url(re.compile("length_km=2.75"))
    with harness.server() as (fresh, process):
        second = visit(first.url.replace(address, fresh))
        expect(second.get_by_test_id("stMetric")).to_have_text(first.get_by_test_id("stMetric").all_text_contents())
        server = psutil.Process(process.pid)
        assert server.memory_info().rss < 500e6
        assert {connection.laddr.ip for connection in server.net_connections()} == {"127.0.0.1"}


def test_back_returns_to_the_scenario_before(visit, address):
    page = visit(address)
    for name, query in [("Haze", "/?visibility_km=4"), ("Haboob", "/?visibility_km=0.1&cause=dust")]:
        click(page, name)
        expect(page).to_have_url(address + query)
    page.wait_for_timeout(1200)
    page.go_back()
    expect(slider(page, "Visibility")).to_have_attribute("aria-valuetext", "4 km")


def test_two_sessions_at_once_keep_their_own_weather(visit, address):
    foggy, rainy = visit(address + "/?visibility_km=1&cause=fog"), visit(address + "/?visibility_km=2&cause=rain")
    for _ in range(5):
        slider(foggy, "Visibility").press("ArrowLeft")
        slider(rainy, "Visibility").press("ArrowRight")
    expect(attenuation(foggy)).to_contain_text("physics 29.4")
    expect(attenuation(rainy)).to_contain_text("physics 4.92")


def test_real_weather_moves_the_sliders(visit, address):
    page = visit(address)
    click(page, "Paste a METAR")
    enter(page, "METAR", "ORBI 151200Z 32025KT //// NSC 41/02 Q1002")
    expect(alert(page, "marks visibility as missing")).to_be_visible()
    enter(page, "METAR", DUSTY_METAR)
    expect(alert(page, "DOWN. Dust")).to_contain_text(DUSTY_METAR)
    expect(slider(page, "Temperature")).to_have_attribute("aria-valuetext", "41 °C")

    click(page, "Pick a real hour")
    page.get_by_role("combobox", name="The worst hours").click()
    page.get_by_role("option", name="22 Sep 2013").click()
    expect(alert(page, "JFK, 2013, 22 Sep 2013")).to_contain_text(re.compile("[Rr]ain (takes )?2"))
    expect(slider(page, "Rain")).to_have_attribute("aria-valuetext", "16.8 mm/h")


def test_a_link_is_edited_saved_and_loaded(visit, address, tmp_path):
    page = visit(address)
    click(page, "All link settings")
    enter(page, "Transmit power", "nan")
    expect(alert(page, "power_dbm is 'nan'")).to_contain_text("-20 to 50 dBm")
    click(page, "Haze")
    expect(alert(page, "power_dbm")).to_have_count(0)
    click(page, "Clear")
    enter(page, "Transmit power", "25")
    expect(page).to_have_url(address + "/?power_dbm=25")
    click(page, "Save or load")
    assert load_link(harness.downloaded(page, "Save this link as TOML")) == Link(power_dbm=25)

    (tmp_path / "roof.toml").write_text("length_km = 0.5\nrated_range_km = 2\nrated_attenuation_db_km = 10\n")
    page.locator("input[type=file]").set_input_files(tmp_path / "roof.toml")
    expect(slider(page, "Link length")).to_have_attribute("aria-valuetext", "0.5 km")
    expect(page.get_by_role("textbox", name="Rated range")).to_have_value("2")
    expect(page.get_by_role("textbox", name="Transmit power")).to_have_value("20")


def test_pins_compare_restore_and_download(visit, address):
    page = visit(address + "/?visibility_km=2")
    click(page, "Pin to compare")
    expect(page.get_by_role("row", name="unknown cause")).to_contain_text("marginal")
    click(page, "Dense fog")
    expect(page.get_by_role("row", name="Now. 3 km")).to_contain_text("down")
    expect(page.get_by_text("No optical fix")).to_be_visible()
    comparison = harness.downloaded(page, "Download the comparison")
    assert [line.split(",")[0] for line in comparison.read_text().splitlines()] == [
        '"verdict"',
        '"marginal"',
        '"down"',
    ]
    click(page, "Restore or remove")
    click(page, "Restore 1")
    expect(alert(page, "MARGINAL")).to_be_visible()


def test_details_and_charts_download(visit, address):
    page = visit(address + "/?visibility_km=0.3&cause=fog")
    click(page, "Itemised budget, bit error rate and alternative models")
    expect(page.get_by_role("row", name="Kruse")).to_be_visible()
    assert json.loads(harness.downloaded(page, "Download the whole result as JSON").read_text())["verdict"] == "down"
    page.locator(".js-plotly-plot").first.hover()
    with page.expect_download() as download:
        page.get_by_role("button", name="Save as a picture").first.click()
    assert Path(download.value.path()).read_bytes().startswith(b"\x89PNG")


def test_a_bad_url_is_named_and_its_text_stays_text(visit, address):
    page = visit(address + "/?rain_mm_h=-4&cause=![x](/y.png)<b>:red[z] www.a.b&fog_model=:smile: $a$ a@b.cd")
    message = alert(page, "address was ignored")
    expect(message).to_contain_text("rain_mm_h is -4, which is out of range. Allowed: 0 to 400 mm/h")
    assert "![x](/y.png)<b>:red[z] www.a.b" in message.inner_text().replace("\u2060", "")
    assert ":smile: $a$ a@b.cd" in message.inner_text().replace("\u2060", "")
    expect(message.locator("img, a, b, .katex")).to_have_count(0)


@pytest.mark.parametrize("host", ["localhost", "planner.invalid"])
def test_only_local_host_names_get_a_session(address, host):
    port = int(address.rsplit(":", 1)[1])
    with socket.create_connection(("127.0.0.1", port)) as loopback:
        try:
            with connect(f"ws://{host}:{port}/_stcore/stream", sock=loopback):
                accepted = True
        except InvalidStatus:
            accepted = False
    assert accepted == (host == "localhost")
