import re

from playwright.sync_api import expect

from tests.browser import harness
from tests.browser.test_study_pages import button, choose

CHARTS = 6


def alert(page):
    return page.get_by_test_id("stMain").get_by_test_id("stAlert").last


def test_the_example_replays_and_follows_the_threshold_and_the_link(address, visit):
    page = visit(address + "/nowcast", CHARTS)
    expect(page.get_by_text("New York, JFK, 2013, every 60 min")).to_be_visible()
    expect(page.get_by_text(re.compile("the link is up. For .* and down"))).to_be_visible()
    page.get_by_role("slider", name="Now").press("ArrowRight")
    expect(page.get_by_text(re.compile("and the link is down. For"))).to_be_visible()
    page.get_by_role("slider", name="Alert from").press("ArrowLeft")
    expect(alert(page)).to_contain_text("Alerts from 25%")
    page.get_by_role("slider", name="Link length").press("Home")
    expect(alert(page)).to_contain_text("its alerts cannot be judged")
    choose(page, "Evaluation", "Synthetic")
    expect(alert(page)).to_contain_text("Synthetic weather.")


def test_another_record_is_refused_or_evaluated_in_the_background(browser, visit, empty_home):
    with harness.server() as (address, _):
        page = visit(address + "/nowcast", CHARTS)
        page.get_by_text("Evaluate another record").click()
        page.get_by_text("Also fit the paper's three models").click()
        page.get_by_text("30 min", exact=True).click()
        button(page, "Evaluate").click()
        expect(page.get_by_text("cannot check a forecast 30 minutes ahead")).to_be_visible()
        choose(page, "Weather record", "Iraq")
        button(page, "Evaluate").click()
        expect(button(page, "Cancel")).to_be_visible()
        expect(alert(page)).to_contain_text("Synthetic weather. 30 minutes ahead, our model", timeout=90_000)
