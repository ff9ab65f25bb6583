"""The session's network: where it comes from, and the settings that its rows share."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from fsocore.core.quantities import RAIN_PEAKS
from fsocore.planning.network.columns import SITE_FORMATS
from fsocore.planning.network.files import project_from
from fsocore.planning.network.project import EXAMPLES, Project, Row, example
from fsocore.planning.network.tables import HalfANetworkError
from fsocore.ui import controls, state
from fsocore.ui.availability import rate_boxes, target_select
from fsocore.ui.importing import Files, Upload, empty_uploader, import_step, uploader
from fsocore.ui.report import escape
from fsocore.ui.site_panel import weather_upload
from fsocore.ui.weather_panel import models_panel
from fsocore.weather import sites
from fsocore.weather.record import Record

_EMPTY = "empty"
_STARTS = EXAMPLES | {_EMPTY: "One link, to fill in"}
_PROFILES_LISTED = 10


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
    if st.session_state.get("network_start", "") is None:
        st.session_state.replaced_project = st.session_state.project
    st.session_state.project = replace(opened, records={**_added_weather(), **opened.records})
    st.session_state.network_start, st.session_state.networks_opened = (
        start,
        st.session_state.get("networks_opened", 0) + 1,
    )
    for key in ("network_link", "network_hub"):
        st.session_state.pop(key, None)


def revise(revised: Project) -> None:
    """Rows that were changed outside the grid, which then starts afresh. One click takes the change back."""
    st.session_state.before_revision = st.session_state.project, revised.rows
    _show_rows(revised)


def _show_rows(own: Project) -> None:
    change(rows=own.rows, profiles=own.profiles, notes=own.notes)
    st.session_state.network_start, st.session_state.networks_opened = None, st.session_state.networks_opened + 1


def undo_button() -> None:
    before, rows = st.session_state.get("before_revision", (None, None))
    if before and rows is project().rows:
        st.button("Undo", icon=":material/undo:", on_click=_show_rows, args=[before])


def _change_target(key: str, value: Any) -> None:
    change(**{key: (value or "") if key == "targets" else value})


def _start(name: str | None) -> None:
    if name:
        st.session_state.pop("links_upload", None)
        _open(
            Project("My network", (Row(1, {"name": "Link 1", "length_km": "1"}),)) if name == _EMPTY else example(name),
            name,
        )


def _go_back(replaced: Project) -> None:
    st.session_state.pop("links_upload", None)
    _open(replaced)


def _take_links(files: Files) -> None:
    """A table of sites and a table of links may come one after the other."""
    earlier: Upload[Project] | None = st.session_state.get("links_upload")
    upload = Upload(files, project_from, ["decimal"])
    if earlier and isinstance(half := upload.outcome, HalfANetworkError):
        have = {step.file for step in earlier.imports if (step.format in SITE_FORMATS) == (half.lacks == "sites")}
        if kept := {name: data for name, data in earlier.files.items() if name in have}:
            upload = Upload(kept | files, project_from, upload.settings, earlier.given)
    st.session_state.links_upload = upload
    empty_uploader("network_links")


def _take_weather(files: Files) -> None:
    """The uploader is emptied each time, and the records stay until they are removed."""
    _weather_uploads().update({name: weather_upload({name: data}) for name, data in files.items()})
    empty_uploader("network_weather")


def _weather_uploads() -> dict[str, Upload[Record]]:
    uploads: dict[str, Upload[Record]] = st.session_state.setdefault("weather_uploads", {})
    return uploads


def _added_weather() -> dict[str, Record]:
    return {name: record for name, upload in _weather_uploads().items() if (record := upload.result)}


def _add_site(name: str | None) -> None:
    if name:
        change(records={**project().records, name: sites.open_site(name)})


def _remove(name: str) -> None:
    _weather_uploads().pop(name, None)
    change(records={own: record for own, record in project().records.items() if own != name})


def import_steps() -> bool:
    """Whether the links are ready. While their file waits for an answer, no other network is shown in its place."""
    project()
    upload: Upload[Project] | None = st.session_state.get("links_upload")
    opened = import_step(upload, "How the links are read") if upload else None
    if upload and opened and opened is not st.session_state.get("opened_upload"):
        st.session_state.opened_upload = opened
        _open(opened)
        if not upload.imports:  # A saved project brings its own settings.
            state.update(visibility_kind=opened.visibility_kind, **vars(opened.models))
            state.apply(lambda current: replace(current, link=opened.link))
    for name, weather in _weather_uploads().items():
        import_step(weather, escape(f"How {name} is read"))
    others = {name: own for name, own in project().records.items() if name not in _weather_uploads()}
    if (records := others | _added_weather()) != project().records:
        change(records=records)
    return not upload or upload.result is not None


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
        st.button(escape(f"Back to your {replaced.name}"), on_click=_go_back, args=[replaced])
    uploader(
        "network_links",
        "Open links, sites or a saved project",
        _take_links,
        "A table of links with their coordinates or length; a table of sites with a table of from and to; lines and "
        "pins in KML, KMZ or GeoJSON; or a .fsonet project.",
    )
    about = "One station in each. A link takes the file that it names, or else your nearest within 100 km."
    uploader("network_weather", "Add weather files", _take_weather, about)
    built_in = [code for code in sites.NEW_YORK if code not in current.records]
    add = controls.bound(f"built_in_weather:{built_in}", None, _add_site)
    about = "Links within 100 km that name no weather then use it, as they do the sites that you have kept."
    st.selectbox(
        "Add built-in weather", built_in, None, sites.BUILT_IN.__getitem__, help=about, placeholder="Choose", **add
    )
    for name in dict.fromkeys([*current.records, *_weather_uploads()]):
        _removable(escape(name), name, partial(_remove, name))
    for name in list(current.profiles)[:_PROFILES_LISTED]:
        rest = {own: profile for own, profile in current.profiles.items() if own != name}
        _removable(escape(f"Profile of {name}"), f"profile of {name}", partial(change, profiles=rest))
    target_select("Target, where a link has none", current.target_pct, lambda pct: change(target_pct=pct))
    rate_boxes(current.rate_gbps, current.targets, _change_target)
    controls.switch(RAIN_PEAKS, current.rain_peaks, lambda is_on: change(rain_peaks=is_on))
    models_panel()
    terminal = own.label if (own := state.catalogue().terminal_in(current.link)) else "custom"
    st.caption(escape(f"What a row leaves empty comes from the link of the other pages. Its terminal: {terminal}."))
    if current.model:
        st.caption(escape(f"The links are judged with the planner's stored model, {current.model}."))


def _removable(text: str, key: str, remove: Callable[[], None]) -> None:
    label, button = st.columns([3, 1], vertical_alignment="center", gap="small")
    label.caption(text)
    button.button("Remove", key=f"remove {key}", type="tertiary", on_click=remove)
