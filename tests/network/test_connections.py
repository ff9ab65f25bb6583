from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.availability.records import hours_of, record_of
from tests.network.networks import ENDS, planned

HEADER = "name,a_site,b_site,length_km,weather\n"


def pairs_of(network):
    return {frozenset(pair[:2]): pair.availability_pct for pair in network.connections.pairs}


@pytest.mark.parametrize("radio", ["", "80"])
def test_twins_side_by_side_or_end_to_end_are_as_good_as_one(radio):
    rows = [
        f"{name},40.7,-74,40.72,-74,jfk,{radio},{sites}" for name, sites in (("1", "A,B"), ("2", "a,B"), ("3", "B,C"))
    ]
    network = planned("\n".join([f"name,{ENDS},weather,radio_ghz,a_site,b_site", *rows]))
    assert list(pairs_of(network).values()) == pytest.approx([network.links[0].availability_pct] * 3, abs=1e-9)
    assert network.links[0].availability_pct < 100


def joined(links, one, other):
    reached = {one}
    for _ in links:
        reached |= {site for ends in links if reached & set(ends) for site in ends}
    return other in reached


@settings(max_examples=25)
@given(
    st.lists(
        st.tuples(st.permutations("ABCDE"), st.sampled_from([0.5, 1, 3]), st.sampled_from("xy")), min_size=1, max_size=7
    ),
    st.integers(0, 99),
)
def test_it_equals_a_search_in_every_half_hour(links, seed):
    rng = np.random.default_rng(seed)
    seen = {name: rng.choice([0.1, 0.4, 1, 10], 40) for name in "xy"}
    # The second station reports on the half hour.
    times = {"x": hours_of(1)[:40], "y": hours_of(1)[:40] + pd.Timedelta("30min")}
    links = [(("A", "B"), 3, "x"), (("A", "B"), 3, "y"), *((tuple(sites[:2]), km, name) for sites, km, name in links)]
    links += [(("A", site), 100, "x") for site in "CDE"]
    rows = "".join(f"{at},{','.join(ends)},{km},{name}\n" for at, (ends, km, name) in enumerate(links))
    network = planned(HEADER + rows, records={name: record_of(times[name], seen[name]) for name in "xy"})

    def mean_pct(pairs, perfect=None):
        total = 0
        for half in range(1, 80):
            now = {"x": seen["x"][half // 2], "y": seen["y"][(half - 1) // 2]}
            up = [
                ends
                for at, (ends, km, name) in enumerate(links)
                if at == perfect or now[name] > {0.5: 0.2, 1: 0.5, 3: 2, 100: 99}[km]
            ]
            total += sum(joined(up, *pair) for pair in pairs)
        return 100 * total / 79 / len(pairs)

    every = list(combinations("ABCDE", 2))
    assert pairs_of(network) == {frozenset(pair): pytest.approx(mean_pct([pair]), abs=1e-9) for pair in every}
    assert network.connections.gains_pct["2"] == pytest.approx(mean_pct(every, 2) - mean_pct(every), abs=1e-9)


def test_the_link_that_matters_most_need_not_be_the_weakest():
    rows = "spur,A,Z,0.6,jfk\nweak,A,B,5,jfk\ndetour 1,A,C,0.1,jfk\ndetour 2,C,B,0.1,jfk\n"
    network = planned(HEADER + rows)
    assert (network.weakest_first[0].name, network.connections.matters_most) == ("weak", "spur")


def test_records_with_no_time_in_common_give_no_figure():
    records = {name: record_of(hours_of(0.1, year), 10) for name, year in (("x", "2020"), ("y", "2021"))}
    network = planned(HEADER + "1,A,B,1,x\n2,B,C,1,y\n3,D,E,1,y\n", records=records)
    assert [pairs_of(network)[frozenset(pair)] for pair in ("AC", "AB", "DE")] == [None, 100, 100]
    assert any("no time in common" in caveat for caveat in network.caveats)


def test_a_pair_loses_no_time_to_a_record_that_is_on_none_of_its_routes():
    records = {"long": record_of(hours_of(2), [0.1] * 8760 + [10] * 8760), "late": record_of(hours_of(1, "2022"), 10)}
    network = planned(HEADER + "1,A,B,1,long\n2,B,C,1,late\n3,C,D,1,long\n4,D,B,1,long\n", records=records)
    assert [pairs_of(network)[frozenset(pair)] for pair in ("AB", "AC", "BD")] == [50, 100, 100]
    assert any("overlap" in caveat for caveat in network.caveats)


def test_ends_that_nearly_meet_are_one_site():
    network = planned(
        f"name,{ENDS},weather\n1,40.7,-74,40.71,-74,jfk\n2,40.7101,-74.0001,40.72,-74,jfk\n3,40.7205,-74,40.73,-74,jfk\n"
    )
    first, second, third = (link.planned.sites for link in network.links)
    assert first[1] == second[0] and second[1] != third[0]


def test_a_long_chain_is_as_good_as_its_weakest_link_from_either_end():
    lengths_km = np.random.default_rng(0).uniform(0.1, 4, 1500)
    record = record_of(hours_of(1), np.random.default_rng(1).lognormal(2, 1.2, 8760).clip(0.02, 50))
    rows = "".join(f"{at},S{at},S{at + 1},{km},w\n" for at, km in enumerate(lengths_km))
    network = planned(HEADER + rows, "S0", records={"w": record})
    exact = np.minimum.accumulate([link.availability_pct for link in network.links])
    pairs = pairs_of(network)
    found = np.array([pairs[frozenset(["S0", f"S{at + 1}"])] for at in range(1500)])
    assert (found <= exact + 1e-9).all() and (found > exact - 0.1).all()
