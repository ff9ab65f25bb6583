import gzip
import io
import subprocess
import tomllib
import tracemalloc
from pathlib import Path

import openpyxl
import pytest

from fsocore import FsoError, read_record
from fsocore.tables import limits, unpack
from fsocore.tables.read import read_table
from fsocore.weather import sites
from tests.commands import FSOCORE
from tests.importing.providers import zipped
from tests.weather.archives import ARCHIVES

HEAD, ROW = b"time,visibility_m\n", b"2020-01-01 00:00,100\n"


def workbook(cell, value):
    book, stream = openpyxl.Workbook(), io.BytesIO()
    for row in (["time", "visibility_m"], ["2020-01-01 00:00", 100], ["2020-01-01 01:00", 9000]):
        book.active.append(row)
    book.active[cell].value, book.active[cell].number_format = value, "0.00"
    book.save(stream)
    return stream.getvalue()


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: b"," * 100_000 + b"\n" + ROW * 1000, "100,001 columns, and the limit is 2,000"),
        (lambda: b"a," * 1998 + b"a\n" + ROW * 90_000, "its rows lack over 10,000,000 of those cells"),
        (lambda: HEAD + ROW + b"1" * 2_000_000, "Line 3 is longer than the limit of 1 MB"),
        (lambda: workbook("CZ900000", "x"), "a value in cell CZ900000"),
        (lambda: workbook("XFD3", "x"), "a value in cell XFD3"),
        (lambda: zipped(**{str(number): "" for number in range(2001)}), "zip of 2,001 data files"),
    ],
)
def test_a_limit_is_named_before_the_memory_fills(make, words):
    data = make()
    tracemalloc.start()
    with pytest.raises(FsoError, match=words):
        read_record(data)
    assert tracemalloc.get_traced_memory()[1] < 100_000_000
    tracemalloc.stop()


def test_a_far_cell_that_is_only_formatted_does_no_harm():
    assert len(read_record(workbook("XFD1048576", None))) == 2


@pytest.mark.parametrize("pack", [gzip.compress, lambda data: zipped(a=data)])
def test_a_large_packed_file_is_measured_before_it_is_kept(monkeypatch, pack):
    monkeypatch.setattr(unpack, "LARGE_BYTES", 1000)
    assert len(read_table(pack(HEAD + ROW * 500))) == 500
    monkeypatch.setattr(limits, "MAX_BYTES", 5000)
    with pytest.raises(FsoError, match="when unpacked"):
        read_table(pack(HEAD + ROW * 500))


@pytest.mark.parametrize(("head", "end"), [("", ",,"), (",,", ""), (",", ",,,")])
def test_spare_separators_change_nothing_and_hide_no_extra_cell(head, end):
    rows = f"2020-01-01 00:00,100{end}\n" * 300
    table = read_table(f"time,visibility_m{head}\n{rows}2020-01-01 00:00,100,,,5\n".encode())
    assert list(table.cells)[:2] == ["time", "visibility_m"] and (table.cells["visibility_m"][:300] == "100").all()
    assert table.has_extra_cells.nonzero()[0].tolist() == [300]


def test_the_server_takes_as_much_as_the_pages_promise():
    config = tomllib.loads((Path(__file__).parents[2] / ".streamlit" / "config.toml").read_text())
    assert config["server"]["maxUploadSize"] * 10**6 == limits.MAX_BYTES


def test_a_damaged_site_is_named_and_can_be_deleted(run, run_json, empty_home):
    sites.keep_site(read_record(ARCHIVES["iem"].encode()), "Roof")
    [path] = empty_home.rglob("*.parquet")
    path.write_bytes(path.read_bytes()[:100])
    [name] = run_json("weather", "sites")["damaged"]
    assert "roof" in name.lower() and "is damaged" in run("weather", "sites").stdout
    assert run_json("weather", "sites", "--delete", name)["damaged"] == {}


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="it needs a device that is always full")
@pytest.mark.parametrize("command", [["plan", "--visibility-km", "2"], ["weather", "sites", "--json"], ["--help"]])
def test_a_full_disk_under_the_output_is_one_message(command):
    with Path("/dev/full").open("w") as full:
        done = subprocess.run([*FSOCORE, *command], stdout=full, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1) and "No space left" in done.stderr
