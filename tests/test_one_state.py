"""One link in one weather has one state, whichever command is asked."""

from dataclasses import replace
from itertools import product

import pandas as pd
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from fsocore import (
    Link,
    Models,
    Weather,
    plan,
    predict,
    predict_nowcast,
    read_record,
    site_availability,
    weather_from_metar,
)
from fsocore.core.quantities import VISIBILITY_KIND
from fsocore.operations.air.margins import margins_of
from fsocore.physics.attenuation import MODEL_CHOICES
from fsocore.physics.particles import mie_db_km
from fsocore.planning.judge import Judge
from tests.air.test_margins import outlook
from tests.network.networks import planned
from tests.strategies import links, log_floats, weathers

pytestmark = pytest.mark.slow

TIMES = pd.date_range("2021-01-15 04:00", periods=3, freq="h")
EVERY_MODELS = [Models(*own) for own in product(*(choice.options for choice in MODEL_CHOICES))]
judges = st.builds(
    Judge,
    links | st.builds(Link, length_km=log_floats(0.1, 5), height_m=st.none() | st.floats(0, 200)),
    st.sampled_from(EVERY_MODELS),
    st.sampled_from(VISIBILITY_KIND.options),
    st.sampled_from(["", "", "planning/best", "planning/xgboost", "paper/rf"]),
)
metars = st.builds(
    "{} 15{{:%H%M}}Z 18005KT {} {} {} {} Q1015 {}".format,
    st.sampled_from(["KJFK", "EGLL", "VHHH"]),
    st.sampled_from(["M1/4SM", "1/2SM", "1 1/2SM", "6SM", "0000", "0350", "0900", "3000", "9000"]),
    st.sampled_from(["", "FG", "BR", "+TSRA", "-DZ BR", "SN", "-RASN", "BLDU", "HZ"]),
    st.sampled_from(["NSC", "VV001", "BKN004"]),
    st.sampled_from(["M03/M04", "12/11", "35/05"]),
    st.sampled_from(["", "RMK SFC VIS 2"]),
)


def only(hours_by_state):
    [state] = [state for state, hours in hours_by_state.items() if hours]
    return state


def states(weather, table, judge):
    """By the planner from `weather`, and by the other commands from the table that says the same."""
    link, models, kind, model = judge.link, judge.models, judge.visibility_kind, judge.model
    record, chosen = read_record(table), {"visibility_kind": kind, "model": model}
    period = site_availability(record, link, models, rain_peaks=False, **chosen)
    row = f"name,length_km,weather\nA,{link.length_km!r},own\n"
    network = planned(row, records={"own": record}, link=link, models=models, rain_peaks=False, **chosen).as_dict()
    found = {
        "plan": plan(weather.changed(visibility_kind=kind), link, models, model=model).verdict,
        "predict": predict(table, link, models, **chosen).table["verdict"].iloc[-1],
        "availability": only(period.state_hours),
        "network": only(network["links"][0]["state_hours"]),
        "nowcast": predict_nowcast(
            record, link, models, model="jfk", visibility_kind=kind, attenuation_model=model
        ).state,
    }
    assert period.availability_pct == network["links"][0]["availability_pct"] == 100 * (found["plan"] != "down")
    return found


def table_of(weather):
    stated = {name: value for name, value in vars(weather).items() if isinstance(value, float) or name == "cause"}
    return pd.DataFrame({"time": TIMES, **stated})


@settings(max_examples=150)
@given(weathers, judges)
@example(Weather(0.5, "fog"), Judge(Link(length_km=1.1), Models("kruse")))
def test_stated_weather(weather, judge):
    rounded = {name: round(value, 4) for name, value in vars(weather).items() if isinstance(value, float)}
    weather = replace(weather, daytime=False, month=1, **rounded)
    found = states(weather, table_of(weather), judge)
    assert len(set(found.values())) == 1, found


@settings(max_examples=150)
@given(metars, judges)
@example("KJFK 15{:%H%M}Z 18005KT 6SM FG NSC 12/11 Q1015", Judge(Link(length_km=0.5)))
@example("KJFK 15{:%H%M}Z 18005KT 6SM FG NSC 12/11 Q1015 RMK SFC VIS 2", Judge(Link(length_km=0.5)))
@example("KJFK 15{:%H%M}Z 18005KT M1/4SM FG VV001 10/10 A3000", Judge(Link(length_km=0.5)))
def test_a_metar(text, judge):
    table = pd.DataFrame({"time": TIMES, "metar": [text.format(time) for time in TIMES]})
    found = states(weather_from_metar(table["metar"].iloc[-1], month=1), table, judge)
    assert len(set(found.values())) == 1, found


@settings(max_examples=60)
@given(log_floats(0.2, 100), judges)
def test_dust_in_all_six(dust_mg_m3, judge):
    """The air-quality forecast knows only particles, so dust is the weather that all six can be given."""
    judge = replace(judge, visibility_kind="auto")
    weather = Weather(16.99 / float(mie_db_km(dust_mg_m3, 550)), "dust", dust_mg_m3=dust_mg_m3)
    found = states(weather, table_of(weather), judge)
    found["air"] = margins_of(outlook({"dust_mg_m3": 1}, dust_mg_m3), judge).verdict
    assert len(set(found.values())) == 1, found


@pytest.mark.parametrize("models", EVERY_MODELS, ids=lambda own: "-".join(vars(own).values()))
def test_every_choice_of_models(models):
    for weather, length_km in ((Weather(0.5, "fog"), 1.1), (Weather(2, "rain"), 2.3), (Weather(4, "dust"), 2)):
        found = states(weather, table_of(weather), Judge(Link(length_km=length_km), models))
        assert len(set(found.values())) == 1, found
