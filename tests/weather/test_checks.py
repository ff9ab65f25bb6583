import numpy as np
import pandas as pd
import pytest

from fsocore import Link, read_record, site_availability
from fsocore.core.errors import QuestionError
from fsocore.weather.checks import find_defects
from tests.availability.records import CHECK_LINK
from tests.notes import codes, says, values
from tests.weather.damaged import DAMAGE, csv_of, foggy_year, where_under


def judged(table, link=CHECK_LINK, **settings):
    return site_availability(csv_of(table), link, **settings)


def blocking_defects(result):
    return [note.values["defect"].code for note in result.assessment.notes if note.code == "defect_matters"]


@pytest.mark.parametrize(("seed", "step"), [(0, "h"), (1, "h"), (2, "10min")])
@pytest.mark.parametrize("name", DAMAGE)
def test_damage_that_hides_fog_is_named_and_not_approved(name, seed, step):
    (damage, code), year = DAMAGE[name], foggy_year(seed, step)
    assert judged(year).verdict == "fails"
    result = judged(damage(year))
    assert result.verdict == "unproven" and code in blocking_defects(result)
    assert says(result.reason, "defect_matters") and not result.goal(99.9).is_supported


@pytest.mark.parametrize("fogs", [0, 40])
@pytest.mark.parametrize("missing", [0, 0.01, 0.08])
@pytest.mark.parametrize("seed", range(4))
def test_sound_weather_with_chance_gaps_has_no_defect(seed, missing, fogs):
    year = foggy_year(seed, fogs=fogs)
    kept = year[np.random.default_rng(seed).random(len(year)) >= missing]
    assert find_defects(read_record(csv_of(kept.drop(range(3000, 3200), errors="ignore")))) == []


@pytest.mark.parametrize("hides_fog", [False, True])
def test_how_missing_is_spelt_changes_no_verdict(hides_fog):
    year = foggy_year(fogs=40 if hides_fog else 0)
    is_missing = year["visibility_m"] < 600 if hides_fog else np.random.default_rng(0).random(len(year)) < 0.02
    cells = year["visibility_m"].astype(int).astype(str)
    tables = [year[~is_missing]]
    for spelling in ("", "NA", "M", "///", "error", "-999", "-9999", "9999", "99999"):
        tables.append(year.assign(visibility_m=cells.mask(is_missing, spelling)))
    outcomes = {(own.verdict, own.observed_hours) for own in (judged(table, target_pct=99.8) for table in tables)}
    assert [verdict for verdict, _ in outcomes] == ["unproven" if hides_fog else "meets"]


@pytest.mark.parametrize("value", [np.nan, 20_000, 100_000])
@pytest.mark.parametrize("column", [{"weather": "FG"}, {"ww": "45"}, {"conditions": "Freezing fog"}])
def test_a_fog_code_is_believed_over_a_missing_or_a_clear_visibility(value, column):
    result = judged(where_under(1000, value, **column)(foggy_year()))
    assert result.verdict == "fails" and "fog_by_code" in codes(result.notes)


def test_our_own_word_fog_is_no_contradiction_at_any_visibility():
    assert judged(foggy_year(fogs=0).assign(cause="fog"), target_pct=99.8).verdict == "meets"


def test_a_defect_does_not_matter_to_a_link_that_any_fog_leaves_up():
    result = judged(where_under(800, 800)(foggy_year()), Link(length_km=0.03), target_pct=99.8)
    assert result.verdict == "meets" and values(result.notes, "high_floor")["km"] == 0.8


@pytest.mark.parametrize(("header", "labels"), [("device", "ab"), ("Gerät", ["Dach", "Mast"]), ("ch", [1, 2])])
@pytest.mark.parametrize("later", ["0min", "1min", "30min"])
def test_two_devices_under_any_column_name_are_asked_about(header, labels, later):
    first, second = foggy_year(), foggy_year(1, fogs=0)
    second["time"] += pd.Timedelta(later)
    both = pd.concat([first.assign(**{header: labels[0]}), second.assign(**{header: labels[1]})])
    with pytest.raises(QuestionError, match=f"--station .*{labels[0]}, {labels[1]}"):
        judged(both)
    assert judged(both, station=str(labels[0])).outage_hours == judged(first).outage_hours


def test_columns_that_only_change_often_are_no_devices():
    year, rng = foggy_year(step="30min"), np.random.default_rng(0)
    labels = {"minute": year["time"].dt.minute, "daylight": year["time"].dt.hour // 12}
    labels |= {"sector": rng.choice(list("NESW"), len(year)), "flag": rng.random(len(year)) < 0.1}
    assert judged(year.assign(**labels)).observed_hours == 8760


@pytest.mark.parametrize(
    ("name", "verdict", "defects"),
    [
        ("intact", "fails", []),
        ("fog_missing", "unproven", ["gaps_hide_low_tail"]),
        ("fog_as_9999", "unproven", ["gaps_hide_low_tail"]),
        ("stuck", "unproven", ["stuck_sensor"]),
        ("floor_1200m", "unproven", ["high_floor"]),
        ("fog_missing_but_coded", "fails", []),
        ("metres_among_km", "fails", []),
    ],
)
def test_the_damaged_cases(real_data, name, verdict, defects):
    result = site_availability(real_data / "cases" / f"{name}.csv.gz", CHECK_LINK)
    assert (result.verdict, blocking_defects(result)) == (verdict, defects)
    assert verdict != "fails" or result.availability_pct == pytest.approx(98.31, abs=0.005)


def test_real_records_keep_their_verdicts(real_data):
    assert site_availability(real_data / "weather" / "metar_barcelona.txt", CHECK_LINK).verdict == "meets"
    sound = "iem_jfk.txt", "isd_longmont_fixed_width.gz", "isd_paris.csv", "epw_erbil.epw", "epw_boston.epw"
    for path in (*(real_data / "weather" / name for name in sound), *(real_data / "series").iterdir()):
        assert find_defects(read_record(path)) == [], path.name
