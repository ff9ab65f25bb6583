import numpy as np
import pandas as pd
import pytest

from fsocore import FsoError, Weather, paper_set, plan
from tests.study.logs import kim_db_km

COUNTS = {"clear": 814, "dust": 375, "fog": 157, "rain": 111, "snow": 43}
MEANS = {"clear": 0.27, "dust": 13.10, "fog": 1.88, "rain": 13.58, "snow": 6.45}
RANGES = {
    "temperature_c": (-4.89, 47.99),
    "humidity_pct": (0, 100),
    "visibility_km": (0.05, 29.99),
    "dust_mg_m3": (0, 4.96),
    "rain_mm_h": (0, 50),
    "snow_mm_h": (0, 15),
}


@pytest.mark.parametrize(("rows", "seed"), [*((1500, seed) for seed in (0, 1, 7, 42, 2024)), (150_000, 3)])
def test_counts_means_and_ranges_are_the_papers(rows, seed):
    table = paper_set(rows, seed)
    assert (table["condition"].value_counts() * 1500 / rows).to_dict() == COUNTS
    assert table.groupby("condition")["attenuation_db_km"].mean().to_dict() == pytest.approx(MEANS, rel=0.1)
    for name, bounds in RANGES.items():
        assert table[name].between(*bounds).all(), name
    assert table["time"].is_monotonic_increasing and set(table["time"].dt.year) == {2024}
    assert (table["time"].dt.month == table["month"]).all() and table["month"].nunique() == 12
    assert set(table.loc[table["season"] == "winter", "month"]) == {12, 1, 2}


def test_each_regime_follows_its_named_model():
    regimes = dict(list(paper_set().groupby("condition")))
    expected = {
        "fog": kim_db_km(regimes["fog"]["visibility_km"]),
        "rain": 1.52 * 1.076 * regimes["rain"]["rain_mm_h"] ** 0.67,
        "dust": 2.78 * 1.726 * regimes["dust"]["dust_mg_m3"],
        "snow": (5.42e-5 * 1550 + 5.4958776) * regimes["snow"]["snow_mm_h"] ** 1.38,
    }
    for regime, loss in expected.items():
        np.testing.assert_allclose(regimes[regime]["attenuation_db_km"], loss, rtol=1e-3)


def test_range_and_snr_are_the_planners_for_the_default_link():
    row = paper_set().query("condition == 'fog'").iloc[0]
    # The planner adds 0.07 dB/km of gas.
    physics = plan(Weather(row["visibility_km"], "fog")).physics
    assert 0 < row["snr_db"] - physics.snr_db < 2 * 3 * 0.071
    assert 1 < row["range_km"] / physics.range_km < 1.1


def test_the_seed_fixes_the_rows():
    pd.testing.assert_frame_equal(paper_set(200, 5), paper_set(200, 5))
    assert not paper_set(200, 5).equals(paper_set(200, 6))


def test_shares_are_adjustable():
    counts = paper_set(100, shares={"fog": 3, "snow": 1})["condition"].value_counts()
    assert counts[counts > 0].to_dict() == {"fog": 75, "snow": 25}


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"rows": 1_000_001}, "1 to 1000000"),
        ({"shares": {"fogg": 1}}, "Did you mean fog"),
        ({"shares": {"fog": 0}}, "above 0"),
        ({"shares": {"fog": -1}}, "share of fog"),
    ],
)
def test_impossible_requests_are_refused(settings, message):
    with pytest.raises(FsoError, match=message):
        paper_set(**settings)
