import csv

import openpyxl
import plotly.graph_objects as go
import pytest
from bs4 import BeautifulSoup

from fsocore import Link, keep_site, open_site, site_availability
from fsocore.present.charts.availability import coverage_map, result_charts
from fsocore.present.documents import document
from fsocore.present.results import report_of
from tests.availability.records import hours_of, record_of
from tests.weather.archives import ARCHIVES


def test_the_command_prints_its_keys_and_writes_the_same_figures(run, run_json, tmp_path):
    command = "availability", "--site", "jfk", "--length-km", 0.8, "--target-pct", 99
    command += "--visibility-kind", "2pct", "--no-rain-peaks"
    facts = run_json(*command, "--report", tmp_path / "r.html", "--out", tmp_path / "r.xlsx")
    assert (facts["outage_hours"], facts["observed_hours"], facts["physics"]["max_length_km"]) == (118, 8706, 0.788)
    assert (facts["availability_pct"], facts["worst_month_pct"]) == pytest.approx((98.645, 94.07), abs=0.01)
    page = BeautifulSoup((tmp_path / "r.html").read_bytes(), "html.parser")
    assert page.select_one(".verdict").text == f"FAILS. {facts['reason']}"
    assert all(
        words in page.text for words in [*facts["caveats"], "Geometric loss", facts["version"], "Reporting floor"]
    )
    assert len(page.select("svg")) == 7 and not page.select("script, link, img, .banner")
    workbook = openpyxl.load_workbook(tmp_path / "r.xlsx")
    assert dict(workbook["summary"].values)["outage_hours"] == 118
    assert sum(hours for _, hours in [*workbook["outages"].values][1:]) == 118
    assert facts["reason"] in run(*command, "--out", tmp_path / "r.csv").stdout
    with (tmp_path / "r.csv").open(encoding="utf-8") as file:
        assert sum(float(row["outage_hours"]) for row in csv.DictReader(file) if row["table"] == "months") == 118


@pytest.mark.parametrize("name", ["=1+1", "{=1+1}", "<b>x</b><script>"])
def test_names_stay_text(name, empty_home, tmp_path):
    result = site_availability(open_site(keep_site(open_site("jfk"), name)))
    page = BeautifulSoup(document(report_of(result), ".html"), "html.parser")
    assert name in page.title.text and not page.select("script")
    (tmp_path / "r.xlsx").write_bytes(document(report_of(result), ".xlsx"))
    cell = openpyxl.load_workbook(tmp_path / "r.xlsx")["summary"]["B2"]
    assert (cell.value, cell.data_type) == (name, "s")
    assert b'"=' not in document(report_of(result), ".csv")


@pytest.mark.parametrize(
    ("visibility_km", "is_bound", "link"),
    [(10, False, Link(length_km=0.001)), (0.05, True, Link()), (10, False, Link(length_km=200, power_dbm=-20))],
)
def test_extreme_results_still_draw(visibility_km, is_bound, link):
    result = site_availability(record_of(hours_of(0.001), visibility_km, is_bound), link, target_pct=99.9999)
    for chart in (*result_charts(result), coverage_map(result)):
        go.Figure(chart._asdict())
    words = BeautifulSoup(document(report_of(result), ".html"), "html.parser").text.lower().split()
    assert result.verdict + "." in words and not {"nan", "inf", "-inf", "nan%"} & set(words)


def test_a_refusal_writes_nothing(run, tmp_path):
    (source := tmp_path / "a.csv").write_text(ARCHIVES["iem"])
    for flags, words in [
        (["--out", source], "overwrite the input"),
        (["--out", tmp_path / "a.pdf"], "End its name with"),
        (["--out", tmp_path / "missing" / "a.csv"], "Cannot write"),
        (["--target-pct", 0.999], "target_pct is 0.999"),
        (["--time-zone", "Paris"], "time_zone is 'Paris'"),
        ([tmp_path / "b.csv"], "Cannot read 'b.csv'"),
    ]:
        result = run("availability", source, "--report", tmp_path / "r.html", *flags)
        assert (result.exit_code, result.stdout, [*tmp_path.iterdir()]) == (2, "", [source])
        assert words in result.stderr
