import json
import os
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import settings

from fsocore.cli.main import commands
from tests.weather.iem_server import iem_server

# As the command does: on a busy machine, LightGBM would otherwise crawl.
os.environ.setdefault("OMP_WAIT_POLICY", "passive")
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=100, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def shared_home(tmp_path_factory):
    """No test touches the user's own runs."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FSOCORE_HOME", str(tmp_path_factory.mktemp("home")))
        # Nor the real archive: this address cannot be asked for anything.
        patch.setenv("FSOCORE_IEM_URL", "unset")
        yield


@pytest.fixture
def iem(monkeypatch, empty_home):
    with iem_server() as server:
        monkeypatch.setenv("FSOCORE_IEM_URL", server.url)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr("fsocore.weather.download.PAUSE_S", 0)
        monkeypatch.setattr("fsocore.weather.download.RETRY_WAITS_S", (0, 0, 0))
        yield server


@pytest.fixture
def empty_home(tmp_path, monkeypatch):
    monkeypatch.setenv("FSOCORE_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture(scope="session")
def real_data():
    folder = os.environ.get("FSOCORE_REAL_DATA")
    if not folder:
        pytest.skip("FSOCORE_REAL_DATA does not name the folder of real weather files")
    return Path(folder)


@pytest.fixture
def run():
    return lambda *arguments: CliRunner().invoke(commands, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture
def run_json(run):
    def call(*arguments):
        result = run(*arguments, "--json")
        assert result.exit_code == 0, result.output
        return json.loads(result.stdout, parse_constant=pytest.fail)

    return call
