"""The Availability page: its targets, backup radio and heavy-rain statistics, and its result."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from fsocore.core import numbers
from fsocore.core.quantities import (
    FASTER_RATES,
    PLACE,
    POLARISATION,
    RADIO,
    RADIO_ONLY,
    RADIO_PRESET,
    RAIN_PEAKS,
    RATE,
    TARGET,
    TARGETS,
    Choice,
    Rule,
)
from fsocore.link.radio import RADIO_KEYS, RADIO_RULES, Radio, radio_from
from fsocore.planning.availability.figures import NINES_PCT
from fsocore.planning.availability.result import USUAL_TARGET_PCT, Availability, site_availability
from fsocore.present.report import Bullets, Columns, Report, Sheet
from fsocore.ui import controls, site_panel, state
from fsocore.ui.link_panel import best_beam_button
from fsocore.ui.report import (
    document_download,
    escape,
    show_blocks,
    show_lead,
    show_section,
)
from fsocore.ui.weather_panel import models_panel
from fsocore.weather.record import Record

_BUTTONS = {".html": "Report", ".xlsx": "xlsx", ".csv": "CSV"}

_TARGET_RULES: dict[str, Rule] = {rule.name: rule for rule in (TARGET, RATE, TARGETS)}
_RULES: dict[str, Rule] = {**PLACE, **_TARGET_RULES, **{rule.name: rule for rule in (*RADIO_RULES, RAIN_PEAKS)}}


def target_select(label: str, target_pct: float, change: Callable[[float], None]) -> None:
    def choose(text: str) -> None:
        state.attempt(lambda: change(TARGET.check(str(text).strip(" %").replace(",", "."))))

    options = [numbers.target(pct) for pct in sorted({*NINES_PCT, 99.5, 99.95, 99.999, target_pct})]
    st.selectbox(
        label,
        options,
        options.index(numbers.target(target_pct)),
        help=f"{TARGET.help} Choose one, or type your own.",
        accept_new_options=True,
        **controls.bound(label, numbers.target(target_pct), choose),
    )


def sidebar(body: DeltaGenerator) -> tuple[Record | None, dict[str, Any]]:
    """The record, and the settings of the radio and the place. Questions about an upload are asked in `body`."""
    record = site_panel.site_panel(body)
    site_panel.airport_panel()
    _target_panel()
    return record, _radio_panel(record)


def _target_panel() -> None:
    for key in _TARGET_RULES:
        state.take_from_url(key, partial(_set, key))
    chosen = _chosen()
    target_select("Availability target", chosen.get(TARGET.name, USUAL_TARGET_PCT), partial(_set, TARGET.name))
    rate_boxes(chosen.get(RATE.name), chosen.get(TARGETS.name, ""), _set)
    models_panel()


def rate_boxes(rate_gbps: float | None, further: str, change: Callable[[str, Any], None]) -> None:
    def attempt(rule: Rule, text: str | None) -> None:
        state.attempt(lambda: change(rule.name, rule.check(text) if text else None))

    controls.number(replace(RATE, label="At a rate of"), rate_gbps, partial(attempt, RATE), "Any rate")
    controls.text(TARGETS, further, partial(attempt, TARGETS), "Further targets (Gbit/s at %)")


def judged(record: Record, **backup: Any) -> Availability:
    scenario, chosen = state.scenario(), _chosen()
    settings: dict[str, Any] = {TARGET.name: USUAL_TARGET_PCT} | {
        key: chosen[key] for key in _TARGET_RULES if key in chosen
    }
    settings |= {"visibility_kind": scenario.weather.visibility_kind, "model": scenario.model}
    return site_availability(
        record, scenario.link, scenario.models, catalogue=state.own_equipment(), **settings, **backup
    )


def show(result: Availability, report: Report) -> None:
    moves, equipment, evidence, *others = report.sections
    show_lead(report)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(escape(report.source), width="stretch")
        st.page_link(state.page_file("compare"), label="Compare equipment for this link", icon=":material/balance:")
        if result.verdict == "fails" and (length_km := result.max_length_km):
            shorten = partial(state.update, length_km=length_km)
            st.button(f"Apply link length {numbers.length(length_km)}", on_click=shorten)
    spread, *goals = (sheet for sheet in moves.blocks() if isinstance(sheet, Sheet) and sheet.rows)
    show_blocks(Columns([[spread], [*goals, Bullets(report.notes)]], (13, 11)), *evidence.blocks())
    show_section(equipment)
    with st.container():
        best_beam_button(result.pointing)
    for section in others:
        show_section(section)


def download_buttons(report: Report, name: str) -> None:
    for ending, label in _BUTTONS.items():
        document_download(
            report,
            label,
            f"{name}{ending}",
            help="A page to print and sign." if ending == ".html" else "Every table and curve of this result.",
            type="primary" if ending == ".html" else "secondary",
            icon=":material/download:",
        )


def _chosen() -> dict[str, Any]:
    return state.in_url("site")


def query() -> dict[str, str]:
    chosen = {TARGET.name: USUAL_TARGET_PCT} | _chosen()
    return site_panel.query() | {key: str(value).lower().removesuffix(".0") for key, value in chosen.items()}


def _set(key: str, value: object) -> None:
    if value is None or (checked := _RULES[key].check(value)) == "":
        _chosen().pop(key, None)
    else:
        _chosen()[key] = checked


def use_radio(radio: Radio | None) -> None:
    usual = Radio().settings() | {"radio_ghz": None}
    own = {key: value for key, value in radio.settings().items() if value != usual.get(key)} if radio else {}
    for key in RADIO_KEYS:
        _set(key, own.get(key))


def _radio_panel(record: Record | None) -> dict[str, Any]:
    """The settings for `site_availability`."""
    for key in _RULES:
        state.take_from_url(key, partial(_set, key))
    chosen = _chosen()
    radio = radio_from(chosen) if "radio_ghz" in chosen else None
    has_peaks = bool(radio or chosen.get(RAIN_PEAKS.name, True))
    controls.switch(RAIN_PEAKS, has_peaks, lambda is_on: _set(RAIN_PEAKS.name, None if is_on else False), bool(radio))
    switched = controls.bound("radio", bool(radio), lambda is_on: use_radio(Radio() if is_on else None))
    st.toggle("Backup radio", bool(radio), **switched)
    if radio:
        _radio_select(radio)
    place = dict(zip(PLACE, (record and record.origin.place) or (None, None), strict=True))
    values = {key: chosen.get(key, usual) for key, usual in place.items()}
    shown = (values if has_peaks else {}) | {key: getattr(radio, key) for key in RADIO if radio}
    for box, (key, value) in zip(controls.boxes(len(shown), 2), shown.items(), strict=True):
        with box:
            controls.number((PLACE | RADIO)[key], value, partial(_attempt, key))
    if radio:
        controls.text(FASTER_RATES, radio.radio_faster_rates, partial(_attempt, FASTER_RATES.name))
        controls.select(POLARISATION, radio.radio_polarisation, partial(_attempt, POLARISATION.name))
    # The two boxes are filled in one after the other.
    is_placed = None not in values.values()
    return {"radio": radio, RAIN_PEAKS.name: chosen.get(RAIN_PEAKS.name, True), **(values if is_placed else {})}


def _radio_select(radio: Radio) -> None:
    sets = (catalogue := state.catalogue()).radio_sets

    def choose(name: str | None) -> None:
        if name:
            state.attempt(lambda: use_radio(sets[name].like(radio, radio.radio_only)))

    choice, own = (
        Choice(RADIO_PRESET.name, "Radio model", (*sets,), "From the catalogue."),
        catalogue.radio_set_in(radio),
    )
    controls.select(choice, own.name if own else None, choose, lambda name: sets[name].label, "Custom")
    controls.switch(RADIO_ONLY, radio.radio_only, lambda is_on: _attempt(RADIO_ONLY.name, is_on or None))


def _attempt(key: str, value: object) -> None:
    state.attempt(partial(_set, key, value))
