"""A dashboard on a loopback port, and a Chromium to look at it. The benchmarks use these too."""

import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

from fsocore.ui.shell import PAGES

FSOCORE_APP = [sys.executable, "-m", "fsocore", "app", "--port"]
_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
_IDLE_FOR_A_SECOND = """() => new Promise((done) => {
    let busyAt = performance.now()
    const look = () => {
        if (!document.querySelector('[data-test-script-state=notRunning]')) busyAt = performance.now()
        performance.now() - busyAt > 1000 ? done() : requestAnimationFrame(look)
    }
    look()
})"""


def chromium_path():
    found = map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])
    return os.environ.get("FSOCORE_CHROMIUM") or next(filter(None, found), None)


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium_path(), args=[*_QUIET, "--disable-gpu"])


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def server(command=FSOCORE_APP, cwd=None):
    """Run `command` with a free port as its last argument; yield its address and process once it listens."""
    port = free_port()
    environment = os.environ | {"STREAMLIT_SERVER_HEADLESS": "true"}
    process = subprocess.Popen([*command, str(port)], cwd=cwd, env=environment, stdout=subprocess.DEVNULL)
    try:
        deadline = time.monotonic() + 60
        while not _listens(port):
            assert process.poll() is None and time.monotonic() < deadline, "the server did not start"
            time.sleep(0.02)
        yield f"http://127.0.0.1:{port}", process
    finally:
        process.terminate() if command[0] == "bash" else process.kill()
        process.wait()


def go_to(page, title):
    """By the navigation, which keeps the session."""
    group = next(group for group, own in PAGES.items() if title in own.values())
    page.get_by_test_id("stTopNavSection").filter(has_text=group).locator("visible=true").last.click()
    page.get_by_role("menuitem", name=title, exact=True).click()


def listed_option(page, label, option):
    """Opens a select box at this option, ready to be clicked."""
    box = page.get_by_role("combobox", name=label).first
    box.wait_for()
    # An expander scrolls while it opens, which closes the list.
    page.wait_for_function("[...document.querySelectorAll('details')].every((own) => !own.getAnimations().length)")
    box.click()
    box.fill(option)
    return page.get_by_role("option", name=option).first


def downloaded(page, label):
    """The path of the file that the last button of this name gives."""
    # Each rerun withdraws the file of the button before it, so a click in the middle of one can find nothing.
    page.evaluate(_IDLE_FOR_A_SECOND)
    with page.expect_download() as download:
        page.get_by_role("button", name=label).last.click()
    return download.value.path()


def _listens(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0
