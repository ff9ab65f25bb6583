import csv
import math

import pytest
from hypothesis import given
from hypothesis import strategies as st
from metar import Metar as SecondOpinion

from fsocore import FsoError, plan, predict, weather_from_metar
from fsocore.physics.conditions import THICK_FOG, Cause
from fsocore.weather.metar import parse_metar
from fsocore.weather.observation import metar_notes
from tests.notes import says

MILE = 1.609344


def report(middle):
    return f"KJFK 151251Z 18010KT {middle} OVC010 12/10 A2992"


@pytest.mark.parametrize(
    ("text", "visibility_km", "is_upper_bound"),
    [
        (report("1 3/4SM BR"), 1.75 * MILE, False),
        (report("11/2SM BR"), 1.5 * MILE, False),
        (report("15/16SM BR"), 15 / 16 * MILE, False),
        (report("M1/4SM FG"), 0.25 * MILE, True),
        (report("0SM FG"), MILE / 16, True),
        (report("P6SM"), 6 * MILE, False),
        (report("10SM"), 10 * MILE, False),
        (report("9999"), 10, False),
        (report("9999NDV"), 10, False),
        (report("0350NDV FG"), 0.35, False),
        (report("25KM"), 25, False),
        (report("0000 FG"), 0.05, True),
        (report("1500 0800NE BR"), 1.5, False),
        (report("150V210 0600 R21/P2000N R03/0450V0600U FG"), 0.6, False),
        (report("1/2SM R04R/2000V3000FT FG"), 0.5 * MILE, False),
        ("LEBL 010000Z 33010KT CAVOK 08/05 Q1031 TEMPO 0500 FG=", 10, False),
        ("LEBL 010000Z 33010KT 4000 BECMG 0800 FG", 4, False),
        (report("10SM") + " RMK AO2 SFC VIS 1/4SM", 10 * MILE, False),
        ("201612010000 METAR COR LEBL 010000Z 33010KT 3000 BR\n   FEW040 08/05 Q1031=", 3, False),
        ("metar eham 150825z auto /////kt 0200 fg vv001 03/03 q1030", 0.2, False),
        ("VIDP 260730Z 230015G25KT 3000 BLDU NSC 39/19 Q0998", 3, False),
    ],
)
def test_visibility_forms(text, visibility_km, is_upper_bound):
    parsed = parse_metar(text)
    assert (parsed.visibility_km, parsed.is_upper_bound) == (pytest.approx(visibility_km), is_upper_bound)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (report("////"), "metar_marks_missing"),
        (report("////SM"), "metar_marks_missing"),
        (report("1/0SM"), "metar_bad_fraction"),
        (report("R21/P2000N FG"), "metar_lacks_group"),
        ("LEBL 010000Z NIL=", "metar_is_nil"),
        ("LEBL 010000Z 33010KT TEMPO 9999", "metar_lacks_group"),
        ("LEBL 010000Z 33010KT FEW040 08/05 1031", "metar_lacks_group"),
        ("KJFK 151251Z 18010KT RMK VIS 10SM", "metar_lacks_group"),
        ("TAF EGLL 151100Z 1512/1618 24010KT 9999 SCT030", "not_a_metar"),
        ("Q1019 BECMG 1500", "not_a_metar"),
        ("sunny in 2024", "not_a_metar"),
        ("", "not_a_metar"),
    ],
)
def test_missing_visibility_never_becomes_clear_air(text, reason):
    assert math.isnan(parse_metar(text).visibility_km)
    with pytest.raises(FsoError) as refusal:
        weather_from_metar(text)
    assert says(refusal.value, reason)


@pytest.mark.parametrize(
    ("groups", "causes"),
    [
        ("VCFG", Cause.UNKNOWN),
        ("HZ", Cause.UNKNOWN),
        ("RERA", Cause.UNKNOWN),
        ("FZFG", THICK_FOG),
        ("BCFG", Cause.FOG),
        ("-DZ", Cause.LIGHT_DRIZZLE),
        ("-SHRA BR", Cause.LIGHT_RAIN | Cause.FOG),
        ("- RA", Cause.LIGHT_RAIN),
        ("+TSRA", Cause.HEAVY_RAIN),
        ("RASN", Cause.MODERATE_RAIN | Cause.SNOW),
        ("BLDU", Cause.DUST),
        ("+SS", Cause.DUST),
        ("TEMPO DS", Cause.UNKNOWN),
    ],
)
def test_present_weather(groups, causes):
    assert parse_metar(report(f"2000 {groups}")).causes == causes


def test_a_station_code_is_not_weather():
    assert parse_metar("SASA 151200Z 05005KT 9999 NSC 20/10 Q1015").causes == Cause.UNKNOWN


def test_the_other_groups():
    parsed = parse_metar("UUEE 151200Z 27005G10MPS 9999 M05/M10 Q0998")
    assert (parsed.temperature_c, parsed.wind_m_s, parsed.pressure_hpa) == (-5, 5, 998)
    assert parsed.humidity_pct == pytest.approx(68, abs=0.5)


def test_two_reports_are_refused():
    with pytest.raises(FsoError, match="one METAR"):
        weather_from_metar(report("10SM") + "\n" + report("1/4SM FG"))


@pytest.mark.parametrize("groups", ["2000 BLDU", "1SM -RASN BR", "0800 +RA DU", "3000 -DZ", "0400 SN FZFG", "4000 HZ"])
def test_a_pasted_report_equals_the_same_report_in_a_table(groups):
    row = predict(f"metar\n{report(groups)}\n".encode()).table.iloc[0]
    pasted = plan(weather_from_metar(report(groups)))
    assert pasted.physics.attenuation_db_km == pytest.approx(row["physics_db_km"], rel=1e-5)


@pytest.mark.parametrize(
    ("groups", "km"), [("10SM FG", 1), ("9999 FZFG", 1), ("9999 BCFG", 10), ("9999 VCFG", 10), ("3000 FG", 3)]
)
def test_fog_beside_a_clear_day_is_believed(groups, km):
    weather, row = weather_from_metar(report(groups)), predict(f"metar\n{report(groups)}\n".encode()).table.iloc[0]
    assert (weather.visibility_km, weather.visibility_is_upper_bound) == (pytest.approx(km, rel=1e-3), km == 1)
    assert row["verdict"] == plan(weather).verdict
    assert [note.code for note in metar_notes(report(groups))] == ["fog_code_believed"] * (km == 1)


@given(st.lists(st.text("0123456789/MSPKTZQA+-=²٣ ", max_size=8) | st.sampled_from(report("1 3/4SM").split())))
def test_any_text_parses_to_a_visibility_or_a_reason(tokens):
    parsed = parse_metar(" ".join(tokens))
    assert (parsed.visibility_km > 0) != bool(parsed.problem)


def test_real_reports_agree_with_the_metar_package(real_data):
    with (real_data / "weather" / "iem_jfk.txt").open() as file:
        texts = [row["metar"] for row in csv.DictReader(file)]
    texts += [line[13:] for line in (real_data / "weather" / "metar_barcelona.txt").read_text().splitlines()]
    compared = 0
    for text in texts[::5]:
        ours = parse_metar(text)
        try:
            theirs = SecondOpinion.Metar(text, month=1, year=2020)
        except SecondOpinion.ParserError:
            continue
        if theirs.vis and not ours.problem:
            assert ours.visibility_km == pytest.approx(theirs.vis.value("KM"), rel=1e-4), text
            compared += 1
    assert compared > 0.95 * len(texts[::5])
