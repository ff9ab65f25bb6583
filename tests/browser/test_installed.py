"""The package works away from its checkout. Its dependencies are borrowed from this environment."""

import json
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest
from playwright.sync_api import expect

from fsocore.ui.shell import PAGES
from tests.browser import harness

ROOT = Path(__file__).parents[2]
SHIPPED = ["fsocore", "pages", "models_store", ".streamlit", "app.py", "pyproject.toml", "README.md", ".gitignore"]


def run(*command, cwd):
    return subprocess.run(list(map(str, command)), cwd=cwd, check=True, stdout=subprocess.PIPE, text=True).stdout


def wheel(folder):
    run(sys.executable, "-m", "build", "--no-isolation", "--outdir", folder, ROOT, cwd=folder)
    return next(folder.glob("*.whl"))


def git_url(folder):
    source = folder / "source"
    source.mkdir()
    for name in SHIPPED:
        (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, source / name)
    run("git", "init", "--quiet", cwd=source)
    run("git", "add", ".", cwd=source)
    run("git", "-c", "user.name=test", "-c", "user.email=test@localhost", "commit", "-qm", "Test", cwd=source)
    return f"git+{source.as_uri()}"


@pytest.mark.parametrize("source", [wheel, git_url])
def test_an_install_plans_and_serves(source, tmp_path, visit):
    if source is git_url and not shutil.which("git"):
        pytest.skip("git is not installed")
    home = tmp_path / "venv"
    venv.create(home)
    paths = sysconfig.get_paths("venv", {"base": home, "platbase": home})
    python = shutil.which("python", path=paths["scripts"])
    # A plain path entry: it does not bring along this environment's editable install of the checkout.
    Path(paths["purelib"], "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    offline = ["--no-deps", "--no-build-isolation", "--no-index", "--ignore-installed"]
    run(python, "-m", "pip", "install", *offline, source(tmp_path), cwd=tmp_path)
    fsocore = shutil.which("fsocore", path=paths["scripts"])

    assert run(python, "-c", "import fsocore.core.paths as p; print(p.APP_ROOT)", cwd=tmp_path).startswith(str(home))
    assert Path(paths["purelib"], "fsocore", "py.typed").exists()
    assert json.loads(run(fsocore, "plan", "--visibility-km", 2, "--json", cwd=tmp_path))["verdict"] == "marginal"
    with harness.server([fsocore, "app", "--port"], cwd=tmp_path) as (address, _):
        page = visit(address + "/?visibility_km=2")
        expect(page.get_by_test_id("stAlert")).to_contain_text("MARGINAL")
        page.get_by_text("Pick a real hour").click()
        expect(page.get_by_role("combobox", name="The worst hours")).to_be_visible()
        for name in [name for group in PAGES.values() for name in group][1:]:
            page.goto(f"{address}/{name}")
            content = "[data-testid=stDataFrame]" if name == "equipment" else ".js-plotly-plot"
            expect(page.locator(content).first).to_be_visible(timeout=60_000)
            page.locator("[data-test-script-state=notRunning]").wait_for()
            expect(page.get_by_test_id("stException")).to_have_count(0)
        # The shipped settings are in force: Streamlit's default would show a Deploy button.
        expect(page.get_by_test_id("stAppDeployButton")).to_have_count(0)
