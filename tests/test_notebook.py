"""The Python interface as a notebook uses it."""

import inspect
import io
from itertools import product

import numpy as np
import openpyxl
import pandas as pd
import pytest
from bs4 import BeautifulSoup

import fsocore
from fsocore import FsoError, Link, Models, Radio, Weather, open_site, plan, site_availability, sweep
from fsocore.core.errors import ValueRangeError
from fsocore.core.quantities import LINK, RADIO, WEATHER
from fsocore.jobs.run import find_run
from fsocore.operations.air.study import AirStudy
from fsocore.operations.nowcast.results import Evaluation
from fsocore.planning.network.project import example
from fsocore.present.documents import document
from fsocore.present.results import report_of
from tests.air.stations import PM10, station_table

pytestmark = pytest.mark.slow

RESULTS = {
    "plan": lambda: plan(Weather(2, "dust")),
    "predict": lambda: fsocore.predict(pd.DataFrame({"visibility_km": [1, 2, None]})),
    "availability": lambda: site_availability(open_site("jfk"), radio=Radio()),
    "network": lambda: fsocore.plan_network(example("new-york")),
    "evaluation": lambda: Evaluation(find_run("jfk", "nowcast")),
    "nowcast": lambda: fsocore.predict_nowcast(open_site("jfk"), model="jfk"),
    "air": lambda: AirStudy(find_run("synthetic", "air")),
    "outlook": lambda: fsocore.forecast_air(station_table(22), PM10),
    "sources": lambda: fsocore.separate_air(station_table(22), PM10, repeats=2),
    "underwater": lambda: fsocore.plan_underwater("coastal", 20),
    "simulation": lambda: fsocore.simulate_underwater("harbour", [2, 4], photons=10_000),
    "study": lambda: fsocore.open_run("paper"),
    "explanation": lambda: fsocore.explain(),
}


@pytest.mark.parametrize("make", RESULTS.values(), ids=RESULTS)
def test_a_result_prints_briefly_and_every_rendering_has_its_figures(make):
    result = make()
    report, brief = report_of(result), str(result)
    assert len(brief.splitlines()) <= 8 and len(brief) < 700 and brief == repr(result)
    pages = [BeautifulSoup(own, "html.parser") for own in (result._repr_html_(), document(report, ".html"))]
    assert not pages[0].find(["style", "script"])
    for text in (report.text(), *(page.text for page in pages)):
        assert all(own in text for own in (report.headline, *report.notes, *(own.value for own in report.figures)))
    workbook = openpyxl.load_workbook(io.BytesIO(document(report, ".xlsx")))
    assert [sheet.max_row for sheet in workbook] == [len(sheet.rows) + 1 for sheet in report.sheets()]


def test_what_goes_into_a_result_prints_briefly_too():
    network = RESULTS["network"]()
    assert max(map(len, map(repr, (open_site("jfk"), network.project, network.links[0])))) < 400


def test_a_users_text_stays_text_in_a_notebook():
    table = pd.DataFrame({"time": pd.date_range("2020", periods=50, freq="h"), "visibility_km": 5.0})
    record = fsocore.read_record({"<img src=x>.csv": table.to_csv(index=False).encode()})
    page = BeautifulSoup(site_availability(record)._repr_html_(), "html.parser")
    assert not page.find("img") and "<img src=x>" in page.text


def test_a_sweep_is_a_plan_for_each_combination():
    inputs = {
        "length_km": np.array([0.5, 3]),
        "visibility_km": [0.3, 2, 20],
        "fog_model": ("kim", "kruse"),
        "cause": ["fog", "dust"],
        "wavelength_nm": range(850, 1551, 700),
        "visibility_kind": ["2pct", "icao"],
    }
    table = sweep(Weather(9, humidity_pct=40), Link(power_dbm=15), rx_aperture_cm=10, **inputs)
    assert list(table[list(inputs)].itertuples(index=False, name=None)) == list(product(*inputs.values()))
    assert set(table["verdict"]) == {"up", "marginal", "down"}
    for row in table.itertuples():
        weather = Weather(row.visibility_km, row.cause, humidity_pct=40, visibility_kind=row.visibility_kind)
        one = plan(weather, Link(row.length_km, row.wavelength_nm, 15, rx_aperture_cm=10), Models(row.fog_model))
        figures = ("attenuation_db_km", "margin_db", "range_km", "snr_db")
        assert row.verdict == one.verdict
        assert [getattr(row, name) for name in figures] == pytest.approx(
            [getattr(one.judged, name) for name in figures]
        )


def test_a_sweep_says_why_a_link_is_not_approved():
    table = sweep(visibility_km=20, length_km=1, wavelength_nm=[1380, 1550])
    assert table["verdict"].tolist() == ["marginal", "up"] and table["caveat"].map(bool).tolist() == [True, False]


def test_a_sweep_over_a_record_gives_availabilities():
    table = sweep(open_site("jfk"), length_km=[0.3, 2], radio_ghz=[None, 80], target_pct=99)
    for row, (km, radio) in zip(table.itertuples(), product([0.3, 2], [None, Radio()]), strict=True):
        one = site_availability(open_site("jfk"), Link(km), target_pct=99, radio=radio)
        assert (row.verdict, row.availability_pct) == (one.verdict, one.availability_pct)


@pytest.mark.parametrize(
    "inputs",
    [
        {"length_km": [1]},
        {"visibility_km": []},
        {"visibility_km": [1, -1]},
        {"visibility_km": np.ones((2, 2))},
        {"visibility_km": 1, "lenght_km": [1]},
        {"visibility_km": 1, "target_pct": 99},
        {"visibility_km": range(10**12)},
    ],
)
def test_a_sweep_refuses_what_it_cannot_do(inputs):
    with pytest.raises(FsoError):
        sweep(**inputs)


def calls_with(several):
    record, station = open_site("jfk"), station_table(22)
    yield from (lambda name=name: Weather(**{"visibility_km": 1, name: several}) for name in (*WEATHER, "cause"))
    yield from (lambda name=name: Weather(1).changed(**{name: several}) for name in WEATHER)
    yield from (lambda name=name: Link(**{name: several}) for name in (*LINK, "tracking"))
    yield from (lambda name=name: Radio(**{name: several}) for name in RADIO)
    yield from (lambda name=name: site_availability(record, **{name: several}) for name in ("target_pct", "latitude"))
    yield from (lambda name=name: fsocore.paper_set(**{name: several}) for name in ("rows", "seed"))
    yield from (lambda name=name: fsocore.train(**{name: several}) for name in ("rows", "folds", "test_fraction"))
    yield from (
        lambda name=name: fsocore.plan_underwater("clear", 5, **{name: several}) for name in ("fov_deg", "waist_mm")
    )
    yield lambda: fsocore.plan_underwater("clear", several)
    yield lambda: fsocore.simulate_underwater("clear", 5, photons=several)
    yield lambda: fsocore.weather_from_metar("KJFK 150651Z 00000KT 1/2SM FG 10/10 A3000", several)
    yield lambda: fsocore.evaluate_nowcast(record, several)
    yield lambda: fsocore.predict_nowcast(record, lead_min=several)
    yield lambda: fsocore.evaluate_air(station, PM10, several)
    yield lambda: fsocore.separate_air(station, PM10, repeats=several)


@pytest.mark.parametrize("several", [np.array([1.0, 2]), np.array([1.0]), pd.Series([1, 2]), [1, 2]], ids=str)
def test_an_array_where_a_number_belongs_gets_our_own_error(several):
    for call in calls_with(several):
        with pytest.raises(ValueRangeError, match="sweep"):
            call()


def test_one_number_of_numpy_is_a_number():
    assert Link(np.array(2.0)) == Link(np.float32(2)) == Link(np.int64(2)) == Link(2)


@pytest.mark.parametrize("name", sorted(set(fsocore.__all__) - {"FsoError"}))
def test_a_docstring_has_exactly_the_parameters(name):
    public = getattr(fsocore, name)
    entries = inspect.getdoc(public).partition("Args:\n")[2].partition("\n\n")[0].splitlines()
    named = [own for line in entries if line[4] != " " for own in line.strip().partition(": ")[0].split(", ")]
    assert sorted(named) == sorted(inspect.signature(public).parameters)
