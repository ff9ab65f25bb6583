"""Setting the sliders from a METAR or from the weather record."""

from dataclasses import replace

import streamlit as st

from fsocore.core.notes import texts
from fsocore.ui import controls, state
from fsocore.weather.reports import EXAMPLE_METAR, MAX_METAR_CHARS, metar_notes, weather_from_metar
from fsocore.whatif.scenario import Scenario

METAR_TITLE, RECORD_TITLE = "Paste a METAR", "Pick a real hour"


def metar_panel() -> None:
    with st.form("metar_form", border=False):
        st.text_input("METAR", key="metar", placeholder=EXAMPLE_METAR, max_chars=MAX_METAR_CHARS, width=520)
        st.form_submit_button("Use this report", on_click=_use_metar, type="primary")
    state.show_problems("metar")


def record_panel() -> None:
    from fsocore.ui.record_picker import record_picker  # It loads pandas, which the first numbers do without.

    record_picker()


def _use_metar() -> None:
    text = st.session_state.metar.strip()

    def change(current: Scenario) -> Scenario:
        weather = weather_from_metar(text).changed(visibility_kind=current.weather.visibility_kind)
        return replace(current, weather=weather)

    if state.apply(change, "metar", " ".join([f"Weather from the METAR {text[:120]}.", *texts(metar_notes(text))])):
        controls.fold(METAR_TITLE)
