"""A session's scenario, which every widget, page and the URL reflect, and the results that it remembers."""

import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

import streamlit as st

from fsocore.core.errors import FsoError
from fsocore.core.paths import APP_ROOT
from fsocore.core.quantities import PLACE
from fsocore.link.budget import Link
from fsocore.link.catalogue import Catalogue, shipped, whole
from fsocore.link.radio import RADIO_KEYS
from fsocore.planning.whatif.planner import Plan, plan_scenario
from fsocore.planning.whatif.scenario import Scenario, scenario_from_query
from fsocore.ui.report import escape

_MAX_PROBLEMS_SHOWN = 5
_URL_SETTLES_S = 1.0
_URL_IGNORED = "Part of this page's address was ignored, so the result below is not the one that was shared."
PLANNER_PATH = ""
_OF_A_SITE = ("site", "target_pct", "rate_gbps", "targets", "rain_peaks", *PLACE, *RADIO_KEYS)
# The pages whose address holds the scenario, each with the keys of its own that go beside it.
_OWN_KEYS: dict[str, tuple[str, ...]] = {
    PLANNER_PATH: (),
    "availability": _OF_A_SITE,
    "compare": (*_OF_A_SITE, "terminals", "radios"),
    **dict.fromkeys(["nowcast", "air", "leaderboard", "explain"], ("run",)),
}

Result = TypeVar("Result")


def page_file(name: str) -> Path:
    return APP_ROOT / "pages" / f"{name}.py"


def read_url(page: str) -> None:
    """Take the scenario from the page's URL in a new session, and after the browser's Back or Forward."""
    session, query = st.session_state, st.query_params.to_dict()
    # Streamlit empties the URL on the way to another page, but the scenario goes along.
    if session.setdefault("page", page) != page:
        session.page, session.query = page, query
    if page not in _OWN_KEYS:
        session.setdefault("scenario", Scenario())
        session.setdefault("problems", [])
        return
    # Just after a change, the browser may still be sending the address from before it.
    if query != session.get("query") and time.monotonic() > session.get("url_settles_at", 0):
        session.asked = {key: query[key] for key in _OWN_KEYS[page] if key in query}
        session.scenario, problems = scenario_from_query({key: query[key] for key in query if key not in session.asked})
        session.problems = [_URL_IGNORED, *problems[:_MAX_PROBLEMS_SHOWN]] if problems else []
        session.problem_place, session.query = "page", query
        if "site" in _OWN_KEYS[page]:
            session.in_url = {}


def in_url(group: str) -> dict[str, Any]:
    """Settings of the pages at a site. They last between pages, and start afresh from an address that is read."""
    values: dict[str, Any] = st.session_state.setdefault("in_url", {}).setdefault(group, {})
    return values


def take_from_url(key: str, use: Callable[[str], None]) -> None:
    """Use one of the page's own keys, once."""
    if (value := st.session_state.get("asked", {}).pop(key, None)) is not None:
        try:
            use(value)
        except FsoError as error:
            st.session_state.problems = [*(st.session_state.problems or [_URL_IGNORED]), str(error)]


def scenario() -> Scenario:
    current: Scenario = st.session_state.scenario
    if current.model:
        try:
            replace(current)
        except FsoError as error:  # Its run has been deleted since.
            current = st.session_state.scenario = replace(current, model="")
            st.session_state.problems = [f"{error} The planner's forest is used instead."]
            st.session_state.problem_place = "page"
    return current


def plan() -> Plan:
    current: Plan | None = st.session_state.get("plan")
    if current is None or current.scenario != scenario():
        current = st.session_state.plan = plan_scenario(scenario())
    return current


def link() -> Link:
    return scenario().link


def own_equipment() -> Catalogue:
    """What came with the session's network project."""
    return project.catalogue if (project := st.session_state.get("project")) else Catalogue()


def catalogue() -> Catalogue:
    """For lists and labels, which do without the kept entries while their file is damaged."""
    try:
        return whole(own_equipment())
    except FsoError:
        return shipped() | own_equipment()


def weather_source() -> str:
    """Where the weather came from, while it is still a real observation."""
    weather, source = st.session_state.get("weather_source", (None, ""))
    return str(source) if weather == scenario().weather else ""


def apply(change: Callable[[Scenario], Scenario], place: str = "page", source: str = "", lead: str = "") -> bool:
    """Make a change, or keep the scenario and leave the reason for `show_problems` at that place."""
    st.session_state.url_settles_at = time.monotonic() + _URL_SETTLES_S
    st.session_state.had_problems = bool(st.session_state.problems)
    st.session_state.problems = []
    try:
        st.session_state.scenario = change(scenario())
        if source:
            st.session_state.weather_source = scenario().weather, source
    except FsoError as error:
        st.session_state.problems = [f"{lead or 'Not applied.'} {error}"]
        st.session_state.problem_place = place
    return not st.session_state.problems


def attempt(action: Callable[[], object], lead: str = "") -> None:
    """Do something, or leave the reason why not for `show_problems`."""

    def after_action(_: Scenario) -> Scenario:
        action()
        return scenario()

    apply(after_action, lead=lead)


def update(place: str = "page", /, **values: Any) -> None:
    apply(lambda current: current.changed(**values), place)


def show_problems(place: str = "page") -> None:
    if st.session_state.get("problems") and st.session_state.problem_place == place:
        st.error("\n\n".join(map(escape, st.session_state.problems)))


def had_problems() -> bool:
    """Whether a message was showing, anywhere on the page, before the last change."""
    return bool(st.session_state.had_problems)


def write_url(**own: str) -> None:
    write_query(scenario().query() | own)


def write_query(query: dict[str, str]) -> None:
    # A faulty address stays until the next change, so that it can be mended and a reload still complains.
    if not st.session_state.problems and query != st.query_params.to_dict():
        st.query_params.from_dict(query)
        st.session_state.query = query


def remembered(purpose: str, key: object, compute: Callable[[], Result]) -> Result:
    slot = f"memo:{purpose}"
    if slot not in st.session_state or st.session_state[slot][0] != key:
        st.session_state.pop(slot, None)
        st.session_state[slot] = key, compute()
    result: Result = st.session_state[slot][1]
    return result
