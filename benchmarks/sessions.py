"""Ten browser sessions that each move a slider every second: errors, leaks between them, and the server's memory."""

import os
import sys
import tempfile
import time

import psutil

from tests.browser.harness import chromium, server

PATHS = ["", "availability", "underwater", "nowcast", "air"] * 2


def crowd(browser, address, process, seconds, paths=PATHS):
    """What went wrong, how many moves there were, and the memory in MB after each round."""
    pages, faults, memory = [], [], []
    for number, path in enumerate(paths):
        page = browser.new_context(viewport={"width": 1280, "height": 720}).new_page()
        page.on("pageerror", faults.append)
        page.set_default_timeout(120_000)
        page.goto(f"{address}/{path}?power_dbm={10 + number}")
        page.get_by_test_id("stMetric").first.wait_for()
        if path == "availability":
            rows = "".join(f"2024-01-{13 + hour // 24} {hour % 24}:00,{50 * hour + 50}\n" for hour in range(300))
            upload = {
                "name": f"private{number}.csv",
                "mimeType": "text/csv",
                "buffer": f"time,visibility_m\n{rows}".encode(),
            }
            page.locator("input[type=file]").first.set_input_files(upload)
            page.get_by_role("textbox", name="Keep as a site").wait_for()
        page.get_by_role("slider", name="Link length").focus()
        pages.append(page)
    started, addresses = time.monotonic(), [{page.url} for page in pages]
    while (now := time.monotonic() - started) < seconds:
        for page, seen in zip(pages, addresses, strict=True):
            page.keyboard.press("ArrowLeft" if len(memory) // 12 % 2 == 0 else "ArrowRight")
            seen.add(page.url)
        memory.append(psutil.Process(process.pid).memory_info().rss / 1e6)
        time.sleep(max(0, now + 1 - (time.monotonic() - started)))
    for number, page in enumerate(pages):
        page.locator("[data-test-script-state=notRunning]").wait_for()
        faults += page.get_by_test_id("stException").all_inner_texts()
        if f"power_dbm={10 + number}" not in page.url:
            faults.append(f"Session {number} has {page.url}")
        if len(addresses[number]) < 2:
            faults.append(f"Session {number} never answered its slider")
        content = page.content()
        faults += [
            f"Session {number} sees {other}'s upload"
            for other in range(len(paths))
            if other != number and f"private{other}" in content
        ]
        if paths[number] == "availability" and f"private{number}" not in content:
            faults.append(f"Session {number} lost its upload")
    for page in pages:
        page.context.close()
    return faults, len(memory) * len(pages), memory


if __name__ == "__main__":
    seconds = int(sys.argv[1]) if sys.argv[1:] else 240
    with tempfile.TemporaryDirectory() as os.environ["FSOCORE_HOME"], chromium() as browser, server() as serving:
        faults, moves, memory = crowd(browser, *serving, seconds)
    quarters = ", ".join(f"{memory[len(memory) * part // 4 - 1]:,.0f}" for part in (1, 2, 3, 4))
    print(f"{moves:,} moves in {seconds} s. Faults: {faults or 'none'}. Memory at each quarter: {quarters} MB.")
