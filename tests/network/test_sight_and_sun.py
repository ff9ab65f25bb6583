import numpy as np
import pandas as pd
import pytest
from pvlib.solarposition import get_solarposition

from fsocore import FsoError
from fsocore.planning.network.profiles import read_profiles
from fsocore.planning.network.sun import passages, seasons
from fsocore.terrain.sight import line_of_sight
from tests.network.networks import ENDS, planned

TABLE = "name,a_site,b_site,length_km,weather,a_height_m,b_height_m,radio_ghz\nA,X,Y,2,jfk,10,30,80\n"


def with_profile(text):
    return planned(TABLE, profiles=read_profiles(text.encode(), "p.csv", "A"))


def test_the_horizon_is_3_57_km_times_the_root_of_the_height():
    assert line_of_sight(2 * 3.57 * 10, (100, 100), None).clearance_m == pytest.approx(0, abs=0.1)
    assert line_of_sight(1, (0, 1000), None).tilts_deg == pytest.approx((45, -45), abs=0.01)


@pytest.mark.parametrize(
    ("text", "clearance_m"),
    [
        ("distance_km,obstacle_m\n1,15\n", 4.92),
        ("Distance (m);Elevation (m);Obstacle height (ft)\n2000;300\n0;300\n1000;;50\n", 4.68),
        ("distance_km,height_m\n0,100\n1,125\n2,120\n", 4.92),
        ("link,distance_km,height_m\nA,0.5,20\n", -5.06),
    ],
)
def test_clearance_over_a_profile(text, clearance_m):
    assert with_profile(text).links[0].planned.sight.clearance_m == pytest.approx(clearance_m, abs=0.01)


def test_a_blocked_link_fails_whatever_the_weather_and_joins_nothing():
    network = with_profile("distance_km,obstacle_m\n0.5,20\n")
    [link] = network.as_dict()["links"]
    assert (link["verdict"], link["meets_target"], link["fix"]) == ("blocked", False, "Raise both ends by 7 m")
    assert link["availability_pct"] == 0 == pytest.approx(network.connections.pairs[0].availability_pct)
    assert "Fresnel zone" in with_profile("distance_km,obstacle_m\n1,19.3\n").links[0].figures["reason"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("distance_km,ground_m\n0,5\n1,5\n", "ground from 0 to 1 km"),
        ("distance_km,obstacle_m\n3,5\n", "out to 3 km"),
        ("distance_km,ground_m,canopy_m\n0,5,1\n", "'canopy_m' is not known"),
        ("distance,ground_m\n0,5\n", "names no unit"),
        ("distance_km,obstacle_m\n1,tall\n", "Line 2"),
        ("link,distance_km,obstacle_m\nB,1,5\n", "no link has that name"),
    ],
)
def test_a_profile_that_does_not_fit_is_refused(text, words):
    with pytest.raises(FsoError, match=words):
        with_profile(text)


def test_east_to_west_sees_the_sun_near_the_equinoxes_and_north_to_south_never():
    across, along = planned(f"name,{ENDS}\nEW,45,10,45,10.02\nNS,45,10,45.02,10\n").as_dict()["links"]
    assert along["sun"] == [] and along["sun_minutes_a_year"] == 0
    days = sorted(pd.Timestamp(own[key]).day_of_year for own in across["sun"] for key in ("first_utc", "last_utc"))
    assert days == pytest.approx([79] * 4 + [265] * 4, abs=7)


@pytest.mark.parametrize(
    ("place", "bearing_deg", "tilt_deg", "fov_deg"),
    [((33.3, 44.4), 100, 5, 2), ((-33.9, 151.2), 260, 0, 2), ((1.3, -78), 95, 30, 4), ((69.7, 19), 180, 1, 1)],
)
def test_passages_agree_with_pvlibs_position_every_ten_seconds(place, bearing_deg, tilt_deg, fov_deg):
    season = seasons(passages(place, bearing_deg, tilt_deg, fov_deg, 2026))[0]
    day = season.minutes.argmax()
    for start_s, minutes in [(season.starts_s[day], season.minutes[day]), (season.starts_s[-1] + 2 * 86400, 0)]:
        times = pd.to_datetime(start_s + np.arange(-1800, 3600, 10), unit="s", utc=True)
        sun = get_solarposition(times, *place)
        up, tilt, turn = (
            np.radians(sun["apparent_elevation"]),
            np.radians(tilt_deg),
            np.radians(sun["azimuth"] - bearing_deg),
        )
        apart_deg = np.degrees(np.arccos(np.sin(up) * np.sin(tilt) + np.cos(up) * np.cos(tilt) * np.cos(turn)))
        in_view = times[(apart_deg <= fov_deg / 2 + 0.267) & (sun["elevation"] > -1)]
        assert len(in_view) / 6 == pytest.approx(minutes, abs=1.2)
        assert not minutes or in_view[0].timestamp() == pytest.approx(start_s, abs=60)


def test_ground_and_obstacles_from_separate_files_add_up_in_any_order(run_json, tmp_path):
    files = {
        "l": TABLE,
        "roofs": "distance_m,obstacles_m,tree_height_m\n1000,5,25\n",
        "land": "distance_km,ground_m\n0,7\n2,7\n",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    for first, second in (("roofs", "land"), ("land", "roofs")):
        [link] = run_json("network", tmp_path / "l", "--profile", tmp_path / first, "--profile", tmp_path / second)[
            "links"
        ]
        assert link["clearance_m"] == pytest.approx(-5.08, abs=0.01)
