import csv
import io
from dataclasses import replace
from pathlib import Path

import pytest

from fsocore import (
    FsoError,
    Link,
    Radio,
    choose_equipment,
    compare,
    open_network,
    open_site,
    plan_network,
    site_availability,
)
from fsocore.link.catalogue import change_kept, kept_path, parse_catalogue
from fsocore.planning.network.project import example
from fsocore.planning.network.remedies import cheapest_option
from fsocore.present.documents import document
from fsocore.present.results import report_of
from fsocore.terrain.sight import Profile
from tests.availability.records import hours_of, record_of
from tests.equipment.files import OURS
from tests.network.networks import ENDS, opened, planned

pytestmark = pytest.mark.usefixtures("empty_home")
FIXTURES = Path(__file__).parents[1] / "fixtures"
CASES = [
    (Link(length_km=0.3), {"target_pct": 99.5}),
    (Link(length_km=1.2, mount="mast"), {"targets": "10 at 98; 1 at 99.9"}),
    (Link(length_km=2, height_m=40, cn2=1e-13), {"rate_gbps": 25, "target_pct": 95, "radio": Radio(71)}),
    (Link(length_km=9, window_loss_db=3), {"target_pct": 99.99, "rate_gbps": 0.3, "rain_peaks": False}),
]


@pytest.mark.parametrize(("link", "asked"), CASES)
def test_each_option_is_what_availability_gives_and_the_search_finds_the_cheapest(link, asked):
    record = open_site("lga")
    comparison = compare(record, link, **asked)
    assert len(comparison.options) >= 300 and sum(option.is_present for option in comparison.options) == 1
    for option in comparison.options[::9]:
        alone = site_availability(record, option.link, **asked | {"radio": option.radio})
        assert (alone.verdict, alone.availability_pct) == (option.result.verdict, option.result.availability_pct)
        assert (option.link.length_km, option.link.mount, alone.equipment) == (
            link.length_km,
            link.mount,
            option.equipment,
        )
    passes = [option.passes for option in comparison.options]
    costs = [option.equipment.cost for option in comparison.options if option.passes and option.equipment.cost]
    assert passes == sorted(passes, reverse=True) and costs == sorted(costs)
    assert cheapest_option(comparison.present).equipment.cost == comparison.best.equipment.cost == costs[0]


def test_the_command_and_its_files(run, run_json, tmp_path):
    (ours := tmp_path / "ours.toml").write_text(OURS.replace("Acme 10G", "=Acme <b>"))
    asked = "compare", "--site", "jfk", "--length-km", 0.3, "--target-pct", 99, "--rate-gbps", 10, "--catalogue", ours
    found = run_json(*asked, "--terminals", "acme-10g,short-850", "--radios", "acme-e")
    assert (found["best"]["preset"], found["best"]["cost"], len(found["options"])) == ("acme-10g", 100, 9)
    assert run(*asked, "--report", tmp_path / "c.html", "--out", tmp_path / "c.csv").exit_code == 0
    page = (tmp_path / "c.html").read_text(encoding="utf-8")
    assert "=Acme &lt;b&gt;" in page and "<svg" in page and "'=Acme <b>" in (tmp_path / "c.csv").read_text("utf-8")
    assert "Did you mean acme-10g" in run(*asked, "--terminals", "acme10g").stderr


def test_with_no_rate_stated_a_slower_radio_does_not_win():
    comparison = compare(open_site("jfk"), Link(length_km=2, bit_rate_gbps=10))
    assert comparison.best.result.capacity.full.rate_gbps == 10
    slow = next(own for own in comparison.options if own.equipment.label.startswith("Microwave, 23"))
    assert slow.result.verdict == "meets" and not slow.passes and "slower" in slow.why_not


def test_a_choice_that_raises_the_laser_class_says_so():
    comparison = compare(open_site("lga"), Link(length_km=0.1), target_pct=99)
    assert comparison.best.equipment.terminal.name == "short-850" and "from 1M to 3B" in comparison.summary
    network = plan_network(choose_equipment(opened(b"name,length_km,weather,target_pct\nA,0.1,lga,99\n")))
    assert network.tone == "marginal" and "1 link has a laser that can harm the naked eye" in network.summary
    assert "for A. That raises the laser class from 1M to 3B" in " ".join(network.caveats)


def test_a_short_record_or_one_without_a_place_is_said_to_limit_the_answer():
    comparison = compare(record_of(hours_of(0.2), [9, 10] * 876), Link(length_km=0.3))
    assert (comparison.verdict, len(comparison.options)) == ("unproven", 23) and "cannot prove" in comparison.summary
    assert "No radio is compared" in " ".join(comparison.caveats)


FAILING = [
    f"name,{ENDS},weather,preset,power_dbm,target_pct\nA,40.7,-74,40.71,-74,jfk,short-850,5,99\n",
    f"name,{ENDS},weather,rated_range_km,rated_attenuation_db_km,targets\n"
    "A,40.7,-74,40.708,-74,lga,1,9,1 at 99; any at 99.5\n",
    "name,a_site,b_site,length_km,weather,radio_ghz,radio_polarisation,rate_gbps,target_pct\nA,X,Y,2,ewr,71,H,1,99.3\n",
    "name,length_km,weather,radio_preset,radio_only,target_pct,mount\nA,9,ewr,e-band-1g,yes,99.9,mast\n",
]


@pytest.mark.parametrize("table", FAILING, ids=range(len(FAILING)))
def test_every_fix_of_a_network_does_what_it_promised(table):
    network = planned(table, link=Link(window_loss_db=1))
    [link] = network.links
    assert link.verdict == "fails" and len(link.fixes) >= 2
    for fix in link.fixes:
        after = plan_network(network.fixed(link, fix))
        assert {own.verdict for own in after.links} == {"meets"}, fix.words
        if fix.kind == "relays":
            assert (
                len(after.links) == fix.value + 1
                and len(after.connections.pairs) == (fix.value + 2) * (fix.value + 1) / 2
            )
            assert sum(own.planned.link.length_km for own in after.links) == pytest.approx(
                link.planned.link.length_km, rel=1e-4
            )
        else:
            assert after.links[0].availability_pct == fix.availability_pct
        if None not in (network.cost, after.cost):
            assert after.cost - network.cost == fix.extra_cost


def test_relays_and_higher_masts_keep_the_profile():
    table = f"name,{ENDS},weather,a_height_m,b_height_m,target_pct\nA,40.7,-74,40.72,-74,lga,20,30,99\n"
    network = planned(table, profiles={"A": Profile((0, 1, 2.221), (5, 20, 10), (1.6,), (30,))})
    [link] = network.links
    assert link.verdict == "blocked"
    network = plan_network(network.fixed(link, link.fixes[0]))
    [link] = network.links
    assert 1 <= link.planned.sight.clearance_m < 2 and link.fixes[-1].kind == "relays"
    hops = plan_network(network.fixed(link, link.fixes[-1])).links
    assert min(own.planned.sight.clearance_m for own in hops) == pytest.approx(link.planned.sight.clearance_m, abs=0.05)


def test_choosing_equipment_for_a_whole_network(run_json):
    before = plan_network(example("new-york"))
    after = plan_network(choose_equipment(before.project))
    assert all(link.weather.is_sufficient for link in after.links) and after.cost < before.cost
    assert run_json("network", "--example", "new-york", "--choose-equipment")["equipment_cost"] == after.cost


def test_a_radio_is_chosen_only_where_its_fresnel_zone_is_clear():
    table = "name,length_km,weather,a_height_m,b_height_m,rate_gbps\nHigh,4,jfk,40,40,0.09\nLow,4,jfk,2,2,0.09\n"
    high, low = plan_network(choose_equipment(opened(table.encode()))).links
    assert high.planned.radio.radio_ghz < low.planned.sight.least_clear_ghz < low.planned.radio.radio_ghz
    assert not any([*high.warnings(), *low.warnings()])


def test_a_preset_typed_beside_a_rows_own_power_changes_all_else():
    data = exported(planned("name,length_km,weather,power_dbm\nA,1,jfk,17\n"))
    [link] = plan_network(opened(retyped(data, preset="fixed-short"))).links
    assert (link.planned.link.power_dbm, link.planned.link.divergence_mrad) == (17, 3)


def exported(network, ending=".csv"):
    return document(report_of(network), ending)


def retyped(data, **cells):
    rows = [row | cells for row in csv.DictReader(io.StringIO(data.decode("utf-8-sig")))]
    writer = csv.DictWriter(text := io.StringIO(), rows[0])
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue().encode()


@pytest.mark.parametrize("ending", [".csv", ".kml", ".geojson", ".xlsx", ".fsonet"])
@pytest.mark.parametrize(
    "table", [*FAILING[:2], FAILING[3].replace("length_km", ENDS).replace("A,9", "A,40.7,-74,40.8,-74")], ids=range(3)
)
def test_an_export_opens_as_the_same_link(table, ending):
    network = planned(table, link=Link(window_loss_db=1, beams=2))
    [link], [again] = network.links, plan_network(opened(exported(network, ending), f"n{ending}")).links
    assert (again.planned.radio, set(again.planned.targets)) == (link.planned.radio, set(link.planned.targets))
    assert again.planned.link.settings() == pytest.approx(link.planned.link.settings())


@pytest.mark.parametrize("is_old", [False, True])
def test_a_preset_typed_into_an_export_takes_effect(is_old):
    old = (FIXTURES / "format_2" / "export.csv").read_bytes()
    data = old if is_old else exported(plan_network(opened(old)))
    links = plan_network(opened(retyped(data, preset="fixed-short"))).links
    assert [(link.equipment.terminal.name, link.planned.link.window_loss_db) for link in links] == [
        ("fixed-short", 2)
    ] * 2


@pytest.mark.parametrize("name", ["project.fsonet", "export.csv"])
def test_format_2_opens_with_its_figures(name):
    links = plan_network(open_network(FIXTURES / "format_2" / name)).links
    assert [link.availability_pct for link in links] == pytest.approx([99.99908141252507, 99.81621719235808], abs=1e-7)
    assert [link.planned.row.others for link in links] == [{"owner": "Ann"}, {"owner": "Bo"}]


def test_a_project_takes_along_the_entries_that_it_uses_and_no_others(tmp_path):
    change_kept(lambda _: parse_catalogue(OURS.encode(), "ours.toml"))
    network = planned("name,length_km,weather,preset\nA,1,jfk,acme-10g\n", rate_gbps=10, targets="1 at 99.95")
    (tmp_path / "n.fsonet").write_bytes(exported(network, ".fsonet"))
    kept_path().unlink()
    with pytest.raises(FsoError, match=r"Row 2 .*'acme-10g', which is not in the equipment catalogue"):
        plan_network(network.project)
    project = open_network(tmp_path / "n.fsonet")
    assert (list(project.catalogue.terminals), project.catalogue.radios) == (["acme-10g"], {})
    assert plan_network(project).links[0].figures == network.links[0].figures


def test_a_row_has_the_price_of_the_entry_that_it_names_although_another_has_the_same_figures():
    dearer = OURS.replace("acme-", "dear-").replace("price = 100", "price = 900").replace("price = 50", "price = 70")
    table = "name,length_km,weather,preset,radio_preset\nA,1,jfk,ACME-10g,acme-e\nB,1,,dear-10g,dear-e/0.6\n"
    network = planned(table, catalogue=parse_catalogue((OURS + dearer).encode(), "ours.toml"))
    assert [link.equipment.cost for link in network.links] == [155, 979]


def test_a_rows_target_wins_over_the_projects():
    table = "name,length_km,rate_gbps,target_pct,targets\nA,1,,,\nB,1,2.5,,\nC,1,,95,\nD,1,,,any at 97\n"
    links = plan_network(replace(opened(table.encode()), rate_gbps=10, target_pct=99, targets="1 at 99.9")).links
    assert [set(link.planned.targets) for link in links] == [{(10, 99), (1, 99.9)}, {(2.5, 99)}, {(10, 95)}, {(0, 97)}]
