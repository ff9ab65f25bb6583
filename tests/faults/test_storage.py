"""Whatever goes wrong, the message is clear and nothing already stored is lost."""

import re
import resource
import shutil
import signal
import subprocess
from itertools import product

import pytest

from tests.air.stations import NO2, station_table
from tests.commands import FSOCORE
from tests.faults.stored import FORMAT_1, contents

pytestmark = pytest.mark.slow

WRITERS = {
    "train": "train --models linear --rows 400",
    "nowcast": "nowcast evaluate --site jfk --models default",
    "air": f"air evaluate station.csv --target {NO2.split()[0]}",
    "site": "weather keep Roof weather.csv --replace",
    "table": "dataset --out earlier.csv",
    "report": "availability --site jfk --report earlier.html",
    "workbook": "availability --site jfk --out earlier.xlsx",
}


@pytest.fixture
def home(empty_home, tmp_path, monkeypatch):
    shutil.copytree(FORMAT_1 / "home", empty_home)
    monkeypatch.chdir(tmp_path)
    table = station_table()
    table.to_csv("station.csv", index=False)
    table[["time"]].assign(visibility_m=table[NO2] * 100).dropna().to_csv("weather.csv", index=False)
    for ending in ("csv", "html", "xlsx"):
        (tmp_path / f"earlier.{ending}").write_text("earlier")
    return empty_home


def small_files_only():
    """To the writer, this is a disk that fills up in the middle of a file."""
    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (3000, 3000))


@pytest.mark.parametrize("writer", WRITERS)
def test_a_full_disk(home, tmp_path, writer):
    before = contents(tmp_path)
    ended = subprocess.run(
        [*FSOCORE, *WRITERS[writer].split()], capture_output=True, text=True, preexec_fn=small_files_only
    )
    assert (ended.returncode, ended.stdout) == (2, ""), ended.stderr
    assert "Error: Cannot write" in ended.stderr and "Traceback" not in ended.stderr
    after = contents(tmp_path)
    assert after.items() >= before.items()
    assert not [
        path for path in after.keys() - before.keys() if path.name == "manifest.json" or home not in path.parents
    ]


def test_a_read_only_home(home, run, monkeypatch):
    """Permissions do not bind root, so the refusal comes from a stand-in for the system call."""
    before = contents(home)

    def refuse(path, *_, **__):
        raise OSError(30, "Read-only file system", str(path))

    monkeypatch.setattr("os.mkdir", refuse)
    monkeypatch.setattr("pathlib.Path.write_bytes", refuse)
    for writer in ("train", "nowcast", "air", "site"):
        ended = run(*WRITERS[writer].split())
        assert ended.exit_code == 2 and "Read-only file system" in ended.stderr, writer
    for reader in ("runs latest", "availability --site Roof", "plan --visibility-km 2 --model latest/best"):
        assert run(*reader.split()).exit_code == 0, reader
    assert contents(home) == before


@pytest.mark.parametrize(
    "damage", [lambda data: data[: len(data) // 2], lambda data: bytes(len(data)), lambda _: b"{}"]
)
def test_a_damaged_file_is_named_by_what_needs_it(home, run, damage, monkeypatch):
    readers = {
        "runs": ["runs", "runs latest", "plan --visibility-km 2 --model latest/best"],
        "nowcast": ["nowcast runs", "nowcast predict --site Roof --model latest"],
        "air": ["air runs"],
        "sites": ["weather sites", "availability --site Roof"],
    }
    refused = set()
    for number, (path, data) in enumerate(contents(home).items()):
        # A home of its own, so that nothing comes from this process's caches.
        own, inside = shutil.copytree(home, home.with_name(str(number))), path.relative_to(home)
        monkeypatch.setenv("FSOCORE_HOME", str(own))
        (own / inside).write_bytes(damage(data))
        for reader in readers[inside.parts[0]]:
            if (ended := run(*reader.split())).exit_code:
                assert ended.exit_code == 2 and re.search("is damaged|cannot be loaded", ended.stderr), (path, reader)
                refused.add((inside.parts[0], path.suffix))
    # This run's rows are read for the receiver's floor, which its version did not look for.
    assert refused == {*product(("runs", "nowcast"), (".json", ".npz")), ("sites", ".parquet"), ("runs", ".parquet")}
