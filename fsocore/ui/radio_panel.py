"""The Availability page's backup radio and heavy-rain statistics."""

from functools import partial
from typing import Any

import streamlit as st

from fsocore.link.radio import RADIO_KEYS, RADIO_RULES, Radio, radio_from
from fsocore.quantities import PLACE, POLARISATION, RADIO, RAIN_PEAKS, Rule
from fsocore.ui import controls, state
from fsocore.weather.record import Record

_RULES: dict[str, Rule] = {**PLACE, **{rule.name: rule for rule in (*RADIO_RULES, RAIN_PEAKS)}}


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
