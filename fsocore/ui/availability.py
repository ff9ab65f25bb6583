"""The Availability page: its target, backup radio and heavy-rain statistics, and its result."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from fsocore.core import numbers
from fsocore.core.quantities import PLACE, POLARISATION, RADIO, RAIN_PEAKS, TARGET, Rule
from fsocore.link.radio import RADIO_KEYS, RADIO_RULES, Radio, radio_from
from fsocore.planning.availability.figures import NINES_PCT
from fsocore.planning.availability.result import site_availability
from fsocore.present.availability import availability_report
from fsocore.present.report import Bullets, Columns, Report, Sheet
from fsocore.ui import controls, state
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

_RULES: dict[str, Rule] = {**PLACE, **{rule.name: rule for rule in (*RADIO_RULES, RAIN_PEAKS)}}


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


def target_panel() -> float:
    def change(target_pct: object) -> None:
        st.session_state.target_pct = TARGET.check(target_pct)

    state.take_from_url("target_pct", change)
    target_pct: float = st.session_state.setdefault("target_pct", 99.9)
    target_select("Availability target", target_pct, change)
    models_panel()
    return target_pct


def report_for(record: Record, target_pct: float, **backup: Any) -> Report:
    scenario = state.scenario()
    settings: dict[str, Any] = backup | {"visibility_kind": scenario.weather.visibility_kind, "model": scenario.model}
    return availability_report(
        site_availability(record, scenario.link, scenario.models, target_pct=target_pct, **settings)
    )


def show(report: Report) -> None:
    moves, evidence, *others = report.sections
    show_lead(report)
    st.caption(escape(report.source))
    spread, *goals = (sheet for sheet in moves.blocks() if isinstance(sheet, Sheet) and sheet.rows)
    show_blocks(Columns([[spread], [*goals, Bullets(report.notes)]], (13, 11)), *evidence.blocks())
    for section in others:
        show_section(section)


def download_buttons(report: Report) -> None:
    for ending, label in _BUTTONS.items():
        document_download(
            report,
            label,
            f"availability{ending}",
            help="A page to print and sign." if ending == ".html" else "Every table and curve of this result.",
            type="primary" if ending == ".html" else "secondary",
            icon=":material/download:",
        )


def _chosen() -> dict[str, Any]:
    chosen: dict[str, Any] = st.session_state.setdefault("backup", {})
    return chosen


def query() -> dict[str, str]:
    return {key: str(value).lower().removesuffix(".0") for key, value in _chosen().items()}


def _set(key: str, value: object) -> None:
    if value is None:
        _chosen().pop(key, None)
    else:
        _chosen()[key] = _RULES[key].check(value)


def _switch(is_on: bool, first: dict[str, Any], keys: tuple[str, ...]) -> None:
    st.session_state.backup = {key: value for key, value in _chosen().items() if key not in keys} | (
        first if is_on else {}
    )


def radio_panel(record: Record | None) -> dict[str, Any]:
    """The settings for `site_availability`."""
    for key in _RULES:
        state.take_from_url(key, partial(_set, key))
    chosen = _chosen()
    radio = radio_from(chosen) if "radio_ghz" in chosen else None
    has_peaks = bool(radio or chosen.get(RAIN_PEAKS.name, True))
    controls.switch(RAIN_PEAKS, has_peaks, lambda is_on: _set(RAIN_PEAKS.name, None if is_on else False), bool(radio))
    usual = {"radio_ghz": Radio().radio_ghz}
    st.toggle(
        "Backup radio",
        bool(radio),
        **controls.bound("radio", bool(radio), partial(_switch, first=usual, keys=RADIO_KEYS)),
    )
    if not has_peaks:
        return {RAIN_PEAKS.name: False}
    place = dict(zip(PLACE, (record and record.origin.place) or (None, None), strict=True))
    values = {key: chosen.get(key, usual) for key, usual in place.items()} | {
        key: getattr(radio, key) for key in RADIO if radio
    }
    boxes = [box for _ in range(0, len(values), 2) for box in st.columns(2, vertical_alignment="bottom")]
    for box, (key, value) in zip(boxes, values.items(), strict=True):
        with box:
            controls.number((PLACE | RADIO)[key], value, partial(_attempt, key))
    if radio:
        controls.select(POLARISATION, radio.radio_polarisation, partial(_attempt, POLARISATION.name))
    # The two boxes are filled in one after the other.
    is_placed = all(values[key] is not None for key in PLACE)
    return {"radio": radio, **{key: values[key] for key in PLACE if is_placed}}


def _attempt(key: str, value: object) -> None:
    state.attempt(partial(_set, key, value))
