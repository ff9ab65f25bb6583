"""Finding the nearest airports, and downloading one's reports as a site."""

from functools import partial

import streamlit as st

from fsocore.errors import FsoError
from fsocore.quantities import YEARS
from fsocore.runs.store import Run
from fsocore.ui import controls, state
from fsocore.ui.job_monitor import job_monitor
from fsocore.ui.site_panel import choose_site
from fsocore.ui.text import escape
from fsocore.weather import iem
from fsocore.weather.airports import Airport, airports_near, nearest_airports
from fsocore.weather.download_job import downloads, start_download

_TITLE = "Download an airport's reports"
_LISTED, _USUAL_YEARS = 6, 10


def airport_panel() -> None:
    controls.folded(st.expander, _TITLE, _search)
    download_monitor()


def download_monitor() -> None:
    job_monitor(downloads(), _ended, st.session_state.get("download_outcome"))


def _search() -> None:
    place = st.text_input(
        "Airport code or coordinates",
        placeholder="EGLL, or 51.5, -0.1",
        key="place",
        autocomplete="off",
        persist_state="session",
    )
    if not place.strip():
        return
    try:
        found = dict(nearest_airports(place, _LISTED))
    except FsoError as error:
        st.error(escape(str(error)))
        return
    airport = st.radio(
        "Nearest airports", list(found), format_func=lambda own: escape(f"{own.label}, {found[own]:,.0f} km")
    )
    years = st.number_input(YEARS.label, int(YEARS.low), int(YEARS.high), _USUAL_YEARS, help=YEARS.help)
    name = st.text_input("Keep as a site named", _site_name(airport, years), 80)
    _download_button("Download", airport, years, name)


def offer_nearest(place: tuple[float, float]) -> None:
    [(airport, km)] = airports_near(place, 1)
    st.markdown(escape(f"The nearest airport is {airport.label}, {km:,.0f} km away."))
    _download_button(
        f"Download {_USUAL_YEARS} years of its reports", airport, _USUAL_YEARS, _site_name(airport, _USUAL_YEARS)
    )


def _site_name(airport: Airport, count: int) -> str:
    years = iem.last_years(count)
    return f"{airport.city or airport.name} {airport.icao} {'–'.join(map(str, dict.fromkeys([years[0], years[-1]])))}"[
        -80:
    ]


def _download_button(label: str, airport: Airport, years: int, name: str) -> None:
    st.button(label, type="primary", on_click=state.attempt, args=[partial(_start, airport, years, name)])
    st.caption("This sends the airport's code to the Iowa Environmental Mesonet.")


def _start(airport: Airport, years: int, name: str) -> None:
    st.session_state.download_outcome = ""
    st.session_state.own_download = start_download(airport.icao, years, name)
    controls.fold(_TITLE)


def _ended(run: Run) -> None:
    if not run.has_results:
        st.session_state.download_outcome = run.error
        return
    empty = ", ".join(map(str, run.manifest["empty_years"]))
    st.session_state.download_outcome = f"The archive has no reports for {empty}." * bool(empty)
    # Another's download only joins the list of sites.
    if run == st.session_state.get("own_download"):
        state.attempt(partial(choose_site, run.title))
