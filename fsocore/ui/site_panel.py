"""Choosing the session's weather record: a site, uploaded archives or an airport's download, and one report of it."""

from dataclasses import replace
from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from fsocore.core.errors import FsoError, SiteError
from fsocore.core.quantities import YEARS
from fsocore.jobs.run import Run
from fsocore.planning.whatif.scenario import Scenario
from fsocore.ui import controls, jobs, state
from fsocore.ui.importing import Files, Upload, empty_uploader, import_step, uploader
from fsocore.ui.report import (
    escape,
)
from fsocore.ui.state import remembered
from fsocore.weather import download, sites
from fsocore.weather.airports import Airport, airports_near, nearest_airports
from fsocore.weather.archives.read import record_from
from fsocore.weather.download import DOWNLOAD, DownloadRequest
from fsocore.weather.record import Record, time_label, weather_at, worst_reports

# No site's name can be this.
_UPLOAD = ""

_SETTINGS = ("station", "time_zone", "time_format", "date_order", "decimal")
_FORMATS = (
    "IEM, NOAA, METARs, KNMI, DWD, Météo-France, rp5, Visual Crossing, EPW, TMY3, Open-Meteo, Environment Canada, a "
    "sensor's log, or any table with a time and a visibility. CSV, xlsx or Parquet, also in a gzip or a zip."
)

_TITLE = "Download an airport's reports"
_LISTED, _USUAL_YEARS = 6, 10

_MOST_A_DAY = 144


def choose_site(name: str) -> None:
    # Opened later: a slow callback is cut short by the user's next click, and the choice would be lost.
    st.session_state.site = name and sites.find_site(name)


def query() -> dict[str, str]:
    return {"site": st.session_state.site} if st.session_state.site else {}


def site_select(body: DeltaGenerator) -> str:
    """The one choice of record that every page shares."""
    labels = {_UPLOAD: "Uploaded files"} if upload() else {}
    labels |= {name: name for name in sites.kept_sites()} | sites.BUILT_IN
    if st.session_state.get("site") not in labels:
        if gone := st.session_state.get("site"):
            body.warning(escape(f"Site {gone} has been deleted, so another is shown."))
        st.session_state.site = sites.default_site() or sites.FIRST_SITE
    name: str = st.session_state.site
    st.selectbox(
        "Weather record",
        list(labels),
        list(labels).index(name),
        labels.__getitem__,
        **controls.bound("site", name, lambda chosen: state.attempt(partial(choose_site, chosen))),
    )
    return name


def chosen_record() -> Record | None:
    """None while an upload cannot be read."""
    name = st.session_state.get("site", sites.default_site() or sites.FIRST_SITE)
    if name != _UPLOAD:
        return sites.open_site(name)
    return own.result if (own := upload()) else None


def site_panel(body: DeltaGenerator) -> Record | None:
    """None while an upload waits for an answer, which is asked for in `body`."""
    state.take_from_url("site", choose_site)
    top = st.container()
    uploader("archives", "Upload one station's files", _take, _FORMATS)
    with top:
        name = site_select(body)
        damaged_notice(body)
        if name == _UPLOAD and (own := upload()):
            with body:
                record = import_step(own)
            if record:
                _keep_form(record)
            return record
        _manage(name)
    try:
        return sites.open_site(name)
    except SiteError as error:
        body.error(escape(str(error)))
        return None


def _keep_form(record: Record) -> None:
    key = f"site_name:{record.origin.name}"

    def keep() -> None:
        choose_site(sites.keep_site(record, st.session_state[key]))
        _take({})
        empty_uploader("archives")

    with st.form("keep_site", border=False), st.container(horizontal=True, vertical_alignment="bottom"):
        st.text_input("Keep as a site named", record.origin.name[:80], 80, key=key, autocomplete="off")
        st.form_submit_button("Keep", on_click=state.attempt, args=[keep])


def _manage(name: str) -> None:
    def delete() -> None:
        sites.delete_site(name)
        del st.session_state.site

    is_default = name == (sites.default_site() or sites.FIRST_SITE)
    with st.container(horizontal=True, vertical_alignment="center"):
        if is_default:
            st.caption("Opens by default.")
        else:
            st.button("Open by default", on_click=state.attempt, args=[partial(sites.set_default_site, name)])
        if name not in sites.BUILT_IN:
            with st.popover("Delete", key=f"delete_site:{name}"):
                st.button("Delete this site for good", on_click=state.attempt, args=[delete])


def upload() -> Upload[Record] | None:
    """It outlasts the uploader, which is emptied by a visit to another page."""
    own: Upload[Record] | None = st.session_state.get("archives")
    return own


def weather_upload(files: Files) -> Upload[Record]:
    return Upload(files, record_from, _SETTINGS)


def _take(files: Files) -> None:
    st.session_state.archives = weather_upload(files) if files else None
    if files:
        choose_site(_UPLOAD)


def damaged_notice(body: DeltaGenerator) -> None:
    for name, fault in sites.damaged_sites().items():
        with body.container(horizontal=True, vertical_alignment="center"):
            st.warning(escape(fault), width="stretch")
            with st.popover("Delete", key=f"delete_damaged:{name}"):
                st.button(
                    "Delete its file for good",
                    key=f"damaged:{name}",
                    on_click=state.attempt,
                    args=[partial(sites.delete_site, name)],
                )


def airport_panel() -> None:
    controls.folded(st.expander, _TITLE, _search)
    download_monitor()


def download_monitor() -> None:
    jobs.monitor(DOWNLOAD, jobs.Watch(lambda run: choose_site(run.title), outcome=_missing_years))


def _missing_years(run: Run) -> str:
    empty = ", ".join(map(str, run.manifest["empty_years"]))
    return f"The archive has no reports for {empty}." if empty else ""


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
    years = download.last_years(count)
    return f"{airport.city or airport.name} {airport.icao} {'–'.join(map(str, dict.fromkeys([years[0], years[-1]])))}"[
        -80:
    ]


def _download_button(label: str, airport: Airport, years: int, name: str) -> None:
    jobs.start_button(DOWNLOAD, partial(DownloadRequest, airport.icao, years, name), label, _TITLE)
    st.caption("This sends the airport's code to the Iowa Environmental Mesonet.")


def record_picker(title: str) -> None:
    site_select(st.container())
    if (record := chosen_record()) is None:
        st.caption("The uploaded files need an answer on the Availability page.")
        return
    wavelength_nm, name = state.link().wavelength_nm, record.origin.name

    def pick(label: str, rows: list[int], key: str) -> None:
        def use() -> None:
            if (row := st.session_state[key]) is not None:
                _use(record, row)
                controls.fold(title)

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
    codes = " With no weather codes, precipitation counts as snow up to 1 °C." if not record.origin.shows_dust else ""
    st.caption(escape(f"In {record.origin.time_words}.{codes} Add a record of your own on the Availability page."))


def _use(record: Record, row: int) -> None:
    def change(current: Scenario) -> Scenario:
        weather = weather_at(record, row).changed(visibility_kind=current.weather.visibility_kind)
        return replace(current, weather=weather)

    state.apply(
        change, source=f"Weather of {record.origin.name}, {time_label(record, row)} ({record.origin.time_words})."
    )
