"""Choosing the session's weather record: a site, uploaded archives or an airport's download, and one report of it."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator
from streamlit.runtime.uploaded_file_manager import UploadedFile

from fsocore.core.errors import FsoError, QuestionError, SiteError
from fsocore.core.quantities import DATE_ORDER, DECIMAL, VISIBILITY_UNIT, YEARS
from fsocore.jobs.run import Run
from fsocore.planning.whatif.scenario import Scenario
from fsocore.tables import limits
from fsocore.tables.read import first_lines, reading, unpacked
from fsocore.ui import controls, jobs, state
from fsocore.ui.report import (
    escape,
)
from fsocore.ui.state import forget, remembered
from fsocore.weather import download, sites
from fsocore.weather.airports import Airport, airports_near, nearest_airports
from fsocore.weather.archives.layout import time_zones
from fsocore.weather.archives.read import read_record
from fsocore.weather.columns import UNIT_NAMES
from fsocore.weather.download import DOWNLOAD, DownloadRequest
from fsocore.weather.record import Record, time_label, weather_at, worst_reports

# No site's name can be this.
_UPLOAD = ""

_LABELS = {
    "station": "Station",
    "time_column": "Time column",
    "visibility_column": "Visibility column",
    "visibility_unit": "Visibility unit",
    "time_zone": "The site's time zone",
    "date_order": "Date order",
    "decimal": "Decimal mark",
}
_CHOICES = {choice.name: choice.options for choice in (VISIBILITY_UNIT, DATE_ORDER, DECIMAL)}
_PREVIEW_LINES, _PREVIEW_CHARS = 8, 400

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
    labels = {_UPLOAD: "Uploaded files"} if files() else {}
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
    return outcome if files() and isinstance(outcome := outcome_of_reading(), Record) else None


def site_panel(body: DeltaGenerator) -> Record | None:
    """None while an upload waits for an answer, which is asked for in `body`."""
    state.take_from_url("site", choose_site)
    top = st.container()
    uploader(partial(choose_site, _UPLOAD))
    with top:
        name = site_select(body)
        if name == _UPLOAD:
            with body:
                record = uploaded_record()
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
        clear()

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


def files() -> list[UploadedFile]:
    """They outlast the uploader, which is emptied by a visit to another page."""
    return list(st.session_state.get("archives", []))


def uploader(on_upload: Callable[[], None]) -> None:
    key = f"archives-{st.session_state.get('uploads_cleared', 0)}"

    def take() -> None:
        st.session_state.archives, st.session_state.answers, st.session_state.offered = st.session_state[key], {}, {}
        forget("record")
        if files():
            state.attempt(on_upload)

    st.file_uploader(
        "Upload one station's files",
        accept_multiple_files=True,
        key=key,
        on_change=take,
        max_upload_size=limits.MAX_BYTES // 10**6,
        help="IEM, NOAA ISD, LCD or GHCNh, METARs, EPW, Open-Meteo, Environment Canada, TOA5, or any table with a "
        "time and a visibility. CSV, xlsx or Parquet, gzipped or not.",
    )


def clear() -> None:
    st.session_state.archives = []
    st.session_state.uploads_cleared = st.session_state.get("uploads_cleared", 0) + 1
    forget("record")


def outcome_of_reading() -> Record | FsoError:
    answers = st.session_state.answers
    with st.spinner("Reading the files…"):
        return remembered("record", tuple(sorted(answers.items())), partial(_read, answers))


def uploaded_record() -> Record | None:
    answers, outcome = st.session_state.answers, outcome_of_reading()
    if isinstance(outcome, Record):
        controls.folded(st.expander, "How the files are read", _mapper, list(_LABELS))
        return outcome
    if isinstance(outcome, QuestionError):
        st.session_state.offered[outcome.setting] = outcome.options
        st.warning(escape(f"{outcome.doubt}: choose below."))
        _mapper(list(dict.fromkeys([*answers, outcome.setting])))
    else:
        st.error(escape(str(outcome)))
        _mapper(list(answers))
    st.code(remembered("preview", files()[0].file_id, _preview), None)
    return None


def _read(answers: dict[str, str]) -> Record | FsoError:
    named: dict[str, bytes] = {}
    for place, file in enumerate(files(), 1):
        named[f"{file.name} ({place})" if file.name in named else file.name] = file.getvalue()
    try:
        return read_record(named, **answers)
    except FsoError as error:
        # Its traceback would hold the whole table in memory.
        return error.with_traceback(None)


def _preview() -> str:
    with suppress(FsoError), reading(files()[0].name):
        lines = first_lines(unpacked(files()[0].getvalue()))
        return "\n".join(
            line[:_PREVIEW_CHARS] for line in lines[:_PREVIEW_LINES] if line.replace("\t", "").isprintable()
        )
    return ""


def _mapper(settings: list[str]) -> None:
    def answer(setting: str, value: str | None) -> None:
        st.session_state.answers = {
            name: own for name, own in (st.session_state.answers | {setting: value}).items() if own is not None
        }

    with st.container(horizontal=True, vertical_alignment="bottom"):
        for setting in settings:
            given = st.session_state.answers.get(setting)
            known = time_zones() if setting == "time_zone" else _CHOICES.get(setting)
            options = list(
                dict.fromkeys([*(known or st.session_state.offered.get(setting, ())), *filter(None, [given])])
            )
            st.selectbox(
                _LABELS[setting],
                options,
                options.index(given) if given else None,
                lambda option, setting=setting: UNIT_NAMES[option] if setting == "visibility_unit" else option,
                placeholder="Choose" if options else "Type its name",
                accept_new_options=not known,
                width=230,
                **controls.bound(f"answer_{setting}", given, partial(answer, setting)),
            )
        if st.session_state.answers:
            st.button("Clear these", on_click=st.session_state.answers.clear)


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
