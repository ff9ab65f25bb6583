import io
import json
import zipfile
from contextlib import suppress
from dataclasses import replace
from xml.etree import ElementTree

import openpyxl
import plotly.graph_objects as go
import pytest
from bs4 import BeautifulSoup
from hypothesis import given
from hypothesis import strategies as st

from fsocore import FsoError, Models, Radio, keep_site, open_site, plan_network
from fsocore.planning.network.project import example
from fsocore.present.charts.network import network_map, profile_chart
from fsocore.present.documents import document
from fsocore.present.results import report_of
from fsocore.weather.sites import delete_site
from tests.network.networks import ENDS, opened, planned

NAMES = ["=1+1", "<b>", "![x](y)", "بغداد & $x$"]
KML = """<?xml version="1.0" encoding="UTF-8"?>
<kml xmlns="http://earth.google.com/kml/2.2"><Document><Folder>
<Placemark><name>Hub</name><Point><coordinates>-74.00005,40.7,0</coordinates></Point></Placemark>
<Placemark><name>Bent</name><ExtendedData><Data name="weather"><value>jfk</value></Data></ExtendedData>
<LineString><altitudeMode>relativeToGround</altitudeMode><coordinates>
  -74,40.7,30 -74,40.71,20
  -73.99,40.71,10
</coordinates></LineString></Placemark>
<Placemark><name>Park</name><Polygon/></Placemark>
</Folder></Document></kml>"""
GEOJSON = json.dumps(
    {
        "type": "FeatureCollection",
        "features": [
            {
                "type": "Feature",
                "properties": {"Name": "Hub"},
                "geometry": {"type": "Point", "coordinates": [-74, 40.7]},
            },
            {
                "type": "Feature",
                "properties": {"name": "Bent", "weather": "jfk", "length_km": 9, "stroke-width": 2},
                "geometry": {
                    "type": "MultiLineString",
                    "coordinates": [[[-74, 40.7, 5], [-74, 40.71], [-73.99, 40.71]]],
                },
            },
        ],
    }
)


def reopened(network, ending):
    return plan_network(opened(document(report_of(network), ending), "again" + ending))


def test_lines_from_kml_kmz_and_geojson():
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("doc.kml", KML)
    for data in (KML.encode(), packed.getvalue(), GEOJSON.encode("utf-16")):
        network = plan_network(opened(data, "map"))
        first, second = network.as_dict()["links"]
        assert (first["name"], first["a_site"], first["b_site"]) == ("Bent, part 1", "Hub", second["a_site"])
        assert (first["length_km"], second["bearing_deg"]) == pytest.approx((1.1105, 90), abs=0.005)
        is_kml = data[:2] != b"\xff\xfe"
        assert (first["clearance_m"], any("1 shape" in own for own in network.caveats)) == (
            (20, True) if is_kml else (None, False)
        )


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (KML[:-20], "not valid KML"),
        (KML.replace("<kml", '<!DOCTYPE kml [<!ENTITY a "b">]><kml'), "entities"),
        (KML.replace("-74,40.7,30", "-74,140.7,30"), r"Row 1 \('Bent, part 1'\): a_lat is 140.7"),
        (GEOJSON.replace("{", '{"crs": {"properties": {"name": "EPSG:3857"}},', 1), "WGS 84"),
        ('{"type": "Point", "coordinates": [1, 2]}', "no links"),
    ],
)
def test_bad_maps_are_refused(text, words):
    with pytest.raises(FsoError, match=words):
        planned(text)


@given(st.sampled_from([KML, GEOJSON, f"name,{ENDS},weather\nA,40.7,-74,40.71,-74,jfk\n"]), st.data())
def test_a_damaged_file_gives_a_result_or_a_message(text, data):
    start = data.draw(st.integers(0, len(text)))
    patch = data.draw(st.text('0123456789,;"\n []<>{}-.', max_size=3))
    with suppress(FsoError):
        assert planned(text[:start] + patch + text[start + data.draw(st.integers(0, 9)) :], rain_peaks=False).as_dict()[
            "links"
        ]


@pytest.mark.parametrize("ending", [".csv", ".xlsx", ".kml", ".geojson", ".fsonet"])
def test_every_export_opens_as_the_same_links(ending):
    rows = [f"{name},{name},Z,40.7,-74,40.7{at + 1},-74,,jfk,20,30" for at, name in enumerate(NAMES)]
    text = "\n".join(
        [f"name,a_site,b_site,{ENDS},length_km,weather,a_height_m,b_height_m", *rows, "Bare,,,,,,,0.5,lga,,"]
    )
    network = planned(text, radio=Radio(radio_ghz=71), target_pct=99.99)
    again = reopened(network, ending)
    assert [link.figures for link in again.links] == [pytest.approx(link.figures) for link in network.links]
    assert again.connections.pairs == network.connections.pairs
    assert [note.startswith("This file is an export") for note in again.project.notes] == [True] * (ending != ".fsonet")


def test_names_stay_text():
    network = planned(
        "\n".join([f"name,a_site,{ENDS},weather", *(f"{name},{name},40.7,-74,40.71,-74,jfk" for name in NAMES)])
    )
    page = BeautifulSoup(document(report_of(network), ".html"), "html.parser")
    assert {f"{name}: fails" for name in NAMES} <= {own.text for own in page.select("h2")}
    assert set(NAMES) <= {own.text for own in page.select("svg text")} and not page.select("td > b, h2 b, img, script")
    workbook = openpyxl.load_workbook(io.BytesIO(document(report_of(network), ".xlsx")))
    assert not [cell for sheet in workbook for row in sheet for cell in row if cell.data_type == "f"]
    assert b'"=' not in document(report_of(network), ".csv")
    assert [
        own.text
        for own in ElementTree.fromstring(document(report_of(network), ".kml")).iterfind(".//{*}Placemark/{*}name")
    ] == NAMES
    assert "<b>" not in str(network_map(network)._asdict())


def test_a_project_holds_its_weather_profiles_and_settings(empty_home):
    keep_site(open_site("lga"), "Mine")
    project = example("new-york")
    rows = tuple(
        row._replace(cells={key: text for key, text in row.cells.items() if text != "jfk"}) for row in project.rows
    )
    network = plan_network(replace(project, rows=rows, notes=(), models=Models("kruse"), visibility_kind="mor"))
    saved = document(report_of(network), ".fsonet")
    delete_site("Mine")
    assert plan_network(opened(saved, "p")).as_dict() == network.as_dict()
    assert network.links[0].figures["record"] == "Mine"
    assert zipfile.ZipFile(io.BytesIO(saved)).namelist() == ["project.json", "weather/0.parquet"]


@pytest.mark.parametrize(
    ("index", "words"), [('{"format_version": 4}', "newer version"), ('{"format_version": 1}', "damaged")]
)
def test_a_project_that_cannot_be_opened(index, words):
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
        archive.writestr("project.json", index)
    with pytest.raises(FsoError, match=f"'p.fsonet'.*{words}"):
        opened(stream.getvalue(), "p.fsonet")


def test_the_command_never_writes_over_its_inputs(run, tmp_path):
    (table := tmp_path / "l.csv").write_text("name,length_km,weather\nA,1,w.csv\n")
    (weather := tmp_path / "w.csv").write_text("time,vis_km\n2020-01-01 10:00,1\n2020-01-01 11:00,2\n")
    for path in (table, weather):
        assert "overwrite the input" in run("network", table, "--out", path).stderr


def test_the_charts_are_valid_plotly():
    network = plan_network(example("new-york"))
    maps = [network_map(network, network.links[0], with_tiles) for with_tiles in (False, True)]
    checked = [go.Figure(chart._asdict()) for chart in (*maps, *map(profile_chart, network.links))]
    assert [{trace.type for trace in chart.data} for chart in checked[:2]] == [{"scatter"}, {"scattermap"}]


def test_maps_as_people_draw_them():
    pin = "<Placemark><name>Untitled</name><Point><coordinates>-74,{}</coordinates></Point></Placemark>"
    line = "<LineString><coordinates>-74,{0} -74,{1} -74,{1}</coordinates></LineString>"
    lines = line.format(40.7, 40.71) + line.format(40.712, 40.72)
    text = f"<kml>{pin.format(40.71)}{pin.format(40.712)}"
    text += f"<Placemark><name>L</name><MultiGeometry>{lines}</MultiGeometry></Placemark></kml>"
    first, second = planned(text).links
    assert (first.name, second.name) == ("L, part 1", "L, part 2") and first.planned.sites[1] != second.planned.sites[0]
    with pytest.raises(FsoError, match=r"Row 1.*lacks a_lat"):
        planned('{"type": "MultiLineString", "coordinates": []}')
