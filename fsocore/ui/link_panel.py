"""The link's controls, which every page that plans a link shares."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from fsocore.core.quantities import FALLBACK_RATES, LINK, MOUNT, PRESET, RATING_ONLY, TRACKING, Choice
from fsocore.link.budget import DEFAULTS, RATING_KEYS, SITE_KEYS, SWAY_MRAD, Link
from fsocore.link.entries import TRACKER_KEYS
from fsocore.link.pointing import Pointing
from fsocore.present.equipment import WORTH_CHANGING_DB
from fsocore.ui import controls, state

_ACROSS = 4
_NO_MOUNT = "none"
_MOUNTS = replace(MOUNT, options=(_NO_MOUNT, *MOUNT.options))
_MOUNT_LABELS = {_NO_MOUNT: "Not given"} | {name: name.title() for name in SWAY_MRAD}


def link_panel() -> None:
    link = state.link()
    with st.container(horizontal=True, vertical_alignment="center", key="link_row"):
        controls.slider(LINK["length_km"], link.length_km, lambda value: state.update(length_km=value))
        _preset_select()
        mount = link.mount or (None if link.has_mount else _NO_MOUNT)
        controls.select(_MOUNTS, mount, _choose_mount, _MOUNT_LABELS.__getitem__, "Own sway", width=150)
        show_all = st.toggle("All link settings", key="link_settings")
    with st.container(border=show_all):
        if show_all:
            _settings()


def _choose_mount(name: str | None) -> None:
    if name:
        state.update(mount=None if name == _NO_MOUNT else name, sway_mrad=None)


def _preset_select() -> None:
    catalogue = state.catalogue()

    def choose(name: str | None) -> None:
        if name:
            state.apply(lambda current: replace(current, link=catalogue.terminal(name).on(current.link)))

    choice, own = (
        Choice(PRESET.name, PRESET.label, (*catalogue.terminals,), PRESET.help),
        catalogue.terminal_in(state.link()),
    )
    controls.select(choice, own.name if own else None, choose, lambda name: catalogue.terminals[name].label, "Custom")


def _settings() -> None:
    link = state.link()
    state.show_problems("link")
    unused = (*RATING_KEYS, *(["alignment_mrad"] if link.tracking else TRACKER_KEYS))
    of_site = [name for name in LINK if name in (*SITE_KEYS, "pointing_loss_db")]
    st.caption("The site")
    _boxes(link, of_site)
    st.caption("The terminals")
    rates, tracking, rating_only = _boxes(link, [name for name in LINK if name not in (*of_site, *unused)], 3)
    with rates:
        controls.text(FALLBACK_RATES, link.fallback_rates, partial(_set, FALLBACK_RATES.name))
    with tracking:
        controls.switch(TRACKING, link.tracking, lambda is_on: state.update("link", tracking=is_on))
    if link.rating_only or link.sensitivity_dbm is None:
        with rating_only:
            controls.switch(RATING_ONLY, link.rating_only, lambda is_on: state.update("link", rating_only=is_on))
    _rating_form(link)


def _boxes(link: Link, names: list[str], spare: int = 0) -> list[DeltaGenerator]:
    """Gives `spare` further boxes, to go on in."""
    boxes = controls.boxes(len(names) + spare, _ACROSS)
    follows = {
        "pointing_loss_db": f"{link.own_pointing_db:.1f}, from the mount",
        "sway_mrad": f"{link.swing_mrad:g}",
    }
    for name, box in zip(names, boxes, strict=False):
        with box:
            value = round(link.threshold_dbm, 2) if name == "sensitivity_dbm" else getattr(link, name)
            controls.number(LINK[name], value, partial(_set, name), follows.get(name))
    return boxes[len(names) : len(names) + spare]


def apply_buttons(*changes: Mapping[str, float]) -> None:
    """One for each set of changes to the link."""
    with st.container(horizontal=True):
        for own in changes:
            words = ", ".join(f"{LINK[name].label.lower()} {LINK[name].show(value)}" for name, value in own.items())
            st.button(f"Apply {'all three' if len(own) > 2 else words}", on_click=partial(apply, **own))


def best_beam_button(pointing: Pointing | None) -> None:
    if pointing and (pointing.best_gain_db or 0) >= WORTH_CHANGING_DB:
        change = partial(apply, divergence_mrad=pointing.best_divergence_mrad)
        st.button("Apply the best divergence", on_click=change)


def apply(**changes: float | None) -> None:
    state.update(**changes)
    st.rerun()  # From a fragment, the link's controls would otherwise stay as they were.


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
    may_be_empty = DEFAULTS[name] is None and name != "sensitivity_dbm"
    state.update("link", **{name: text if may_be_empty else text or ""})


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
        st.caption(
            "No sensitivity in the data sheet? Enter its power and optics above, "
            "and then the vendor's “x km at y dB/km”."
        )
        *boxes, button = st.columns(3, vertical_alignment="bottom")
        for box, name in zip(boxes, RATING_KEYS, strict=True):
            value = getattr(link, name)
            box.text_input(LINK[name].title, "" if value is None else f"{value:g}", key=keys[name])
        button.form_submit_button("Use this rating", on_click=use)
    if link.sensitivity_dbm is None:
        st.button("Replace the rating by its sensitivity", on_click=keep_sensitivity)
