import re
import shlex
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from tests.generated_docs import DOCS, pages
from tests.study.logs import foggy_site

ROOT = DOCS.parent


def blocks(path, language):
    return re.findall(rf"```{language}\n(.*?)```", path.read_text(encoding="utf-8"), re.DOTALL)


@pytest.fixture
def examples(tmp_path, monkeypatch, empty_home):
    """A folder with the files that the docs show."""
    monkeypatch.chdir(tmp_path)
    Path("roof.toml").write_text(blocks(DOCS / "commands.md", "toml")[0], encoding="utf-8")
    Path("weather.csv").write_text(blocks(DOCS / "files.md", "csv")[0], encoding="utf-8")
    Path("links.csv").write_text(blocks(DOCS / "network.md", "csv")[0], encoding="utf-8")
    log = foggy_site(100)
    log.assign(rx_dbm=-5 - log["attenuation_db_km"], cn2=1e-15 * log["temperature_c"]).to_csv("log.csv", index=False)


def test_generated_pages_are_current():
    for path, text in pages().items():
        assert path.read_text(encoding="utf-8") == text, "run `make docs`"


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", DOCS / "commands.md", DOCS / "measurements.md"], ids=lambda page: page.name
)
def test_the_documented_commands_run(page, examples, run, iem):
    commands = re.findall(
        r"fsocore ((?:plan|predict|availability|network|nowcast|weather|dataset|train|explain|runs).*)",
        "".join(blocks(page, "sh")),
    )
    assert commands
    for command in commands:
        assert run(*shlex.split(command)).exit_code == 0, command


def test_the_python_examples_run(examples):
    names = {}
    exec("\n".join(blocks(DOCS / "python.md", "python")), names)
    assert names["result"].verdict == "down"
    assert Path("predicted.csv").exists()


def test_the_pins_satisfy_the_declared_dependencies():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    pins = re.findall(r"^([\w-]+)==(\S+)", (ROOT / "requirements.txt").read_text(encoding="utf-8"), re.MULTILINE)
    for needed in map(Requirement, [*project["dependencies"], *project["optional-dependencies"]["dev"]]):
        versions = [version for name, version in pins if name == needed.name]
        assert versions and all(map(needed.specifier.contains, versions)), f"{needed}: run `make lock`"
