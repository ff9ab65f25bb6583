import re
import shlex
import tomllib
from importlib import import_module
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from tests.air.stations import station_table
from tests.generated_docs import DOCS, pages
from tests.study.logs import foggy_site

pytestmark = pytest.mark.slow

ROOT = DOCS.parent
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted(DOCS.glob("*.md"))]


def pins(file):
    return set(re.findall(r"(?m)^([\w-]+)==(\S+)", (ROOT / file).read_text(encoding="utf-8")))


def blocks(path, language):
    return re.findall(rf"```{language}\n(.*?)```", path.read_text(encoding="utf-8"), re.DOTALL)


@pytest.fixture
def examples(tmp_path, monkeypatch, empty_home):
    """A folder with the files that the docs show."""
    monkeypatch.chdir(tmp_path)
    Path("roof.toml").write_text(blocks(DOCS / "commands.md", "toml")[0], encoding="utf-8")
    Path("weather.csv").write_text(blocks(DOCS / "files.md", "csv")[0], encoding="utf-8")
    Path("links.csv").write_text(blocks(DOCS / "network.md", "csv")[0], encoding="utf-8")
    station_table(22).to_csv("station.csv", index=False)
    log = foggy_site(100)
    log.assign(rx_dbm=-5 - log["attenuation_db_km"], cn2=1e-15 * log["temperature_c"]).to_csv("log.csv", index=False)


def test_generated_pages_are_current():
    for path, text in pages().items():
        assert path.read_text(encoding="utf-8") == text, "run `make docs`"


def commands_in(page):
    """`fsocore app` serves until stopped, so the browser tests run that one."""
    return re.findall(r"(?m)^(?:\.venv/bin/)?fsocore ((?!app).*)", "".join(blocks(page, "sh")))


@pytest.mark.parametrize("page", list(filter(commands_in, PAGES)), ids=lambda page: page.name)
def test_the_documented_commands_run(page, examples, run, iem):
    for command in commands_in(page):
        assert run(*shlex.split(command)).exit_code == 0, command


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_what_a_page_points_to_exists(page):
    text, makefile = page.read_text(encoding="utf-8"), (ROOT / "Makefile").read_text(encoding="utf-8")
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", linked.read_text(encoding="utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", own.lower()).replace(" ", "-") for own in headings], anchor
    assert all(f"\n{name}:" in makefile for name in re.findall(r"(?m)(?:`|^)make (\w+)", text))
    assert all(import_module(module) for module in re.findall(r"python -m ((?:benchmarks|fsocore)[\w.]*)", text))


def test_the_files_that_the_architecture_names_exist():
    sources = [
        path.as_posix()
        for folder in ("fsocore", "pages", "tests", "benchmarks")
        for path in (ROOT / folder).rglob("*.*")
    ]
    named = set(re.findall(r"`([a-z_/]+\.(?:py|toml))`", (DOCS / "architecture.md").read_text(encoding="utf-8")))
    assert {name for name in named if not any(path.endswith(f"/{name}") for path in sources)} <= {"app.py"}


def test_the_python_examples_run(examples):
    names = {}
    exec("\n".join(blocks(DOCS / "python.md", "python")), names)
    assert names["result"].verdict == "down"
    assert Path("predicted.csv").exists()


@pytest.mark.parametrize(
    ("file", "extras"), [("requirements.txt", ["study"]), ("requirements-dev.txt", ["study", "dev"])]
)
def test_the_pins_satisfy_the_declared_dependencies(file, extras):
    declared = [*PROJECT["dependencies"], *(own for extra in extras for own in PROJECT["optional-dependencies"][extra])]
    for needed in map(Requirement, declared):
        versions = [version for name, version in pins(file) if name == needed.name]
        assert versions and all(map(needed.specifier.contains, versions)), f"{needed}: run `make lock`"


def test_users_get_the_tested_versions_and_no_developer_tools():
    assert pins("requirements.txt") < pins("requirements-dev.txt")
    tools = {Requirement(own).name for own in PROJECT["optional-dependencies"]["dev"]}
    assert not tools & {name for name, _ in pins("requirements.txt")}
