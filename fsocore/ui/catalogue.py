"""The Equipment page: the catalogue's tables, a form for one entry, and its file."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from fsocore.core.errors import CatalogueError, FsoError, quote
from fsocore.core.quantities import Quantity, Switch
from fsocore.link.budget import DEFAULTS
from fsocore.link.catalogue import KINDS, Catalogue, catalogue_from, change_kept, kept, parse_catalogue, shipped
from fsocore.link.entries import OPTICS_KEYS, TRACKER_KEYS, FieldRule, Fields, Product, Rows, Text
from fsocore.present.equipment import catalogue_report
from fsocore.present.report import Sheet
from fsocore.ui import controls, state
from fsocore.ui.report import escape, sheet_frame, show_grid

_ACROSS = 4
_NEVER_FILLED_IN = ("wavelength_nm", *OPTICS_KEYS, *TRACKER_KEYS)


def file_buttons() -> None:
    def load() -> None:
        if upload := st.session_state.catalogue_upload:
            state.attempt(partial(add, upload.getvalue(), upload.name), "Nothing was added.")

    def add(data: bytes, name: str) -> None:
        _keep(added := parse_catalogue(data, name))
        st.session_state.added_equipment = f"Added {added.size} from {quote(name)}."

    with st.popover("Add from a file"):
        about = "Its entries take the place of any with the same name."
        st.file_uploader(
            "A catalogue in TOML", key="catalogue_upload", on_change=load, max_upload_size=1, help=about, width=380
        )
    st.download_button("Download as TOML", state.catalogue().toml, "equipment.toml", on_click="ignore")


def show() -> None:
    catalogue = state.catalogue()
    report = catalogue_report(catalogue)
    try:
        kept()
    except FsoError as error:
        st.error(escape(f"Your own entries cannot be read, so mend or delete their file. {error}"))
    with st.container():
        if said := st.session_state.pop("added_equipment", ""):
            st.success(escape(said))
    st.markdown(
        f"{report.headline} Entries that you save are kept on this machine, for every page and command, and for "
        "everyone who uses this dashboard. A saved network project takes along those that it uses."
    )
    for tab, kind, section in zip(st.tabs([kind.title() for kind in KINDS]), KINDS, report.sections, strict=False):
        with tab:
            [sheet] = section.blocks()
            assert isinstance(sheet, Sheet)
            show_grid(sheet_frame(sheet), 355)
            st.caption(escape(" ".join(report.notes)))
            _editor(catalogue, kind)


def _editor(catalogue: Catalogue, kind: str) -> None:
    entries, noun = catalogue.entries(kind), KINDS[kind].noun
    chosen = st.session_state.get(f"edited:{kind}", "")
    name: str = chosen if chosen in entries else next(iter(entries))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.selectbox(
            f"Edit a {noun}, or start a new one from it",
            list(entries),
            list(entries).index(name),
            lambda own: entries[own].label,
            width=520,
            **controls.bound(f"edited_{kind}", name, partial(st.session_state.__setitem__, f"edited:{kind}")),
        )
        if (built_in := shipped().entries(kind).get(name)) != entries[name]:
            with st.popover("Undo my changes" if built_in else "Delete", key=f"delete:{kind}:{name}"):
                forget = partial(_change, lambda own: own.where(lambda of, entry: (of, entry.name) != (kind, name)))
                st.button("Yes, for good", key=f"forget:{kind}", on_click=state.attempt, args=[forget])
    _form(kind, entries[name])


def _form(kind: str, entry: Product) -> None:
    # The keys follow the entry, so that another one replaces what was typed.
    key = f"{kind}:{entry.name}:{hash(repr(entry.fields))}"
    rules = KINDS[kind].fields
    with st.form(f"entry:{kind}"):
        boxes = st.columns([1, 1, 2])
        about = "A new name adds an entry. Tables of links and the command line use it."
        name = boxes[0].text_input("Name", entry.name, 60, key=f"{key}:name", help=about)
        plain = [rule for rule in rules if not isinstance(rule, Rows)]
        boxes = [*boxes[1:], *controls.boxes(len(plain) - 2, _ACROSS)]
        typed: dict[str, Any] = {}
        for rule, box in zip(plain, boxes, strict=False):
            with box:
                typed[rule.name] = _box(rule, entry.fields, f"{key}:{rule.name}", kind)
        tables = [rule for rule in rules if isinstance(rule, Rows)]
        for table, box in zip(tables, st.columns(2), strict=False):
            with box:
                typed[table.name] = _rows(table, entry.fields[table.name], f"{key}:{table.name}")
        is_saved = st.form_submit_button(f"Save this {KINDS[kind].noun}", type="primary")
        if is_saved:
            try:
                _save(kind, name, entry, {field: value for field, value in typed.items() if value})
            except FsoError as error:
                st.error(escape(f"Not saved. {error}"))
            else:
                st.rerun()
    if said := st.session_state.pop(f"saved:{kind}", ""):
        st.success(escape(said))


def _box(rule: FieldRule, fields: Fields, key: str, kind: str) -> object:
    assert not isinstance(rule, Rows)
    if isinstance(rule, Switch):
        return st.toggle(rule.label, bool(fields.get(rule.name)), key=key, help=rule.help)
    usual = DEFAULTS.get(rule.name) if kind == "terminals" and rule.name not in _NEVER_FILLED_IN else None
    return st.text_input(
        _title(rule),
        _text(fields.get(rule.name)),
        key=key,
        help=f"{rule.help} In a file, it is {rule.name}.",
        placeholder=_text(usual),
        autocomplete="off",
    ).strip()


def _rows(table: Rows, rows: list[Fields], key: str) -> list[dict[str, str]]:
    st.caption(table.label)
    frame = pd.DataFrame([{own.name: _text(row.get(own.name)) for own in table.columns} for row in rows], dtype="str")
    config = {own.name: st.column_config.TextColumn(_title(own), help=own.help) for own in table.columns}
    edited = st.data_editor(frame, key=key, num_rows="dynamic", hide_index=True, column_config=config, placeholder="")
    typed = (
        {str(name): text for name, text in row.items() if text.strip()} for row in edited.fillna("").to_dict("records")
    )
    return [row for row in typed if row]


def _title(rule: FieldRule | Text) -> str:
    return rule.title if isinstance(rule, Quantity) else rule.label


def _text(value: object) -> str:
    return "" if value is None else f"{value:.10g}" if isinstance(value, float) else str(value)


def _save(kind: str, name: str, before: Product, fields: dict[str, Any]) -> None:
    name = name.strip().lower()
    if name != before.name and name in state.catalogue().entries(kind):
        raise CatalogueError(
            f"There is already a {KINDS[kind].noun} named {quote(name)}. Edit that, or choose another name."
        )
    if name != before.name and fields.get("label") == before.label:
        del fields["label"]
    if fields.get("price") != _text(before.price):
        fields.pop("price_is_example", None)
    _keep(catalogue_from({kind: {name: fields}}))
    st.session_state[f"edited:{kind}"], st.session_state[f"saved:{kind}"] = name, f"Saved {name}."


def _keep(added: Catalogue) -> None:
    change_kept(lambda own: own | added)
    _change_project(lambda own: own | added.where(lambda kind, entry: entry.name in own.entries(kind)))


def _change(change: Callable[[Catalogue], Catalogue]) -> None:
    change_kept(change)
    _change_project(change)


def _change_project(change: Callable[[Catalogue], Catalogue]) -> None:
    """An open project's own entries win over the kept ones, so they must follow."""
    if project := st.session_state.get("project"):
        st.session_state.project = replace(project, catalogue=change(project.catalogue))
