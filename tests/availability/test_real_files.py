"""Answers from a separate, plain calculation on real archives."""

import csv
import gzip
import random

import openpyxl
import pytest

from fsocore import FsoError, Models, read_record, site_availability
from fsocore.physics.conditions import Cause
from fsocore.weather.record import Record
from tests.availability.records import CHECK_LINK

pytestmark = pytest.mark.slow

# Lines before the data, observed hours and outage hours.
ANSWERS = {
    "iem_jfk.txt": (1, 10214.8, 155.7),
    "iem_delhi.csv.gz": (1, 36192.6, 1764.0),
    "isd_paris.csv": (1, 4392.0, 12.0),
    "isd_longmont_fixed_width.gz": (0, 8019.5, 4.3),
    "lcd_v1_atlanta.csv": (1, 1265.0, 41.0),
    "lcd_v2_lincoln.csv": (1, 1357.7, 2.0),
    "metar_barcelona.txt": (0, 8740.5, 0.0),
    "epw_erbil.epw": (8, 8760, 41.0),
    "epw_boston.epw": (8, 8760, 138.0),
}


def answer(sources):
    whole = site_availability(sources, CHECK_LINK, visibility_kind="2pct", rain_peaks=False).as_dict()
    return {name: value for name, value in whole.items() if name not in ("record", "caveats", "assessment")}


def lines_of(path):
    data = path.read_bytes()
    return (gzip.decompress(data) if path.suffix == ".gz" else data).decode().splitlines()


@pytest.mark.parametrize("name", ANSWERS)
def test_each_file_and_its_copies_give_the_known_answer(real_data, name):
    (top, *expected), path = ANSWERS[name], real_data / "weather" / name
    clean = answer(path)
    assert [clean["observed_hours"], clean["outage_hours"]] == pytest.approx(expected, abs=0.06)
    lines = lines_of(path)
    head, rows = lines[:top], lines[top:]
    shuffled, third = random.Random(0).sample(rows, len(rows)), len(rows) // 3
    for parts in ([shuffled], [rows[::-1]], [rows + rows], [rows[third:], rows[:40], rows[:third]]):
        assert answer([gzip.compress("\n".join(head + part).encode(), 1) for part in parts]) == clean


@pytest.mark.parametrize("name", ["lcd_v1_atlanta.csv", "isd_paris.csv", "epw_erbil.epw", "metar_barcelona.txt"])
def test_a_spreadsheets_copy_gives_the_same_answer(real_data, name, tmp_path):
    def typed(cell):
        return float(cell) if cell.removeprefix("-").replace(".", "", 1).isdigit() else cell or None

    lines = lines_of(real_data / "weather" / name)[:1200]
    rows = [list(map(typed, row)) for row in csv.reader(lines)]
    workbook = openpyxl.Workbook(write_only=True)
    sheet = workbook.create_sheet()
    for row in rows:
        sheet.append(row)
    workbook.save(tmp_path / "copy.xlsx")
    with (tmp_path / "copy.csv").open("w", newline="") as file:
        cells = (
            [f"{cell:.15g}".replace(".", ",") if isinstance(cell, float) else cell for cell in row] for row in rows
        )
        csv.writer(file, delimiter=";").writerows(cells)
    assert answer(tmp_path / "copy.xlsx") == answer(tmp_path / "copy.csv") == answer("\n".join(lines).encode())


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("eccc_no_visibility.csv", "no visibility"),
        ("toa5_no_visibility.dat", "no visibility"),
        ("metar_bulletin_undated.txt", "no month or year"),
        ("iem_netherlands_28_stations.txt", "28 stations, which are never merged"),
    ],
)
def test_refusals(real_data, name, words):
    with pytest.raises(FsoError, match=words):
        read_record(real_data / "weather" / name)


@pytest.mark.parametrize(("model", "failures"), [("mie", 158), ("esmail", 2980)])
def test_delhis_dust_reports(real_data, model, failures):
    delhi = read_record(real_data / "weather" / "iem_delhi.csv.gz")
    dust = delhi.conditions.has(Cause.DUST)
    # An hour each, so that hours count reports.
    hourly = Record(3600 * dust.cumsum()[dust], delhi.conditions.take(dust), delhi.origin)
    result = site_availability(hourly, CHECK_LINK.changed(length_km=2), Models(dust_model=model), rain_peaks=False)
    assert result.by_physics.outage_hours == failures
