"""Choosing the session's weather record: a built-in or kept site, or uploaded files."""

from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from fsocore.errors import SiteError
from fsocore.ui import archive_upload, controls, state
from fsocore.ui.text import escape
from fsocore.weather import sites
from fsocore.weather.record import Record

# No site's name can be this.
_UPLOAD = ""


def choose_site(name: str) -> None:
    # Opened later: a slow callback is cut short by the user's next click, and the choice would be lost.
    st.session_state.site = name and sites.find_site(name)


def query() -> dict[str, str]:
    return {"site": st.session_state.site} if st.session_state.site else {}


def site_select(body: DeltaGenerator) -> str:
    """The one choice of record that every page shares."""
    labels = {_UPLOAD: "Uploaded files"} if archive_upload.files() else {}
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
    return (
        outcome
        if archive_upload.files() and isinstance(outcome := archive_upload.outcome_of_reading(), Record)
        else None
    )


def site_panel(body: DeltaGenerator) -> Record | None:
    """None while an upload waits for an answer, which is asked for in `body`."""
    state.take_from_url("site", choose_site)
    top = st.container()
    archive_upload.uploader(partial(choose_site, _UPLOAD))
    with top:
        name = site_select(body)
        if name == _UPLOAD:
            with body:
                record = archive_upload.uploaded_record()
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
        archive_upload.clear()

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
