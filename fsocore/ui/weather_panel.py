"""The weather's controls."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from fsocore.core.quantities import CAUSE, CEILING, DAYTIME, SEASON, VISIBILITY_KIND, WEATHER
from fsocore.physics.attenuation import MODEL_CHOICES, MODEL_LABELS
from fsocore.physics.visibility import CONVENTION_LABELS
from fsocore.planning.whatif.planner import Plan
from fsocore.ui import controls, state
from fsocore.weather.observation import AMOUNT_OF_CAUSE, SCENARIOS, Weather

_EXACT_TITLE = "Type exact values"
_CAUSES = ("fog", "dust", "rain", "snow", "unknown")
_WITHOUT_EFFECT = ("wind_m_s", "pressure_hpa", "month")
_OF_LAMPS = ("asos", "icao")


def weather_panel(plan: Plan) -> None:
    weather = plan.scenario.weather
    chosen = _scenario_name(weather)
    st.pills("Weather", list(SCENARIOS), default=chosen, **controls.bound("scenario", chosen, _choose_scenario))

    is_of_lamps = weather.convention in _OF_LAMPS
    bound = " (reported as under this)" if weather.visibility_is_upper_bound else " of lamps" if is_of_lamps else ""
    controls.slider(WEATHER["visibility_km"], weather.visibility_km, partial(_set, "visibility_km"), note=bound)
    if is_of_lamps:
        controls.switch(DAYTIME, weather.daytime, partial(_set, "daytime"))
    cause = weather.cause if weather.cause in _CAUSES else "unknown"
    st.pills(
        CAUSE.label,
        _CAUSES,
        default=cause,
        required=True,
        help=CAUSE.help,
        **controls.bound("cause", cause, _choose_cause),
    )
    for word, name in AMOUNT_OF_CAUSE.items():
        follows = word == weather.cause and getattr(weather, name) is None
        amount = float(getattr(plan.point.resolved, name)[0])
        controls.slider(WEATHER[name], amount, partial(_set, name), note=(" (follows visibility)" if follows else ""))
    for name in ("temperature_c", "humidity_pct"):
        controls.slider(WEATHER[name], getattr(weather, name), partial(_set, name), optional=True)

    controls.folded(st.expander, _EXACT_TITLE, _exact_values, plan)
    models_panel(_set)
    controls.folded(st.expander, "Inputs with no physical effect", _without_effect, plan)


def _exact_values(plan: Plan) -> None:
    for name in (name for name in WEATHER if name not in _WITHOUT_EFFECT):
        value = getattr(plan.scenario.weather, name)
        controls.number(WEATHER[name], value, partial(_set, name, place="exact"))
    controls.number(CEILING, plan.scenario.weather.ceiling_m, partial(_set, CEILING.name, place="exact"))
    state.show_problems("exact")


def models_panel(change: Callable[[str, str], None] = lambda name, value: state.update(**{name: value})) -> None:
    controls.folded(st.expander, "Physics models", _models, change)


def _models(change: Callable[[str, str], None]) -> None:
    scenario = state.scenario()
    for choice in MODEL_CHOICES:
        value = getattr(scenario.models, choice.name)
        controls.select(choice, value, partial(change, choice.name), MODEL_LABELS.__getitem__)
    kind = scenario.weather.visibility_kind
    controls.select(VISIBILITY_KIND, kind, partial(change, "visibility_kind"), CONVENTION_LABELS.__getitem__)


def _without_effect(plan: Plan) -> None:
    weather = plan.scenario.weather
    for name in _WITHOUT_EFFECT:
        controls.slider(WEATHER[name], getattr(weather, name), partial(_set, name), optional=True)
    controls.select(SEASON, weather.season, partial(_set, "season"), placeholder="Follows the month")


def _set(name: str, value: Any, place: str = "page") -> None:
    before = state.scenario().weather
    state.update(place, **{name: value})
    _rerun(with_panel=any(map(_moves_other_controls, (before, state.scenario().weather))))


def _choose_cause(cause: str) -> None:
    """The old cause's amount goes, and the new one's follows the visibility."""
    old = state.scenario().weather.cause
    unstated = {AMOUNT_OF_CAUSE[word]: None for word in (old, cause) if word in AMOUNT_OF_CAUSE}
    state.update(cause=cause, **unstated)
    _rerun()


def _scenario_weather(name: str, current: Weather) -> Weather:
    return SCENARIOS[name].changed(visibility_kind=current.visibility_kind)


def _choose_scenario(name: str | None) -> None:
    if name:
        state.apply(lambda current: replace(current, weather=_scenario_weather(name, current.weather)))
        _rerun()


def _scenario_name(weather: Weather) -> str | None:
    return next((name for name in SCENARIOS if _scenario_weather(name, weather) == weather), None)


def _moves_other_controls(weather: Weather) -> bool:
    shown_twice = controls.is_open(_EXACT_TITLE) or _scenario_name(weather) is not None
    return (
        shown_twice
        or weather.cause in AMOUNT_OF_CAUSE
        or weather.convention != "2pct"
        or weather.visibility_is_upper_bound
    )


def _rerun(with_panel: bool = True) -> None:
    """Only the page's fragments that show the weather, most urgent first."""
    if state.had_problems():
        st.rerun()
    st.rerun(["headline", "evidence", *(["weather"] if with_panel else [])])
