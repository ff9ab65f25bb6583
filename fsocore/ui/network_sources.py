"""The session's network: where it comes from, and the settings that its rows share."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from fsocore.core.errors import FsoError, QuestionError
from fsocore.core.quantities import RAIN_PEAKS
from fsocore.link.equipment import PRESET_LABELS, matching_preset
from fsocore.planning.network.files import project_from_bytes
from fsocore.planning.network.project import EXAMPLES, Project, Row, example
from fsocore.tables import limits
from fsocore.ui import controls, state
from fsocore.ui.availability import target_select
from fsocore.ui.report import escape
from fsocore.ui.weather_panel import models_panel
from fsocore.weather.archives.read import read_record
from fsocore.weather.record import Record

_EMPTY = "empty"
_STARTS = EXAMPLES | {_EMPTY: "One link, to fill in"}
_PROFILES_LISTED = 10
_UPLOAD_MB = limits.MAX_BYTES // 10**6


def project() -> Project:
    if "project" not in st.session_state:
        _start(next(iter(EXAMPLES)))
    scenario, current = state.scenario(), st.session_state.project
    settings: dict[str, Any] = {"models": scenario.models, "visibility_kind": scenario.weather.visibility_kind}
    settings |= {"link": scenario.link, "model": scenario.model}
    if any(getattr(current, key) != value for key, value in settings.items()):
        change(**settings)
    own: Project = st.session_state.project
    return own


def change(**values: Any) -> None:
    st.session_state.project = replace(st.session_state.project, **values)


def _open(opened: Project, start: str | None = None) -> None:
    uploaded, is_own = st.session_state.get("network_weather", {}), st.session_state.get("network_start", "") is None
    if is_own:
        st.session_state.replaced_project = st.session_state.project
    st.session_state.project = replace(opened, records={**uploaded, **opened.records})
    st.session_state.network_start, st.session_state.networks_opened = (
        start,
        st.session_state.get("networks_opened", 0) + 1,
    )
    for key in ("network_link", "network_hub"):
        st.session_state.pop(key, None)


def _start(name: str | None) -> None:
    if name:
        _open(
            Project("My network", (Row(1, {"name": "Link 1", "length_km": "1"}),)) if name == _EMPTY else example(name),
            name,
        )


def _upload_links() -> None:
    if file := st.session_state.network_upload:
        opened = project_from_bytes(file.getvalue(), file.name)
        _open(opened)
        if file.name.lower().endswith(".fsonet"):
            state.update(visibility_kind=opened.visibility_kind, **vars(opened.models))
            state.apply(lambda current: replace(current, link=opened.link))


def _upload_weather() -> None:
    """The uploader is emptied each time, and the records stay until they are removed."""
    files = st.session_state[_weather_key()]
    read = {file.name: _read(file.name, file.getvalue()) for file in files}
    st.session_state.network_weather = st.session_state.get("network_weather", {}) | read
    st.session_state.weather_uploads = st.session_state.get("weather_uploads", 0) + 1
    change(records={**project().records, **read})


def _weather_key() -> str:
    return f"network_weather-{st.session_state.get('weather_uploads', 0)}"


def _read(name: str, data: bytes) -> Record | str:
    try:
        return read_record({name: data})
    except QuestionError as error:
        return f"{error.doubt}: settle that on the Availability page, and keep the record as a site."
    except FsoError as error:
        return str(error)


def _remove(name: str) -> None:
    st.session_state.get("network_weather", {}).pop(name, None)
    change(records={own: record for own, record in project().records.items() if own != name})


def source_panel() -> None:
    current, start = project(), st.session_state.network_start
    st.selectbox(
        "Start from",
        list(_STARTS),
        list(_STARTS).index(start) if start else None,
        _STARTS.__getitem__,
        placeholder="Your own network",
        **controls.bound("network_start", start, _start),
    )
    if replaced := st.session_state.get("replaced_project"):
        st.button(escape(f"Back to your {replaced.name}"), on_click=_open, args=[replaced])
    st.file_uploader(
        "Open links, or a saved project",
        key="network_upload",
        on_change=state.attempt,
        args=[_upload_links],
        max_upload_size=_UPLOAD_MB,
        help="A table with name, a_lat, a_lon, b_lat, b_lon (or length_km) and weather; lines in KML, KMZ or GeoJSON; "
        "or a .fsonet project.",
    )
    st.file_uploader(
        "Add weather files",
        accept_multiple_files=True,
        key=_weather_key(),
        on_change=_upload_weather,
        max_upload_size=_UPLOAD_MB,
        help="One station in each. A link takes the file that it names, or else your nearest within 100 km.",
    )
    for name, record in current.records.items():
        _removable(
            escape(name) if isinstance(record, Record) else f":red[{escape(record)}]", name, partial(_remove, name)
        )
    for name in list(current.profiles)[:_PROFILES_LISTED]:
        rest = {own: profile for own, profile in current.profiles.items() if own != name}
        _removable(escape(f"Profile of {name}"), f"profile of {name}", partial(change, profiles=rest))
    target_select("Target, where a link has none", current.target_pct, lambda pct: change(target_pct=pct))
    controls.switch(RAIN_PEAKS, current.rain_peaks, lambda is_on: change(rain_peaks=is_on))
    models_panel()
    terminal = PRESET_LABELS.get(matching_preset(current.link) or "", "custom")
    st.caption(escape(f"What a row leaves empty comes from the link of the other pages. Its terminal: {terminal}."))
    if current.model:
        st.caption(escape(f"The links are judged with the planner's stored model, {current.model}."))


def _removable(text: str, key: str, remove: Callable[[], None]) -> None:
    label, button = st.columns([3, 1], vertical_alignment="center", gap="small")
    label.caption(text)
    button.button("Remove", key=f"remove {key}", type="tertiary", on_click=remove)
