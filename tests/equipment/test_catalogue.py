import csv
import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from fsocore import FsoError, Link, Radio, Weather, load_catalogue, plan, preset_link, preset_radio
from fsocore.link.budget import budget, range_km
from fsocore.link.catalogue import Catalogue, change_kept, kept, kept_path, parse_catalogue, shipped
from fsocore.link.state import link_barriers
from tests.equipment.files import OURS

pytestmark = pytest.mark.usefixtures("empty_home")
VENDORS = {name: own for name, own in shipped().terminals.items() if "generic" not in own.label}


@pytest.mark.parametrize("name", shipped().terminals)
def test_a_terminal_keeps_the_site_and_is_found_again(name):
    link = preset_link(name, Link(length_km=0.15, window_loss_db=2, mount="building"))
    assert (link.length_km, link.window_loss_db, link.mount) == (0.15, 2, "building")
    assert shipped().terminal_in(link).name == name and not link_barriers(link.changed(length_km=0.2, window_loss_db=9))


def test_the_released_presets_have_their_budgets():
    margins_db = {"paper": 18.49, "paper-diffraction-limited": 40.49, "tracked-long-haul": 33.92, "short-850": -7.8}
    assert {name: float(budget(preset_link(name), 0).margin_db) for name in margins_db} == pytest.approx(
        margins_db, abs=0.01
    )
    assert preset_link("paper") == Link() and preset_radio("e-band-basic") == Radio()


@pytest.mark.parametrize("name", VENDORS)
def test_a_vendors_entry_just_closes_at_its_rating_and_invents_nothing(name):
    terminal = VENDORS[name]
    km, db_km = terminal.fields["rated_range_km"], terminal.fields["rated_attenuation_db_km"]
    link = preset_link(name).changed(length_km=km)
    assert 0 <= budget(link, db_km).margin_db < 1e-6 and range_km(link, db_km) == pytest.approx(km, rel=1e-3)
    assert not terminal.fields.keys() & {"price", "mtbf_h", "divergence_mrad", "tx_aperture_cm"}
    assert all(re.search("second hand.*2016", text) for text in (terminal.label, terminal.fields["source"]))
    result = plan(Weather(20), link)
    assert (result.safety.laser_class, result.pointing) == (None, None)


def test_every_rating_that_states_its_conditions_ships(real_data):
    def rating(row):
        db = float(row["rated_condition"].split()[0])
        return 1.0 if "margin" in row["rated_condition"] else float(row["rated_range_km"].split("-")[0]), db

    with (real_data / "network" / "vendor_ratings.csv").open(encoding="utf-8") as file:
        stated = [row for row in csv.DictReader(file) if "dB" in row["rated_condition"]]
    ours = [(own.hardware.rated_range_km, own.hardware.rated_attenuation_db_km) for own in VENDORS.values()]
    assert ours == list(map(rating, stated))


def test_shipped_prices_are_examples():
    priced = [own for own in (*shipped().terminals.values(), *shipped().radio_sets.values()) if own.price is not None]
    assert len(priced) > 15 and all(own.price_is_example for own in priced)


def test_an_entry_gives_its_link_and_its_radio():
    ours = parse_catalogue(OURS.encode(), "ours.toml")
    assert preset_link("ACME-10g", catalogue=ours).sensitivities_dbm == {10: -26, 1: -35}
    radio = preset_radio("acme-e/0.6", ours)
    assert (radio.radio_ghz, radio.radio_gain_dbi, radio.sensitivities_dbm) == (73, 50, {5: -56, 1: -68})
    assert [own.price for own in ours.radio_sets.values()] == [55, 59] and preset_radio(
        "acme-e", ours
    ).radio_gain_dbi == 43


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_catalogue_survives_its_file_and_notepad(encoding):
    text = "# Café\n" + shipped().toml().replace("power_dbm", "Power_dBm")
    assert parse_catalogue(text.replace("\n", "\r\n").encode(encoding), "all.toml") == shipped()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("power_dbm = 24\n", "", "terminal 'acme-10g', power_dbm is missing"),
        ("power_dbm = 24", "powr_dbm = 24", "terminal 'acme-10g', 'powr_dbm' is not a field. Did you mean power_dbm"),
        ("power_dbm = 24", "power_dbm = 240", "terminal 'acme-10g', power_dbm is 240, .* Allowed: -20 to 50 dBm"),
        ("price = 100", "price = -1", "terminal 'acme-10g', price is -1"),
        ("price = 100", 'price = "12,000"', "terminal 'acme-10g', price is '12,000'"),
        ('label = "Acme 10G"', "label = 5", "terminal 'acme-10g', label is '5'"),
        ('source = "Data sheet, 2026"\nprice = 50', "", "radio 'acme-e', source is missing"),
        (", sensitivity_dbm = -35", "", "terminal 'acme-10g', sensitivity_dbm is missing. The rate of 1 Gbit/s"),
        (
            "sensitivity_dbm = -35",
            "sensitivty_dbm = -35",
            "'acme-10g', row 2 of rates, 'sensitivty_dbm' is not a field",
        ),
        (
            "sensitivity_dbm = -35",
            "sensitivity_dbm = -20",
            "'acme-10g', in rates, 10 Gbit/s has a better sensitivity_dbm",
        ),
        (
            "sensitivity_dbm = -35",
            "sensitivity_dbm = -60",
            "'acme-10g', sensitivity_dbm comes to -60.0 .* quantum limit",
        ),
        ("rate_gbps = 10", "rate_gbps = 1", "'acme-10g', rates has rate_gbps = 1 twice"),
        ("divergence_mrad = 1.5", "divergence_mrad = 0.01", "'acme-10g', divergence_mrad is 0.01, but an aperture"),
        ("mtbf_h = 90000", "overload_dbm = -30", "'acme-10g', overload_dbm is -30"),
        ("mtbf_h = 90000", "tracking = true", "'acme-10g', tracking_range_mrad and tracking_residual_mrad are missing"),
        ("mtbf_h = 90000", "tracking_range_mrad = 5", "'acme-10g', tracking_range_mrad is given, but not tracking"),
        ("mtbf_h = 90000", "beams = 1.5", "'acme-10g', beams is 1.5"),
        ("mtbf_h = 90000", "length_km = 2", "'acme-10g', 'length_km' is not a field"),
        ("mtbf_h = 90000", "rated_range_km = 2", "'acme-10g', the fastest of its rates has a sensitivity_dbm"),
        ("ghz = 73", "ghz = 5", "radio 'acme-e', ghz is 5, .* Allowed: 6 to 86 GHz"),
        ("gain_dbi = 43", "gain_dbi = 55", "radio 'acme-e', in dishes, gain_dbi is 55, but a dish of 0.3 m"),
        ("dishes = [{", "dishes = [3, {", "radio 'acme-e', row 1 of dishes, '3' is not a table"),
        ("[radios.acme-e]", "[radio.acme-e]", "'radio' is not a part of a catalogue. Did you mean radios"),
        ("[radios.acme-e]", "[[radios]]", r"start each of the radios with a line such as \[radios.my-name\]"),
        ("[radios.acme-e]", '[radios."a/b"]', "radio 'a/b', a name has"),
        ("ghz = 73", "ghz = 73,5", "not TOML.*line 17"),
        (OURS, "", "no entries"),
        (OURS, "#" * 1_000_001, "at most 1 MB"),
    ],
    ids=lambda text: text[:24],
)
def test_a_bad_catalogue_is_refused_with_the_entry_and_the_field(old, new, message):
    assert old in OURS
    with pytest.raises(FsoError, match=f"In 'ours.toml', .*{message}"):
        parse_catalogue(OURS.replace(old, new).encode(), "ours.toml")


def test_the_command_checks_keeps_and_writes(run, run_json, tmp_path):
    (ours := tmp_path / "ours.toml").write_text(OURS)
    asked = "plan", "--visibility-km", 10, "--preset", "acme-10g"
    assert "not in the equipment catalogue" in run(*asked).stderr
    assert run_json(*asked, "--catalogue", ours)["link"]["power_dbm"] == 24
    assert "Acme 10G" in run("equipment", "--catalogue", ours, "--keep", "--out", tmp_path / "all.toml").stdout
    assert run_json(*asked)["link"]["power_dbm"] == 24
    assert load_catalogue(tmp_path / "all.toml") == shipped() | load_catalogue(ours)
    assert run("equipment", "--catalogue", ours, "--out", ours).exit_code == 2 and ours.read_text() == OURS


def test_a_damaged_kept_file_is_named_and_never_overwritten(run):
    ours = parse_catalogue(OURS.encode(), "ours.toml")
    change_kept(lambda _: ours)
    kept_path().write_text(damaged := OURS.replace("ghz", "gz"))
    assert "equipment.toml', radio 'acme-e', 'gz'" in run("compare", "--site", "jfk").stderr
    assert run("plan", "--visibility-km", 10).exit_code == 0
    with pytest.raises(FsoError):
        change_kept(lambda own: own | ours)
    assert kept_path().read_text() == damaged


def test_entries_that_are_saved_at_once_are_all_kept():
    terminal = shipped().terminal("paper")

    def save(name):
        change_kept(lambda own: own | Catalogue({name: replace(terminal, name=name)}))

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(save, names := [f"own-{number}" for number in range(12)]))
    assert sorted(kept().terminals) == sorted(names)
