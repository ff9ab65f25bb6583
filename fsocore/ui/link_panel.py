"""The link's controls, which every page that plans a link shares."""

from dataclasses import replace
from functools import partial

import streamlit as st

from fsocore.core.quantities import LINK, TRACKING
from fsocore.link.budget import RATING_KEYS, Link
from fsocore.link.equipment import PRESET, PRESET_LABELS, matching_preset, preset_link
from fsocore.ui import controls, state

_ACROSS = 4


def link_panel() -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="medium", key="link_row"):
        controls.slider(LINK["length_km"], state.link().length_km, lambda value: state.update(length_km=value))
        _preset_select()
        show_all = st.toggle("All link settings", key="link_settings")
    with st.container(border=show_all):
        if show_all:
            _settings()


def _preset_select() -> None:
    def choose(name: str | None) -> None:
        if name:
            state.apply(lambda current: replace(current, link=preset_link(name, current.link)))

    controls.select(PRESET, matching_preset(state.link()), choose, PRESET_LABELS.__getitem__, "Custom")


def _settings() -> None:
    link = state.link()
    state.show_problems("link")
    names = [name for name in LINK if name not in RATING_KEYS]
    boxes = [box for _ in range(0, len(names) + 1, _ACROSS) for box in st.columns(_ACROSS, vertical_alignment="bottom")]
    for name, box in zip(names, boxes, strict=False):
        with box:
            value = round(link.threshold_dbm, 2) if name == "sensitivity_dbm" else getattr(link, name)
            controls.number(LINK[name], value, partial(_set, name))
    with boxes[len(names)]:
        controls.switch(TRACKING, link.tracking, lambda is_on: state.update("link", tracking=is_on))
    _rating_form(link)


def file_panel() -> None:
    from fsocore.link.equipment import link_toml, parse_link

    def load() -> None:
        if upload := st.session_state.link_upload:
            state.apply(lambda current: replace(current, link=parse_link(upload.getvalue(), upload.name)), "file")

    st.download_button("Save this link as TOML", link_toml(state.link()), "link.toml", on_click="ignore")
    st.file_uploader("Load a link", ["toml", "txt"], key="link_upload", on_change=load, max_upload_size=1, width=380)
    state.show_problems("file")
    st.caption("To share the weather too, copy the page's address: it holds the whole scenario.")


def _set(name: str, text: str | None) -> None:
    state.update("link", **{name: text if name == "height_m" else text or ""})


def _rating_form(link: Link) -> None:
    keep_sensitivity = partial(_set, "sensitivity_dbm", f"{link.threshold_dbm:.2f}")
    # The keys follow the values, so that a loaded link's rating replaces what was typed.
    keys = {name: f"{name}={getattr(link, name)}" for name in RATING_KEYS}

    def use() -> None:
        typed = {name: st.session_state[key].strip() for name, key in keys.items()}
        if any(typed.values()):
            state.update("link", **typed)
        else:
            keep_sensitivity()

    with st.form("rating", border=False):
        st.caption("No sensitivity in the data sheet? Enter the vendor's “x km at y dB/km” instead.")
        *boxes, button = st.columns(3, vertical_alignment="bottom")
        for box, name in zip(boxes, RATING_KEYS, strict=True):
            value = getattr(link, name)
            box.text_input(LINK[name].title, "" if value is None else f"{value:g}", key=keys[name])
        button.form_submit_button("Use this rating", on_click=use)
    if link.sensitivity_dbm is None:
        st.button("Replace the rating by its sensitivity", on_click=keep_sensitivity)
