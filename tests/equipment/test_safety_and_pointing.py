import math

import numpy as np
import pytest
from hypothesis import given

from fsocore import Link, Weather, plan, preset_link
from fsocore.link.budget import budget
from fsocore.link.pointing import pointing_of
from fsocore.link.safety import eye_limits, laser_safety
from fsocore.planning.whatif.scenario import Scenario, scenario_from_query
from fsocore.present.results import report_of
from tests.air.stations import station_table
from tests.strategies import links, weathers


@pytest.mark.parametrize(
    ("settings", "laser_class", "nohd_m", "enohd_m"),
    [
        # 100 mW from 2.5 cm at 1 mrad. The distances through binoculars are by hand, with gains of 49 and 51.
        ({}, "1M", 0, 108.9),
        ({"wavelength_nm": 850}, "3B", 110.2, 806.6),
        ({"wavelength_nm": 850, "power_dbm": 40}, "4", 1129.4, 8069.4),
        ({"power_dbm": 10}, "1", 0, 0),
        ({"power_dbm": 16, "tx_aperture_cm": 0.5}, "3R", 8.73, 70.3),
    ],
)
def test_classes_and_hazard_distances(settings, laser_class, nohd_m, enohd_m):
    assert laser_safety(Link(**settings)) == (
        laser_class,
        pytest.approx(nohd_m, abs=0.1),
        pytest.approx(enohd_m, abs=0.1),
    )


@pytest.mark.parametrize(
    ("wavelength_nm", "class_1_mw"), [(850, 0.78), (905, 1.0), (980, 1.42), (1064, 1.95), (1310, 15.6), (1550, 10)]
)
def test_a_thin_beam_changes_class_at_the_published_limits(wavelength_nm, class_1_mw):
    def class_of(mw):
        return laser_safety(Link(wavelength_nm=wavelength_nm, power_dbm=10 * math.log10(mw), tx_aperture_cm=0.1))[0]

    assert eye_limits(wavelength_nm).class_1_mw == pytest.approx(class_1_mw, rel=0.005)
    powers_mw = 0.99 * class_1_mw, 1.01 * class_1_mw, 4.95 * class_1_mw, 5.05 * class_1_mw, 499, 501
    assert list(map(class_of, powers_mw)) == ["1", "3R", "3R", "3B", "3B", "4"]


@given(links)
def test_more_power_is_never_safer(link):
    before, after = laser_safety(link), laser_safety(link.changed(power_dbm=link.power_dbm + 3))
    assert (
        after.rank >= before.rank
        and after.nohd_m >= before.nohd_m
        and after.enohd_m >= max(before.enohd_m, after.nohd_m)
    )


def test_a_hazardous_beam_is_never_plain_green():
    class_3b, class_4 = (plan(Weather(20), Link(wavelength_nm=850, power_dbm=dbm)) for dbm in (20, 40))
    assert (class_3b.verdict, class_4.verdict) == ("up", "marginal")
    report = report_of(class_3b)
    assert (report.lead, report.look.colour) == ("UP, with a class 3B laser", "yellow") and "111 m" in report.headline
    power = class_4.fixes.options[1]
    assert plan(Weather(20), class_4.link.changed(power_dbm=power.suggested)).safety.laser_class == "3B"


def test_every_command_gives_the_class(run, run_json, tmp_path, empty_home):
    (tmp_path / "w.csv").write_text("visibility_km\n10\n")
    station_table(22).to_csv(tmp_path / "air.csv", index=False)
    for command in [
        ("plan", "--visibility-km", 10),
        ("predict", tmp_path / "w.csv"),
        ("availability", "--site", "jfk"),
        ("nowcast", "predict", "--site", "jfk", "--model", "jfk"),
        ("air", "forecast", tmp_path / "air.csv", "--target", "pm10"),
    ]:
        found = run_json(*command, "--wavelength-nm", 850)
        assert found["safety"]["laser_class"] == "3B" and "class 3B" in " ".join(found["caveats"]), command
    run("network", "--example", "new-york", "--power-dbm", 30, "--report", tmp_path / "n.html")
    assert "Equipment and laser safety" in (tmp_path / "n.html").read_text(encoding="utf-8")


@given(weathers, links)
def test_no_fix_raises_the_class_without_saying_so(weather, link):
    fixes, before = plan(weather, link).fixes, laser_safety(link)
    offered = (
        [({fix.setting: fix.suggested}, fix.caution) for fix in fixes.options if fix.suggested is not None]
        if fixes
        else []
    )
    for changes, said in offered + ([(fixes.together, fixes.summary)] if fixes and fixes.together else []):
        after = plan(weather, link.changed(**changes))
        assert after.verdict != "down"
        if after.safety.rank > before.rank:
            assert (
                after.safety.laser_class != "4" and f"from {before.laser_class} to {after.safety.laser_class}" in said
            )


@pytest.mark.parametrize(
    ("settings", "loss_db"),
    [
        ({}, 1),
        ({"divergence_mrad": 3}, 1),
        ({"divergence_mrad": 0.5}, 34.74 * (0.15 / 0.5) ** 2),
        ({"mount": "building"}, 34.74 * 0.55**2),
        ({"mount": "tower", "divergence_mrad": 10}, 34.74 * 0.405**2),
        ({"mount": "tower", "sway_mrad": 0.15, "alignment_mrad": 0.1}, 34.74 * 0.25**2),
        ({"mount": "tower", "tracking": True, "divergence_mrad": 0.1}, 34.74 * 0.1**2),
        ({"sway_mrad": 6, "tracking": True, "divergence_mrad": 10}, 34.74 * 0.605**2),
        ({"mount": "tower", "pointing_loss_db": 2.5}, 2.5),
    ],
)
def test_the_pointing_loss_and_its_address(settings, loss_db):
    link = Link().changed(**settings)
    assert budget(link, 0).pointing_db == pytest.approx(loss_db, rel=1e-3) == link.as_dict()["pointing_loss_db"]
    assert scenario_from_query(Scenario(link=link).query()) == (Scenario(link=link), [])


def test_a_new_mount_takes_the_place_of_a_stated_loss():
    assert Link(pointing_loss_db=1, sway_mrad=9).changed(mount="mast") == Link(mount="mast")
    assert preset_link("tracked-long-haul", Link(mount="mast")).pointing_loss_db is None


@pytest.mark.parametrize("mount", ["building", "mast", "tower"])
def test_the_best_divergence_and_the_tolerated_sway(mount):
    link = Link(length_km=1, mount=mount)
    best_mrad = pointing_of(link, 0).best_divergence_mrad
    assert best_mrad == pytest.approx(math.sqrt(8) * (link.swing_mrad + 0.05), rel=0.01)  # Far from the terminal.
    link = link.changed(divergence_mrad=best_mrad)
    assert budget(link.changed(sway_mrad=pointing_of(link, 2).tolerated_mrad), 2).margin_db == pytest.approx(
        0, abs=1e-6
    )
    assert pointing_of(link, 100).tolerated_mrad is None


def test_a_tracker_tolerates_its_range_and_a_swaying_mount_is_fixed_by_a_wider_beam():
    assert pointing_of(preset_link("tracked-medium"), 0).tolerated_mrad == 10
    result = plan(Weather(20), Link(length_km=1, mount="mast"))
    assert result.verdict == "down" and 1 < result.fixes.options[2].up_at < 4.4


def test_several_beams_average_the_scintillation():
    def index(beams):
        fade = float(budget(Link(cn2=1e-13, beams=beams), 0).scintillation_db) / 4.343
        return np.expm1((math.sqrt(3.09**2 + 2 * fade) - 3.09) ** 2)

    assert index(4) == pytest.approx(index(1) / 4) and index(1) > 0.1


@pytest.mark.parametrize("change", [{"power_dbm": 23}, {"rx_aperture_cm": 30}, {"divergence_mrad": 0.7}, {"beams": 4}])
def test_a_hardware_change_counts_in_a_rated_link(change):
    rated = Link(rated_range_km=2, rated_attenuation_db_km=10)
    plain = Link(sensitivity_dbm=rated.threshold_dbm)
    assert (
        rated.changed(**change) == plain.changed(**change)
        and budget(rated.changed(**change), 5).margin_db > budget(rated, 5).margin_db + 1
    )
    assert rated.changed(length_km=1, power_dbm="20").sensitivity_dbm is None


def test_every_fix_of_a_rated_link_works_and_a_stand_in_gains_nothing():
    link, weather = Link(rated_range_km=2, rated_attenuation_db_km=10), Weather(1.8, "fog")
    fixes = [fix for fix in plan(weather, link).fixes.options if fix.up_at]
    assert len(fixes) >= 3 and all(
        plan(weather, link.changed(**{fix.setting: fix.up_at})).verdict == "up" for fix in fixes
    )
    vendor = preset_link("airebridge-lx")
    assert budget(vendor.changed(power_dbm=26), 5).margin_db == pytest.approx(budget(vendor, 5).margin_db)
    assert budget(vendor.changed(pointing_loss_db=4), 5).margin_db == pytest.approx(budget(vendor, 5).margin_db - 3)
    assert budget(link.changed(mount="building"), 5).margin_db < budget(link, 5).margin_db - 9
