import ast
from itertools import combinations
from string import Formatter

import numpy as np
import pandas as pd
import pytest

import fsocore
from fsocore import Link, Weather, plan, predict, site_availability
from fsocore.core.assessment import MOMENT, PERIOD, Assessment
from fsocore.core.notes import Note, Severity, messages
from fsocore.core.paths import APP_ROOT
from tests.availability.records import CHECK_LINK
from tests.network.networks import planned
from tests.weather.archives import ARCHIVES
from tests.weather.damaged import DAMAGE, csv_of, foggy_year

SOURCES = [ast.parse(path.read_text(encoding="utf-8")) for path in (APP_ROOT / "fsocore").rglob("*.py")]


@pytest.mark.parametrize("scale", [MOMENT, PERIOD])
def test_nothing_is_approved_unless_every_check_has_run(scale):
    assert Assessment(scale, dict.fromkeys(scale.checks, ())).is_approved
    for count in range(len(scale.checks)):
        for ran in combinations(scale.checks, count):
            assert Assessment(scale, dict.fromkeys(ran, ())).severity == Severity.BLOCKING


def test_the_gravest_note_gives_the_verdict():
    notes = Note("typical_year"), Note("cloud_not_recorded"), Note("model_output"), Note("target_missed", target_pct=99)
    passed = dict.fromkeys(PERIOD.checks, ())
    verdicts = [Assessment(PERIOD, passed | {"record": notes[:count]}).verdict for count in range(1, 5)]
    assert verdicts == ["meets", "marginal", "unproven", "fails"]


def test_every_note_has_a_message_with_its_values_and_every_message_is_used():
    nodes = [node for source in SOURCES for node in ast.walk(source)]
    for call in (node for node in nodes if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "Note"):
        if isinstance(code := call.args[0], ast.Constant):
            wanted = {name for _, name, _, _ in Formatter().parse(messages()[code.value][1]) if name}
            assert wanted <= {keyword.arg for keyword in call.keywords}, code.value
    assert messages().keys() <= {node.value for node in nodes if isinstance(node, ast.Constant)}


def figures_of(result):
    """Everything but the sentences."""
    if isinstance(result, dict):
        worded = "reason", "caveats", "text", "summary", "skipped_reasons"
        kept = {key: own for key, own in result.items() if key not in worded}
        if isinstance(kept.get("notes"), dict) or "clock" in kept:
            kept["notes"] = len(kept["notes"])
        return {key: figures_of(own) for key, own in kept.items()}
    return list(map(figures_of, result)) if isinstance(result, list | tuple) else result


def results():
    year = foggy_year()
    unreadable = year.assign(visibility_m=year["visibility_m"].astype(object).mask(year["visibility_m"] < 500, "n.v."))
    files = [csv_of(table) for table in (year, unreadable, *(damage(year) for damage, _ in DAMAGE.values()))]
    junk = (ARCHIVES["iem"] + "BOS,2020-01-15 16:00,41,T,thick,FG,KBOS 151600Z 00000KT 0100 FG\n").encode()
    rainy = pd.DataFrame({"visibility_km": [0.3, "?", 9], "rain_mm_h": [0, 1, "wet"], "wind_m_s": ["calm", 1, 2]})
    table = predict(rainy).table.drop(columns=["skipped", "caveat"]).replace(np.nan, None)
    return figures_of(
        [
            *(site_availability(file, CHECK_LINK).as_dict() for file in (*files, junk)),
            plan(fsocore.weather_from_metar("KJFK 150651Z 00000KT M1/4SM FG VV001"), Link(height_m=40)).as_dict(),
            plan(Weather(1.7, "fog", rain_mm_h=0.1), Link(wavelength_nm=1380), model="planning/rf").as_dict(),
            predict(junk).as_dict(),
            table.to_dict("list"),
            planned("name,length_km,weather,divergence_mrad\nA,0.2,jfk,1\nB,0.1,lga,0.2\nC,2,ewr,1\n").as_dict(),
        ]
    )


def test_rewording_every_message_changes_no_result(monkeypatch):
    before = results()
    reworded = {code: (severity, f"Message {at}.") for at, (code, (severity, _)) in enumerate(messages().items())}
    monkeypatch.setattr("fsocore.core.notes.messages", lambda: reworded)
    assert str(Note("no_margin")).startswith("Message")
    assert results() == before
