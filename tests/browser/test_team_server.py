import os
import re
import shutil
import subprocess
import sysconfig
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.browser import harness
from tests.test_docs import DOCS, blocks

SCRIPT = DOCS.parent / "deploy" / "team-server.sh"
PATH = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"], "/usr/sbin"])


def test_it_does_not_start_without_users(tmp_path):
    refusal = subprocess.run(
        [SCRIPT, tmp_path], env={"FSOCORE_HOST": "x", "PATH": PATH}, capture_output=True, text=True
    )
    assert refusal.returncode == 2 and "users is missing" in refusal.stderr


def test_only_a_signed_in_browser_gets_in(browser, tmp_path, monkeypatch):
    if not os.environ.get("CI") and not shutil.which("nginx", path=PATH):
        pytest.skip("nginx is not installed")
    steps = next(block for block in blocks(DOCS / "deploy.md", "sh") if "openssl" in block)
    subprocess.run(steps.replace("passwd -6", "passwd -6 sesame"), shell=True, cwd=tmp_path, check=True)
    port = harness.free_port()
    for name, value in {"PATH": PATH, "FSOCORE_HOST": "localhost", "FSOCORE_LISTEN": f"127.0.0.1:{port}"}.items():
        monkeypatch.setenv(name, value)
    address = f"https://localhost:{port}"
    with harness.server(["bash", "-c", f'FSOCORE_APP_PORT=$0 exec "{SCRIPT}" secrets'], tmp_path):
        for credentials in (None, {"username": "ada", "password": "wrong"}):
            with browser.new_context(ignore_https_errors=True, http_credentials=credentials) as context:
                for path in ("/", "/_stcore/stream", "/_stcore/upload_file/a/b", "/media/a.csv"):
                    assert context.request.get(f"https://127.0.0.1:{port}{path}").status == 401
        credentials = {"username": "ada", "password": "sesame"}
        with browser.new_context(ignore_https_errors=True, http_credentials=credentials) as context:
            page = context.new_page()
            page.goto(address + "/availability")
            expect(page.get_by_test_id("stMetric").first).to_be_visible()
            Path(tmp_path, "roof.csv").write_text("time,visibility_m\n2024-01-13 00:00,50\n2024-01-13 01:00,9000\n")
            page.locator("input[type=file]").first.set_input_files(tmp_path / "roof.csv")
            expect(page.get_by_role("textbox", name="Keep as a site")).to_have_value(re.compile("roof"))
