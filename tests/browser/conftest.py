import os

import pytest
from playwright.sync_api import expect

from tests.browser import harness

expect.set_options(timeout=20_000)


@pytest.fixture(scope="session")
def browser():
    if not harness.chromium_path():
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop("Chromium was not found, so the browser tests cannot run. Install it, or set FSOCORE_CHROMIUM.")
    with harness.chromium() as launched:
        yield launched


@pytest.fixture(scope="session")
def address(browser):
    with harness.server() as (address, _):
        yield address


@pytest.fixture
def visit(browser):
    """Opens a session. Afterwards, none may have raised an error or called another host."""
    contexts, faults = [], []

    def open_page(url, charts=4):
        own_host = url.split("/")[2]

        def watch(target):
            if target.url.startswith(("http", "ws")) and target.url.split("/")[2] != own_host:
                faults.append(target.url)

        contexts.append(browser.new_context(viewport={"width": 1440, "height": 1600}))
        page = contexts[-1].new_page()
        contexts[-1].on("request", watch)
        page.on("websocket", watch)
        page.on("pageerror", faults.append)
        page.goto(url)
        expect(page.locator(".js-plotly-plot")).to_have_count(charts)
        return page

    yield open_page
    for context in contexts:
        faults += context.pages[0].get_by_test_id("stException").all_inner_texts()
        context.close()
    assert not faults
