"""Sites and links as planners keep them."""

import io
import json
from dataclasses import replace

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fsocore import FsoError, plan_network
from fsocore.planning.network.files import project_from
from fsocore.planning.network.project import tidy
from fsocore.present.documents import document
from fsocore.present.results import report_of
from fsocore.tables.importing import Answers
from tests.importing.providers import zipped
from tests.network.networks import ENDS, opened, planned

SITES = "Name,Lat,Long,Altitude (ft),Owner\nHub,40.70,-74.00,100,Ann\nEast,40.70,-73.99,200,Bo\nNorth,40.71,-74,50,\n"
LINKS = "From,To,cost\nHub,East,900\nhub,North,1200\n"


def both(sites=SITES, links=LINKS, **answers):
    return project_from({"sites.csv": sites.encode(), "links.csv": links.encode()}, Answers(**answers))


def lengths(project):
    return {link.name: round(link.planned.link.length_km, 3) for link in plan_network(project).links}


def test_sites_and_from_to_in_two_files_a_zip_or_a_workbook():
    workbook, stream = openpyxl.Workbook(), io.BytesIO()
    for sheet, text in ((workbook.active, SITES), (workbook.create_sheet(), LINKS)):
        for line in text.splitlines():
            sheet.append(line.split(","))
    workbook.save(stream)
    for project in (both(), opened(zipped(a=LINKS, b=SITES)), opened(stream.getvalue())):
        assert lengths(project) == {"Hub to East": 0.845, "hub to North": 1.11}
        assert project.rows[0].others == {"cost": "900", "Owner at A": "Ann", "Owner at B": "Bo"}


def test_half_a_network_says_what_it_lacks():
    with pytest.raises(FsoError, match="Add a table that joins them"):
        opened(SITES.encode())
    with pytest.raises(FsoError, match="Add a table of sites"):
        opened(LINKS.encode())
    with pytest.raises(FsoError, match="--column Standort=name"):
        both(SITES.replace("Name", "Standort"))
    assert len(both(SITES.replace("Name", "Standort"), columns={"Standort": "name"}).rows) == 2


def test_a_height_above_the_sea_is_no_height_above_the_ground():
    # JFK stands 4 m above the sea.
    links = "from,to,weather\nHub,East,jfk\n"
    [above_sea], [above_ground] = (
        plan_network(both(SITES.replace("Altitude", word), links)).links for word in ("Altitude", "Height")
    )
    assert (above_sea.planned.link.height_m, above_sea.planned.sight) == (57, None)
    assert above_ground.planned.link.height_m == 60.96 and above_ground.planned.sight


@given(
    st.integers(0, 89),
    st.integers(0, 59),
    st.integers(0, 599),
    st.sampled_from("NS"),
    st.sampled_from(
        ["{}°{}'{}\"{}", "{} {} {} {}", "{3} {0}° {1}′ {2}″", "{}:{}:{}{}", "{}d{}m{}s{}", "{:02}{:02}{:04}{}"]
    ),
)
def test_degrees_minutes_and_seconds(degrees, minutes, tenths, side, form):
    expected = (degrees + minutes / 60 + tenths / 36_000) * (1 if side == "N" else -1)
    assert float(tidy("a_lat", form.format(degrees, minutes, tenths / 10, side))) == pytest.approx(expected, abs=1e-7)


@pytest.mark.parametrize("latitude", ["40 61 00 N", "40 30 00 E", "40.5 30 N"])
def test_an_impossible_angle_is_a_bad_row(latitude):
    with pytest.raises(FsoError, match="Row 2"):
        planned(f"name,{ENDS}\nA,{latitude},-74,40.5,-74.01\n")


def test_foreign_columns_are_mapped_or_carried():
    [link] = planned("Link,Distance (ft),tx power (dbm),longitude,cost\nA,5000,17,-74,=1+1\n").links
    assert (link.planned.link.length_km, link.planned.link.power_dbm) == (1.524, 17)
    assert link.planned.row.others == {"longitude": "-74", "cost": "=1+1"}
    [link] = plan_network(opened(b"Strecke,km,P\nA,2,100\n", columns={"km": "length_km", "P": "power_mw"})).links
    assert (link.planned.link.power_dbm, link.planned.row.others) == (20, {"Strecke": "A"})


def kml(*placemarks):
    body = "".join(f"<Placemark><name>{name}</name>{inside}</Placemark>" for name, inside in placemarks)
    return f'<kml xmlns="http://www.opengis.net/kml/2.2"><Document>{body}</Document></kml>'.encode()


def pin(point):
    return f"<Point><altitudeMode>relativeToGround</altitudeMode><coordinates>{point}</coordinates></Point>"


def path(*points):
    data = '<ExtendedData><Data name="stroke-width"><value>2</value></Data><Data name="Vendor"><value>X</value></Data>'
    return f"{data}</ExtendedData><LineString><coordinates>{' '.join(points)}</coordinates></LineString>"


def test_kml_with_pins_and_untitled_paths():
    pins = ("Hub", pin("-74,40.7,30")), ("East", pin("-73.99,40.7,45")), ("Untitled Placemark", pin("-73,41,0"))
    paths = path("-74.00001,40.7,0", "-73.99,40.7,0"), path("-74,40.7,0", "-74,40.71,0"), path("-73,41", "-73,41.01")
    project = opened(kml(*pins, *(("Untitled Path", own) for own in paths)))
    assert list(lengths(project)) == ["Hub to East", "Untitled Path 2", "Untitled Path 3"]
    first = project.rows[0]
    assert (first.cells["a_height_m"], first.cells["b_height_m"], first.others) == ("30", "45", {"Vendor": "X"})
    with_table = project_from({"pins.kml": kml(*pins), "links.csv": b"from,to\nHub,East\n"}, Answers())
    assert lengths(with_table) == {"Hub to East": 0.845}


def test_geojson_with_another_tools_properties():
    line = {"type": "LineString", "coordinates": [[-74, 40.7], [-73.99, 40.7]]}
    properties = {"OBJECTID": 7, "Shape_Length": 0.01, "tags": {"a": 1}, "Tx Power (dBm)": 10}
    project = opened(json.dumps({"type": "Feature", "geometry": line, "properties": properties}).encode())
    assert lengths(project) == {"Link 1": 0.845} and project.rows[0].cells["power_dbm"] == "10"


@pytest.fixture(scope="module")
def with_bad_rows():
    links = "from,to,weather,target_pct,cost\nHub,East,jfk,90,900\nHub,Hub,jfk,90,1\nHub,Nowhere,jfk,90,2\n"
    return plan_network(replace(both(links=links), skips_bad_rows=True))


def test_bad_rows_are_left_out_and_the_whole_is_not_approved(with_bad_rows):
    assert [(own["row"], own["name"]) for own in with_bad_rows.as_dict()["left_out"]] == [
        (3, "Hub to Hub"),
        (4, "Hub to Nowhere"),
    ]
    assert (with_bad_rows.links[0].verdict, with_bad_rows.tone) == ("meets", "unproven")
    assert "2 more rows could not be used" in with_bad_rows.summary
    assert "not in the table of sites" in report_of(with_bad_rows).text()
    assert b"not in the table of sites" in document(report_of(with_bad_rows), ".html")


@pytest.mark.parametrize("ending", [".csv", ".xlsx", ".kml", ".geojson", ".fsonet"])
def test_every_export_keeps_the_bad_rows_and_the_carried_columns(with_bad_rows, ending):
    again = plan_network(replace(opened(document(report_of(with_bad_rows), ending)), skips_bad_rows=True))
    assert [bad.name for bad in again.left_out] == ["Hub to Hub", "Hub to Nowhere"]
    assert [link.planned.row.others["cost"] for link in again.links] == ["900"]
    assert again.links[0].availability_pct == with_bad_rows.links[0].availability_pct


def test_the_command_takes_both_files_and_leaves_rows_out_in_one_step(run, run_json, tmp_path):
    (tmp_path / "sites.csv").write_text(SITES)
    (tmp_path / "links.csv").write_text(LINKS + "East,East,0\n")
    command = "network", tmp_path / "links.csv", "--sites", tmp_path / "sites.csv", "--weather", "jfk"
    assert "--skip-bad-rows" in run(*command).stderr
    result = run_json(*command, "--skip-bad-rows")
    assert (len(result["links"]), len(result["left_out"])) == (2, 1)
