"""Setting the sliders from a report of the session's weather record."""

from dataclasses import replace
from functools import partial

import streamlit as st

from fsocore.ui import controls, site_panel, state
from fsocore.ui.memo import remembered
from fsocore.ui.real_weather import RECORD_TITLE
from fsocore.ui.text import escape
from fsocore.weather.record import Record
from fsocore.weather.worst_reports import time_label, weather_at, worst_reports
from fsocore.whatif.scenario import Scenario

_MOST_A_DAY = 144


def record_picker() -> None:
    site_panel.site_select(st.container())
    if (record := site_panel.chosen_record()) is None:
        st.caption("The uploaded files need an answer on the Availability page.")
        return
    wavelength_nm, name = state.link().wavelength_nm, record.origin.name

    def pick(label: str, rows: list[int], key: str) -> None:
        def use() -> None:
            if (row := st.session_state[key]) is not None:
                _use(record, row)

        st.selectbox(
            label,
            rows,
            None,
            lambda row: f"{time_label(record, row)}: {weather_at(record, row).summary()}",
            key=key,
            on_change=use,
            placeholder="Choose a report" if rows else "No reports on this day",
            width=640,
        )

    worst = remembered("worst_reports", (record, wavelength_nm), partial(worst_reports, record, wavelength_nm))
    pick("The worst hours", worst, f"worst_{name}")
    days = remembered("report_days", record, lambda: record.local(record.times_s).to_numpy().astype("datetime64[D]"))
    first, middle, last = days[[0, len(days) // 2, -1]].tolist()
    day = st.date_input(
        "Or any day", middle, first, last, format="YYYY-MM-DD", width=200, key=f"day_{name}", persist_state="session"
    )
    rows = (days == day).nonzero()[0]
    pick("Report of that day", rows[:: 1 + len(rows) // (_MOST_A_DAY + 1)].tolist(), f"hour_{name}_{day}")
    codes = " With no weather codes, precipitation counts as snow up to 1 °C." * (not record.origin.shows_dust)
    st.caption(escape(f"In {record.origin.time_words}.{codes} Add a record of your own on the Availability page."))


def _use(record: Record, row: int) -> None:
    def change(current: Scenario) -> Scenario:
        weather = weather_at(record, row).changed(visibility_kind=current.weather.visibility_kind)
        return replace(current, weather=weather)

    state.apply(
        change, source=f"Weather of {record.origin.name}, {time_label(record, row)} ({record.origin.time_words})."
    )
    controls.fold(RECORD_TITLE)
