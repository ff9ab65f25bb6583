import re

from playwright.sync_api import expect

from tests.browser import harness
from tests.browser.test_study_pages import choose
from tests.test_docs import DOCS


def test_the_demo_goes_as_written(browser, visit, empty_home):
    steps = re.findall(r"(?m)^\| \d+ \| (\w+) (.*?) \|.*\| `(.*)` \|$", (DOCS / "demo.md").read_text(encoding="utf-8"))
    assert len(steps) == 12
    with harness.server() as (address, _):
        page = visit(address)
        for verb, names, seen in steps:
            name, *label = re.findall(r"\*\*(.*?)\*\*", names)
            if verb == "Open":
                harness.go_to(page, name)
            elif verb == "Choose":
                choose(page, label[0], name)
            else:
                page.get_by_role("button", name=name).or_(page.get_by_role("radio", name=name)).first.click()
            expect(page.get_by_test_id("stMain")).to_contain_text(seen, timeout=60_000)
            page.locator("[data-test-script-state=notRunning]").wait_for()
