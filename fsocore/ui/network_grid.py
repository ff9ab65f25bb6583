"""The network's links in a grid that can be edited."""

from typing import Any

import pandas as pd
import streamlit as st

from fsocore.link.presets import PRESET
from fsocore.network.link_table import tidy
from fsocore.network.links import RULES
from fsocore.network.project import COLUMNS, Project, Row
from fsocore.ui import network_sources

_USUAL = {*COLUMNS[: COLUMNS.index("radio_ghz") + 1]} - {"fov_deg"}


def link_grid() -> None:
    project = network_sources.project()
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader("Edit the links", anchor=False, width="content")
        shows_all = st.toggle("All columns")
    key = f"link_grid-{st.session_state.networks_opened}-{shows_all}"
    # The grid holds edits to the table that it was first given. Only a new grid starts from the edited rows.
    if key not in st.session_state:
        used = {column for row in project.rows for column in row.cells}
        columns = [column for column in COLUMNS if shows_all or column in _USUAL or column in used]
        table = pd.DataFrame([row.cells for row in project.rows], columns=columns, dtype="str")
        table.insert(0, "row", [row.number for row in project.rows])
        st.session_state.grid_start = table, {row.number: row for row in project.rows}, _choices(project)
    table, first_rows, choices = st.session_state.grid_start
    config: dict[str, Any] = {column: st.column_config.TextColumn(help=rule.help) for column, rule in RULES.items()}
    config |= {
        "preset": st.column_config.SelectboxColumn(options=choices),
        "name": st.column_config.TextColumn(pinned=True),
    }
    config["weather"] = st.column_config.TextColumn(help="An uploaded file, a kept site, or jfk, lga, ewr or iraq.")
    edited = st.data_editor(
        table, key=key, num_rows="dynamic", hide_index=True, disabled=["row"], column_config=config, placeholder=""
    )
    st.caption(
        "An empty cell takes its default. Give radio_ghz for a backup radio, and both heights for line of sight."
    )
    if (rows := _rows(edited, first_rows)) != project.rows:
        network_sources.change(rows=rows)
        st.session_state.network_start = None


def _choices(project: Project) -> list[str]:
    return list(
        dict.fromkeys([*PRESET.options, *(row.cells["preset"] for row in project.rows if "preset" in row.cells)])
    )


def _rows(edited: pd.DataFrame, first_rows: dict[int, Row]) -> tuple[Row, ...]:
    rows, added = [], max(first_rows, default=0)
    columns = list(edited.columns[1:])
    for number, *texts in edited.astype(object).fillna("").to_numpy().tolist():
        cells = {
            column: own for column, text in zip(columns, texts, strict=True) if text and (own := tidy(column, text))
        }
        first = first_rows.get(number)
        if first and first.cells == cells:
            rows.append(first)
        elif cells:
            rows.append(Row(first.number if first else (added := added + 1), cells))
    return tuple(rows)
