"""Choosing what to predict in a log, and from what."""

from typing import Any

import streamlit as st

from fsocore.errors import FsoError
from fsocore.quantities import LINK
from fsocore.study.labels import column_label
from fsocore.study.log_roles import guess_kind, guess_target, is_received_power, spans_decades, unfit_inputs
from fsocore.ui import state
from fsocore.ui.log_upload import ReadLog

_KINDS = {"attenuation": "Attenuation, dB/km", "received-power": "Received power, dBm", "other": "Something else"}


def target_panel(read: ReadLog) -> dict[str, Any]:
    """The training settings that the choices come to."""
    log, names = read.log, list(read.log.columns)
    if not names:
        raise FsoError("This file has no column of numbers, so there is nothing to learn.")
    row = st.container(horizontal=True, vertical_alignment="bottom", gap="medium")
    guessed = guess_target(log)
    target = row.selectbox(
        "Predict", names, names.index(guessed) if guessed else 0, log.header_of.__getitem__, width=260
    )
    kind = "received-power" if is_received_power(target) else guess_kind(target)
    kind = row.selectbox(
        "which is", list(_KINDS), list(_KINDS).index(kind), _KINDS.__getitem__, width=220, key=f"kind:{target}"
    )
    link = state.link()
    log_target = False
    if kind == "received-power":
        length = LINK["length_km"]
        help_text = "The rest of the link is as set in the planner. Set it first: the clear-air offset depends on it."
        length_km = row.number_input(
            length.title, length.low, float(length.high), None, format="%g", help=help_text, width=180
        )
        if length_km is None:
            raise FsoError("Give the link's length, which turns lost power into dB/km.")
        link = state.link().changed(length_km=length_km)
    else:
        log_target = row.toggle(
            "Learn its logarithm",
            kind == "other" and spans_decades(log.columns[target]),
            key=f"log:{target}",
            help="For a target that spans decades, such as Cn².",
        )
    unfit = unfit_inputs(log, target, kind)
    inputs = [name for name in names if name != target]
    usual = [name for name in inputs if name not in unfit]
    features = st.multiselect("from", inputs, usual, column_label, key=f"features:{read.key}:{target}:{kind}")
    if not features:
        raise FsoError("There is no usable feature. Choose at least one numeric column beside the target.")
    single_rows = False
    if log.times is not None:
        single_rows = not st.toggle(
            "Let our model use the time of day and the hours before",
            kind == "other",
            key=f"history:{kind}",
            help="It is often more accurate, but the planner, which has one moment's weather, cannot then use it.",
        )
    chosen = {"target": target, "target_kind": kind, "log_target": log_target, "link": link, "single_rows": single_rows}
    return read.reading | chosen | {"features": () if features == usual else tuple(features)}
