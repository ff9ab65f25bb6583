import csv

import pandas as pd
import pytest

from fsocore import FsoError, write_table
from fsocore.tables.files import replacing
from fsocore.tables.read import read_table


def test_text_stays_text_in_a_spreadsheet(tmp_path):
    write_table(
        pd.DataFrame({"=head": ["=1+1", "@SUM(A1)", "-RA", "+cmd", "-2.5", "-", "plain"]}), tmp_path / "out.csv"
    )
    with (tmp_path / "out.csv").open() as file:
        cells = [row[0] for row in csv.reader(file)]
    assert cells == ["'=head", "'=1+1", "'@SUM(A1)", "'-RA", "'+cmd", "-2.5", "-", "plain"]


@pytest.mark.parametrize("name", ["out.csv", "out.csv.gz", "out.tsv", "out.parquet"])
def test_what_is_written_reads_back(tmp_path, name):
    write_table(pd.DataFrame({"site": ["Café, roof"], "loss": [1.5]}), tmp_path / name)
    assert read_table(tmp_path / name).cells.astype("str").to_numpy().tolist() == [["Café, roof", "1.5"]]


def test_a_failed_write_keeps_the_old_file_and_leaves_no_draft(tmp_path):
    target = tmp_path / "out.csv"
    target.write_text("old")
    with pytest.raises(FsoError, match="No space left"), replacing(target) as draft:
        draft.write_text("half")
        raise OSError(28, "full")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("out.csv", "old")]
