import pytest

from fsocore import FsoError, Link, Radio, keep_site, open_site
from fsocore.core.errors import NetworkError
from fsocore.planning.network.links import route_between
from fsocore.planning.network.project import example
from fsocore.planning.network.result import plan_network
from fsocore.terrain.sight import Profile
from fsocore.weather.record import Origin
from tests.availability.records import hours_of, record_of
from tests.network.networks import ENDS, planned
from tests.notes import says
from tests.weather.archives import ARCHIVES

pytestmark = pytest.mark.usefixtures("empty_home")


@pytest.mark.parametrize(
    ("ends", "length_km", "bearings_deg"),
    [
        # Geoscience Australia's Flinders Peak to Buninyong, and a degree of the equator and of a meridian on WGS 84.
        (((-37.95103342, 144.42486789), (-37.65282114, 143.92649554)), 54.972271, (306.868158, 127.173631)),
        (((0, 179.5), (0, -179.5)), 111.319491, (90, 270)),
        (((0, 0), (1, 0)), 110.574389, (0, 180)),
    ],
)
def test_published_geodesics(ends, length_km, bearings_deg):
    route = route_between(*ends)
    assert (route.length_km, *route.bearings_deg) == pytest.approx((length_km, *bearings_deg), abs=1e-5)


@pytest.mark.parametrize("flags", [(), ("--radio-ghz", 71, "--fog-model", "kruse", "--power-dbm", 14)])
def test_one_link_equals_the_availability_command(run_json, tmp_path, flags):
    (tmp_path / "l.csv").write_text(f"name,{ENDS},weather\nA,40.70,-74.0,40.72,-73.99,jfk\n")
    [link] = run_json("network", tmp_path / "l.csv", *flags)["links"]
    place = "--latitude", link["latitude"], "--longitude", link["longitude"], "--length-km", link["length_km"]
    alone = run_json("availability", "--site", "jfk", *place, *flags)
    keys = ("availability_pct", "verdict", "downtime_hours_a_year", "full_rate_pct", "backup_pct", "radio")
    assert [link[key] for key in keys] == [alone[key] for key in keys]


def test_weather_files_are_found_beside_the_table(run_json, tmp_path):
    (tmp_path / "wx").mkdir()
    (tmp_path / "wx" / "bos.csv").write_text(ARCHIVES["iem"])
    (tmp_path / "l.csv").write_text("name,length_km,weather\nA,3,wx/bos.csv\nB,0.1,wx\\bos.csv\n")
    long, short = run_json("network", tmp_path / "l.csv")["links"]
    assert (long["availability_pct"], long["meets_target"]) == (
        run_json("availability", tmp_path / "wx/bos.csv")["availability_pct"],
        False,
    )
    assert (short["availability_pct"], short["meets_target"], short["verdict"]) == (
        pytest.approx(100),
        None,
        "unproven",
    )


def test_an_uploaded_table_reads_no_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "bos.csv").write_text(ARCHIVES["iem"])
    for name in ("bos.csv", tmp_path / "bos.csv"):
        with pytest.raises(FsoError, match="is missing"):
            planned(f"name,length_km,weather\nA,1,{name}\n")


def test_every_bad_row_is_listed_at_once(run, tmp_path):
    (tmp_path / "empty.csv").write_text("time,visibility_km\n2020-01-01,\n")
    rows = {
        "Good,1,1,1,1.01,,jfk": None,
        "Far north,91,1,1,1,,jfk": "a_lat is 91",
        "Nowhere,1,1,1,1,,jfk": "length is zero",
        "Good,,,,,1,jfk": "Row 2 has the same name",
        "Lost,,,,,0,gone.csv": "to 200 km. Its weather, 'gone.csv', is missing",
        "Blank,,,,,1,empty.csv": "no visibility",
        "Minus after,1,1-,1,1.01,,jfk": "a_lon is '1-'",
        "Half,1,1,,,,jfk": "lacks b_lat, b_lon",
        "Twice,1,1,1,1.01,5,jfk": "1.113 km apart, not 5",
        ",,,,,1,jfk": "no name",
        "Spilt,,,,,1,jfk,5": "more cells",
    }
    (tmp_path / "l.csv").write_text("\n".join([f"name,{ENDS},length_km,weather", *rows]))
    result = run("network", tmp_path / "l.csv", "--out", tmp_path / "out.csv")
    lead, *listed = result.stderr.splitlines()
    assert (result.exit_code, "10 rows cannot be used" in lead, (tmp_path / "out.csv").exists()) == (2, True, False)
    for number, (line, words) in enumerate(zip(listed, [*rows.values()][1:], strict=True), 3):
        assert line.startswith(f"  Row {number}") and words in line


@pytest.mark.parametrize(
    ("header", "meaning"),
    [("powr_dbm", "power_dbm"), ("TX power", "power_dbm"), ("target", "target_pct"), ("Divergence", "divergence_mrad")],
)
def test_a_column_that_is_nearly_a_setting_is_asked_about(header, meaning):
    with pytest.raises(FsoError, match=f"{header}={meaning}"):
        planned(f"name,length_km,{header}\nA,1,5\n")


def test_a_table_as_a_spreadsheet_saves_it():
    clean = planned(f"name,{ENDS},weather,target_pct\n007,40.7,-74,40.712,-73.99,jfk,99.5\n").as_dict()
    text = "Our links\n\nName;A Lat;A Lon;B Latitude;Lon B;Weather;Target (%);Owner\n;;;;\n"
    text += "007;40,7;-74;40,712;-73,99; JFK ;99,5;Ann\n"
    saved = planned(text).as_dict()
    assert saved["links"][0].pop("other_columns") == {"Owner": "Ann"} and clean["links"][0].pop("other_columns") == {}
    assert saved["links"] == clean["links"] and "not used: 'Owner'" in " ".join(saved["caveats"])


def test_a_link_takes_the_users_nearest_record_and_never_an_example():
    table = f"name,{ENDS}\nNear,40.7,-74,40.71,-74\nFar,41.7,-74,41.71,-74\nIraq,33.3,44.4,33.31,44.4\n"
    keep_site(open_site("iraq"), "Made up")
    assert [(link.verdict, link.meets_target) for link in planned(table).links] == [("no verdict", None)] * 3
    for code in ("jfk", "ewr"):
        keep_site(open_site(code), f"My {code}")
    near, far, iraq = planned(table).as_dict()["links"]
    assert (near["record"], round(near["record_distance_km"])) == ("My ewr", 14)
    assert far["availability_pct"] is iraq["availability_pct"] is None
    assert "none within 100 km" in far["reason"]


def test_the_examples_open_filled_and_rank_the_weakest_first():
    baghdad, new_york = (plan_network(example(name)) for name in ("baghdad", "new-york"))
    assert (len(baghdad.links), baghdad.is_demonstration, new_york.is_demonstration) == (5, True, False)
    assert [link.verdict for link in baghdad.weakest_first] == ["fails", "fails", "marginal", "meets", "meets"]
    assert baghdad.weakest_first[0].availability_pct < baghdad.weakest_first[1].availability_pct
    with pytest.raises(NetworkError, match="Did you mean bank"):
        plan_network(example("baghdad"), "Bnak")


def test_rows_win_over_the_projects_link_and_a_preset_keeps_its_site():
    project_link = Link(power_dbm=10, window_loss_db=2)
    links = planned(
        "name,length_km,preset,power_dbm\nA,1,,\nB,1,short-850,\nC,1,short-850,5\n", link=project_link
    ).links
    assert [(own.planned.link.power_dbm, own.planned.link.window_loss_db) for own in links] == [
        (10, 2),
        (12, 2),
        (5, 2),
    ]


def test_only_a_frequency_adds_a_radio_and_a_row_can_decline_one():
    text = "name,length_km,weather,radio_ghz,radio_polarisation\nA,1,jfk,,V\nB,1,jfk,none,H\nC,1,jfk,71,H\n"
    assert [link.planned.radio for link in planned(text).links] == [
        None,
        None,
        Radio(71, radio_polarisation="horizontal"),
    ]
    assert [bool(link.planned.radio) for link in planned(text, radio=Radio()).links] == [True, False, True]


def test_a_missing_file_is_not_taken_for_one_in_another_folder(run, tmp_path):
    (tmp_path / "w.csv").write_text(ARCHIVES["iem"])
    (tmp_path / "l.csv").write_text("name,length_km,weather\nA,1,w.csv\nB,1,foggy/w.csv\n")
    assert "Row 3 ('B'): Its weather, 'foggy/w.csv', is missing" in run("network", tmp_path / "l.csv").stderr


def test_coordinates_with_compass_points_and_placeholders_for_sites():
    [link] = planned("name;lat1;lon1;lat2;lon2;a_site;target_pct\nA;40,7 N;74°W;40.71N;74 w;-;99,999\n").links
    assert (link.planned.route.ends, link.target.target_pct) == (((40.7, -74), (40.71, -74)), 99.999)
    assert link.planned.sites[0] == "40.70000, -74.00000"


def test_the_headline_counts_marginal_links_apart():
    network = planned("name,length_km,weather,target_pct\nA,0.2,lga,95\nB,0.8,lga,99.4\nC,3,lga,99.9\n")
    assert [link.verdict for link in network.links] == ["meets", "marginal", "fails"]
    assert network.summary.startswith("1 of 3 links meets its target. 1 is marginal.")


def test_a_links_height_is_that_of_its_higher_end_above_the_station():
    record = record_of(
        hours_of(3), [9, 10] * 13_140, origin=Origin("Test", elevation_m=100), ceiling_m=[90, 900] * 13_140
    )
    table = "name,length_km,weather,a_height_m,b_height_m\nLow,0.5,own,20,80\nHigh,0.5,own,20,95\nHill,0.5,own,20,20\n"
    network = planned(table, records={"own": record}, profiles={"Hill": Profile((0, 0.5), (120, 180), (), ())})
    assert [(link.planned.link.height_m, link.availability_pct) for link in network.links] == [
        (80, 100),
        (95, 50),
        (100, 50),
    ]
    unknown = planned(table, records={"own": record_of(hours_of(3), [9, 10] * 13_140)})
    assert [link.verdict for link in unknown.links] == ["marginal", "marginal", "meets"]
    assert says(unknown.links[0].reason, "cloud_not_recorded")
