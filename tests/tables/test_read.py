import gzip
import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fsocore import FsoError
from fsocore.tables import limits
from fsocore.tables.columns import read_numbers
from fsocore.tables.read import read_table
from fsocore.tables.times import read_times
from fsocore.weather.archives.each_row import read_weather

CLEAN = (
    "time,Visibility (m),Temperature (°C),Dust (mg/m³)\n2024-03-13 06:00,1500,-2.5,0\n2024-04-02 07:30,80,21.25,1.5\n"
)
FRAME = pd.read_csv(io.StringIO(CLEAN), parse_dates=["time"])
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")


def workbook(**sheets):
    buffer = io.BytesIO()
    with pd.ExcelWriter(buffer) as writer:
        for name, frame in sheets.items():
            frame.to_excel(writer, sheet_name=name, index=False, startrow=2, startcol=1)
    return buffer.getvalue()


SAVED_AS = {
    "clean": CLEAN.encode(),
    "tabs": CLEAN.replace(",", "\t").encode(),
    "pipes": CLEAN.replace(",", "|").encode(),
    "decimal commas": EUROPEAN.encode("cp1252"),
    "grouped digits": EUROPEAN.replace("1500", "1.500").encode(),
    "quoted groups": CLEAN.replace("1500", '"1,500"').encode(),
    "utf-16": CLEAN.replace("\n", "\r\n").encode("utf-16"),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "old mac": CLEAN.replace("\n", "\r").encode(),
    "title": ('Visibility, rain and dust at the 5" pipe\nMonth,March\n\n' + CLEAN).encode(),
    "empty rows": CLEAN.replace("\n", "\n\n,,,\n  \n").encode(),
    "trailing separators": CLEAN.replace("0\n", "0,,\n").encode(),
    "spaces": CLEAN.replace(",", " , ").upper().encode(),
    "units row": ("time,visibility,temperature,dust\n,m,°C,mg/m³\n" + CLEAN.split("\n", 1)[1]).encode(),
    "typographic minus": CLEAN.replace("-2.5", "−2.5").encode(),
    "wrapped header": CLEAN.replace("Visibility (m)", '"Visibility\n(m)"').encode(),
    "gzip": gzip.compress(CLEAN.encode()),
    "parquet": FRAME.to_parquet(),
    "xlsx": workbook(notes=pd.DataFrame({"about": ["a roof"]}), data=FRAME),
    "xlsx of text": workbook(data=pd.read_csv(io.StringIO(EUROPEAN.replace("1500", "1.500")), sep=";", dtype=str)),
    "full-width digits": CLEAN.replace("1500", "１５００").encode(),
    "frame": FRAME.set_index("time"),
}


@pytest.mark.parametrize("source", SAVED_AS.values(), ids=SAVED_AS)
def test_every_way_of_saving_reads_the_same(source):
    rows = read_weather(source)
    assert rows.conditions.visibility_km.tolist() == [1.5, 0.08]
    assert rows.conditions.temperature_c.tolist() == [-2.5, 21.25]
    assert rows.conditions.dust_mg_m3.tolist() == [0, 1.5]
    assert rows.times.tolist() == FRAME["time"].tolist()
    assert not rows.skipped.any.any()


def test_uneven_rows_keep_their_place_and_their_text():
    table = read_table(b"a,b,c\n1,2,3\n4\n\n5,6,7,8\n9,10,11\n")
    assert table.cells.to_numpy().tolist() == [["1", "2", "3"], ["4", "", ""], ["5", "6", "7,8"], ["9", "10", "11"]]
    assert table.lines.tolist() == [2, 3, 5, 6]
    assert table.has_extra_cells.tolist() == [False, False, True, False]


def test_a_lone_column_of_decimal_commas():
    assert read_weather(b"visibility_km\n0,5\n12,25\n3\n").conditions.visibility_km.tolist() == [0.5, 12.25, 3]


def test_a_spreadsheets_true_numbers_are_never_in_doubt():
    data = workbook(data=pd.DataFrame({"visibility_m": [1.609], "note": ["2,5"]}))
    assert read_numbers(read_table(data), "visibility_m")[0].tolist() == [1.609]


def test_a_cell_may_hold_a_line_break():
    assert read_table(b'a,b\n1,"two\nlines"\n2,x\n').cells["b"].tolist() == ["two\nlines", "x"]


@pytest.mark.parametrize("text", ['a,b\n1,"open\n2,x\n3,y\n', 'a,b,c\n1,"open,z\n2,x,z\n3,y,z\n'])
def test_an_open_quote_cannot_hide_rows(text):
    with pytest.raises(FsoError, match="Line 2 opens a quote"):
        read_table(text.encode())


def test_a_number_that_reads_two_ways_is_refused_until_told():
    table = read_table(b"site;visibility_m\nA;800\nB;1.500\n")
    with pytest.raises(FsoError, match=r"Line 3: '1\.500' .* either 1\.5 or 1500: pass --decimal"):
        read_numbers(table, "visibility_m")
    assert read_numbers(table, "visibility_m", "comma")[0].tolist() == [800, 1500]
    assert read_numbers(table, "visibility_m", largest=1000)[0].tolist() == [800, 1.5]


@pytest.mark.parametrize(
    "cells",
    [
        ["13/03/2024 06:00", "02/04/2024 07:30"],
        ["3/13/2024 6:00 AM", "4/2/2024 7:30 AM"],
        ["13.03.24 06:00", "02.04.24 07:30"],
        ["13 March 2024 06:00", "2 April 2024 07:30"],
        ["2024/03/13 06:00", "2024-04-02T07:30:00"],
        ["2024-03-13T06:00:00+01:00", "2024-04-02T07:30:00+02:00"],
        ["202403130600", "202404020730"],
        ["45364.25", "45384.3125"],
        ["1710309600", "1712043000"],
    ],
    ids=lambda cells: cells[0],
)
def test_date_spellings(cells):
    assert read_times(pd.Series(cells)).tolist() == FRAME["time"].tolist()


def test_midnight_written_as_24_00():
    assert read_times(pd.Series(["2024-01-31 24:00"]))[0] == pd.Timestamp(2024, 2, 1)


def test_day_and_month_are_never_swapped_to_make_a_date_fit():
    assert read_times(pd.Series(["2024-13-03", "2024-04-02"])).tolist() == [pd.NaT, pd.Timestamp(2024, 4, 2)]
    with pytest.raises(FsoError, match="--date-order"):
        read_times(pd.Series(["13/03/2024", "03/14/2024"]))
    assert read_times(pd.Series(["01/02/2024"]), "day-first")[0] == pd.Timestamp(2024, 2, 1)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "no rows"),
        (b"visibility_km\n", "no rows"),
        (b"1,2\n3,4\n", "no header"),
        (SAVED_AS["gzip"][:-12], "damaged"),
        (SAVED_AS["xlsx"][:500], "damaged"),
        (SAVED_AS["parquet"][:500], "damaged"),
        (workbook(january=FRAME, february=FRAME), "'january' and 'february' have the same columns"),
    ],
    ids=["empty", "header only", "no header", "gzip", "xlsx", "parquet", "two sheets"],
)
def test_unusable_files_name_the_cause(data, message):
    with pytest.raises(FsoError, match=message):
        read_weather(data)


@pytest.mark.parametrize(("limit", "message"), [("MAX_BYTES", "when unpacked"), ("MAX_ROWS", "The limits are")])
def test_limits_apply_to_the_unpacked_file(monkeypatch, limit, message):
    monkeypatch.setattr(limits, limit, 5000)
    with pytest.raises(FsoError, match=message):
        read_table(gzip.compress(b"visibility_km\n" + b"1\n" * 6000))


@given(
    st.binary(max_size=200)
    | st.text('01.,;"\n\t -e/:é', max_size=80).map(lambda text: f"time,visibility_km\n{text}".encode())
)
def test_any_bytes_give_rows_or_a_clear_error(data):
    try:
        rows = read_weather(data)
    except FsoError:
        return
    usable = rows.conditions.visibility_km[~rows.skipped.any]
    assert np.all((usable >= 0) & (usable <= 200))
