import re

import pytest
from playwright.sync_api import expect

from fsocore.link.catalogue import kept, parse_catalogue
from tests.browser import harness
from tests.browser.test_network_page import alerts, upload
from tests.browser.test_study_pages import choose
from tests.equipment.files import OURS


@pytest.fixture
def own_server(browser, empty_home):
    with harness.server() as (address, _):
        yield address


def click(page, name):
    page.get_by_role("button", name=name, exact=True).locator("visible=true").first.click()


def fill(page, label, text):
    box = page.get_by_role("textbox", name=label, exact=True).locator("visible=true").first
    box.fill(text)
    box.blur()


def test_the_planners_fixes_apply_to_a_rated_link_and_to_its_mount(address, visit):
    page = visit(address + "/?visibility_km=1.8&cause=fog&rated_range_km=2&rated_attenuation_db_km=10")
    expect(alerts(page).first).to_contain_text("DOWN")
    page.get_by_role("button", name="Apply receive aperture").click()
    expect(alerts(page).first).to_contain_text("UP.")
    choose(page, "Mount", "Mast")
    expect(alerts(page).first).to_contain_text("DOWN")
    click(page, "Apply the best divergence")
    expect(page.get_by_text("the present one is nearly as good")).to_be_visible()
    expect(page).to_have_url(re.compile("divergence_mrad=4.38.*mount=mast"))


def test_a_choice_is_applied_in_one_click_and_holds_on_the_other_page(address, visit):
    page = visit(address + "/availability?length_km=1.2", 7)
    fill(page, "At a rate of (Gbit/s)", "10")
    expect(alerts(page).last).to_contain_text("never carries 10 Gbit/s")
    page.get_by_role("link", name="Compare equipment for this link").click()
    expect(alerts(page).last).to_contain_text("meet 10 Gbit/s for 99.9%. The cheapest is E-band, 10 Gbit/s")
    page.locator(".st-key-apply_option_1 button").click()
    expect(page.locator(".st-key-apply_option_1 button")).to_have_text("In use")
    expect(page).to_have_url(re.compile("radio_faster_rates"))
    page.wait_for_timeout(1500)  # For a second after a change, the page ignores the address from before it.
    page.go_back()
    expect(page.locator(".st-key-apply_option_1 button")).to_have_text("Apply")
    expect(page.get_by_role("switch", name="Backup radio")).not_to_be_checked()
    page.go_forward()
    page.reload()
    expect(page.locator(".st-key-apply_option_1 button")).to_have_text("In use")

    # The table is a canvas. Its first row is the radio alone.
    table = page.get_by_test_id("stDataFrame")
    for _ in range(10):
        if page.locator(".st-key-apply_option_0 button").inner_text() != "In use":
            table.click(position={"x": 32, "y": 52}, delay=100)
            page.wait_for_timeout(1000)
    assert "for 15,400 at example prices" in harness.downloaded(page, "Report").read_text(encoding="utf-8")
    page.get_by_role("link", name="See its full result").click()
    expect(alerts(page).last).to_contain_text("MEETS. The 1.2 km radio link is up 99.9953% of the time at 10 Gbit/s")
    fill(page, "Further targets (Gbit/s at %)", "fast")
    expect(alerts(page).first).to_contain_text("Not applied. targets is 'fast'")


def test_a_networks_fix_is_applied_and_undone(address, visit):
    page = visit(address + "/network", 2)
    page.locator(".st-key-apply_radio button").click()
    expect(alerts(page).first).to_contain_text("4 of 6 links meet their target")
    expect(alerts(page).last).to_contain_text("MEETS. The 1.91 km link with its radio is up 99.9921%")
    page.get_by_role("button", name="Undo").click()
    expect(alerts(page).first).to_contain_text("3 of 6 links meet their target")
    click(page, "Choose the cheapest equipment for every link")
    expect(alerts(page).first).to_contain_text("5 of 6 links meet their target")


def test_an_entry_is_edited_kept_compared_and_deleted(own_server, visit):
    page = visit(own_server + "/equipment", 0)
    fill(page, "Name", "Ours")
    fill(page, "Price", "250")
    fill(page, "Transmit power (dBm)", "99")
    click(page, "Save this terminal")
    expect(alerts(page)).to_contain_text("Not saved. In terminal 'ours', power_dbm is 99")
    fill(page, "Transmit power (dBm)", "21")
    click(page, "Save this terminal")
    expect(page.get_by_text("Saved ours.")).to_be_visible()
    assert (kept().terminals["ours"].price, kept().terminals["ours"].price_is_example) == (250, False)

    click(page, "Add from a file")
    upload(page, "A catalogue", "bad.toml", OURS.replace("ghz", "gz"))
    expect(alerts(page).first).to_contain_text("radio 'acme-e', 'gz' is not a field")
    upload(page, "A catalogue", "ours.toml", OURS.replace("Acme 10G", "**Acme** ![x](http://127.0.0.1:9/x)"))
    expect(page.get_by_text("25 terminals and 7 radios")).to_be_visible()
    page.keyboard.press("Escape")
    assert len(parse_catalogue(harness.downloaded(page, "Download as TOML").read_bytes(), "all").terminals) == 25

    other = visit(own_server + "/compare?length_km=0.2&target_pct=99&terminals=ours,acme-10g&radios=microwave-6", 1)
    expect(alerts(other).last).to_contain_text("The cheapest is **Acme** ![x](http")
    page.get_by_role("button", name="Delete").click()
    click(page, "Yes, for good")
    expect(page.get_by_text("24 terminals and 7 radios")).to_be_visible()
    assert list(kept().terminals) == ["acme-10g"]
