from collections import Counter

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import chi2

from fsocore import Link, Models, Weather, open_site, plan, site_availability
from fsocore.core import numbers
from fsocore.core.numbers import YEAR_H
from fsocore.physics.conditions import Cause
from fsocore.weather.record import Origin
from tests.availability.records import CHECK_LINK, hours_of, record_of
from tests.notes import codes, values


def judged(record, link=CHECK_LINK, **settings):
    return site_availability(record, link, **settings)


@settings(max_examples=40)
@given(st.lists(st.tuples(st.sampled_from([1, 7, 30, 60, 60, 60, 200, 3000]), st.booleans()), min_size=2, max_size=60))
def test_it_equals_counting_minute_by_minute(steps):
    gaps, is_foggy = np.array(steps).T
    times = pd.Timestamp("2020-12-31 10:00") + pd.to_timedelta(np.cumsum(gaps), "min")
    origin = Origin("Test", zone="Asia/Kolkata")
    result = judged(record_of(times, np.where(is_foggy, 0.2, 10), origin=origin))
    hold_min = min(np.percentile(gaps[1:], 90), 180)
    observed, down = Counter(), Counter()
    for at, stands_min, foggy in zip(times, np.minimum([*gaps[1:], hold_min], hold_min), is_foggy, strict=True):
        for minute in range(int(np.ceil(stands_min))):
            local = at + pd.Timedelta(minutes=minute + 330)
            for key in (str(local.year), (local.month - 1, local.hour), "all"):
                observed[key] += min(stands_min - minute, 1) / 60
                down[key] += foggy * min(stands_min - minute, 1) / 60
    assert (result.observed_hours, result.outage_hours) == pytest.approx((observed["all"], down["all"]))
    assert result.outages.hours.sum() == pytest.approx(down["all"]) == sum(result.cause_hours.values())
    assert [year[1:3] for year in result.years] == [pytest.approx((observed[y], down[y])) for y, *_ in result.years]
    assert result.outage_grid.ravel() == pytest.approx([down[cell] for cell in np.ndindex(12, 24)])


def test_reports_that_crowd_into_bad_weather_count_by_their_time():
    times = hours_of(1).union(pd.date_range("2021-02-01", periods=60, freq="min"))
    result = judged(record_of(times, np.where(times.floor("h") == "2021-02-01", 0.2, 10)))
    assert (result.outage_hours, result.observed_hours) == (1, 8760)
    assert result.worst_month[::3] == ("February", pytest.approx(100 - 100 / 672))


@pytest.mark.parametrize(
    ("cause", "visibility_km", "name"),
    [("fog", 0.9, "Fog or haze"), ("dust", 2, "Dust"), ("snow", 1.5, "Snow"), ("rain", 1.2, "Rain")],
)
def test_the_longest_link_is_the_planners_range_and_the_cause_is_named(cause, visibility_km, name):
    result = judged(record_of(hours_of(0.01), visibility_km, causes=Cause[cause.upper()]), Link(length_km=5))
    planned = plan(Weather(visibility_km, cause), Link(length_km=5))
    assert result.max_length_km == pytest.approx(planned.judged.range_km, abs=1e-3)
    assert result.goal(99.9).extra_margin_db == pytest.approx(-planned.judged.margin_db)
    assert result.by_model.max_length_km == pytest.approx(planned.model.range_km, rel=0.03)
    assert result.cause_hours[name] == result.observed_hours


@pytest.mark.parametrize("target_pct", [95, 99, 99.9])
@pytest.mark.parametrize("site", ["jfk", "iraq"])
def test_the_longest_link_and_the_extra_margin_just_reach_the_target(site, target_pct):
    def reaches(**changes):
        link = CHECK_LINK.changed(length_km=0.3).changed(**changes)
        return judged(open_site(site), link).availability_pct >= target_pct

    goal = judged(open_site(site), CHECK_LINK.changed(length_km=0.3)).goal(target_pct)
    assert reaches(length_km=goal.max_length_km) and not reaches(length_km=goal.max_length_km + 0.002)
    power_dbm = 20 + goal.extra_margin_db
    assert reaches(power_dbm=power_dbm + 0.01) and not reaches(power_dbm=power_dbm - 0.01)


def test_a_bound_that_cannot_decide_counts_as_down():
    times = hours_of(1)
    record = record_of(times, np.where(times.month == 1, 0.4, 10), times.month == 1)
    short = judged(record, CHECK_LINK.changed(length_km=0.2))
    assert (short.outage_hours, short.undecided_hours, short.max_length_km) == (744, 744, 0.058)
    assert values(short.notes, "bounds_count_as_down") == {"hours": 744}
    assert judged(record).undecided_hours == 0
    assert judged(record, Link(length_km=10)).ceiling_hours == 8760 - 744


@pytest.mark.parametrize(
    ("kept", "words"),
    [
        (lambda times: times.hour.isin(range(6, 19)), "the hours 19:00 to 06:00"),
        (lambda times: times.month.isin(range(3, 12)), "December to February"),
        (lambda times: (times.month != 1) | times.hour.isin(range(6, 19)), "part of the day in January"),
        (lambda times: (times.month != 1) | (times.year == 2021), "January"),
        (lambda times: times.hour % 6 == 0, "the hours 03:00 to 06:00"),
    ],
)
def test_a_record_that_misses_nights_or_a_season_is_no_year(kept, words):
    times = hours_of(5)
    result = judged(record_of(times[kept(times)], 10))
    assert (result.verdict, result.as_dict()["downtime_hours_a_year"]) == ("unproven", None)
    assert words in result.reason and words in result.caveats[0]


def test_verdicts():
    times = hours_of(3)

    def verdict(visibility_km, every=1, target_pct=99.9, **weather):
        record = record_of(times, np.where(np.arange(len(times)) % every == 0, visibility_km, 10), **weather)
        # With some denser fog, the lowest value is no floor.
        record.conditions.visibility_km[1 :: 1700 if 0.4 < visibility_km < 1 else len(times)][1:] = 0.1
        result = judged(record, target_pct=target_pct)
        return {result.verdict} | codes(result.assessment.notes)

    assert verdict(8, 2) >= {"meets"}
    assert verdict(10) >= {"unproven", "stuck_sensor"}
    assert verdict(0.1, 900) >= {"fails", "target_missed"}
    assert verdict(0.1, 1100) >= {"marginal", "at_interval_end"}
    assert verdict(8, 2, target_pct=99.99) >= {"unproven", "record_too_short"}
    assert values(judged(record_of(times, np.full(len(times), 8)), target_pct=99.99).notes, "record_too_short")[
        "needed_h"
    ] == pytest.approx(8.4 * 8766, rel=0.01)
    assert verdict(0.45, 100) >= {"marginal", "with_margin"}
    assert verdict(0.9, 100, causes=Cause.DUST) >= {"marginal", "by_model"}
    assert verdict(0.48, 100, humidity_pct=20) >= {"marginal", "if_dust"}


def test_the_spread_equals_planning_with_each_assumption():
    link = Link(length_km=2)
    result = judged(open_site("iraq"), link)
    spread = {reading.label: reading.outage_hours for reading in result.spread}
    assert spread["Kruse fog"] == judged(result.record, link, models=Models("kruse")).by_physics.outage_hours
    assert spread["At 850 nm"] == judged(result.record, link.changed(wavelength_nm=850)).by_physics.outage_hours
    assert (
        spread["Visibility as MOR (5%)"] == judged(result.record, link, visibility_kind="mor").by_physics.outage_hours
    )
    assert spread["Esmail dust (unverified)"] > 2 * result.outage_hours > 2 * spread["Visibility as MOR (5%)"]
    assert not any("cannot show dust" in caveat for caveat in result.caveats)
    assert "cannot_show_dust" in codes(judged(open_site("jfk")).notes)


def test_outages_join_over_one_missing_report_only():
    times = hours_of(0.1).delete([12, 22, 23])
    result = judged(record_of(times, np.where(times.isin(hours_of(0.1)[[10, 11, 13, 21, 24, 26]]), 0.2, 10)))
    assert result.outages.hours.tolist() == [3, 1, 1, 1]


def test_with_no_outage_the_interval_is_poissons_for_one_spell():
    low_h, high_h = judged(record_of(hours_of(1), 10)).interval_hours
    assert (low_h, high_h) == (0, pytest.approx(2 * chi2.ppf(0.975, 2) / 2, rel=0.01))


def test_the_interval_covers_the_long_run_downtime_of_clustered_outages():
    rng, times, hits, plain_hits = np.random.default_rng(0), hours_of(2), 0, 0
    for _ in range(200):
        # Six foggy spells a year, each of three nights, of five hours on average.
        is_foggy = np.zeros(len(times), bool)
        for start in rng.integers(0, len(times), rng.poisson(12)):
            for night in range(3):
                is_foggy[start + 24 * night : start + 24 * night + rng.geometric(0.2)] = True
        result = judged(record_of(times, np.where(is_foggy, 0.2, 10)))
        hits += result.interval_hours[0] <= 180 <= result.interval_hours[1]
        plain_hits += abs(result.outage_hours - 180) <= 1.96 * np.sqrt(result.outage_hours)
    assert 186 <= hits < 200
    assert plain_hits < 100


def test_a_miss_never_reads_as_the_target():
    assert list(map(numbers.percent, [99.8999, 99.9, 99.99989, 100])) == ["99.89%", "99.900%", "99.9998%", "100%"]
    assert (numbers.length(1.239), numbers.margin(2.01), numbers.duration(YEAR_H)) == (
        "1.23 km",
        "2.1 dB more",
        "1.0 years",
    )


def test_a_fine_sensors_readings_are_rounded_only_towards_caution():
    times = pd.date_range("2021", periods=120_000, freq="min")
    visibility_km = np.random.default_rng(0).uniform(0.3, 0.5, len(times))
    result = judged(record_of(times, visibility_km))
    exact_h = np.count_nonzero(16.99 / visibility_km + 0.07 > result.bearable_db_km) / 60
    assert exact_h <= result.by_physics.outage_hours < 1.001 * exact_h
