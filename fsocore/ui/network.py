"""The Network page: its answer, its map with the chosen link, its tables, and the grid of links."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from fsocore.core import numbers
from fsocore.core.errors import FsoError, NetworkError
from fsocore.core.quantities import MOUNT, PRESET, RADIO_PRESET
from fsocore.link.budget import TERMINAL_KEYS
from fsocore.link.catalogue import NO_RADIO
from fsocore.link.radio import RADIO_KEYS
from fsocore.planning.network.connections import ALL_PAIRS_UP_TO, connect
from fsocore.planning.network.files import project_bytes
from fsocore.planning.network.link_result import LinkResult
from fsocore.planning.network.profiles import read_profiles, with_profiles
from fsocore.planning.network.project import COLUMNS, RULES, Project, Row, tidy, without
from fsocore.planning.network.remedies import Remedy
from fsocore.planning.network.result import NetworkResult, choose_equipment, plan_network
from fsocore.present.availability import capacity, record_line, stated_targets
from fsocore.present.charts.network import network_map, profile_chart
from fsocore.present.equipment import with_hazard
from fsocore.present.network import (
    METHOD,
    NO_PAIRS,
    equipment_list,
    importance,
    left_out,
    link_budgets,
    link_figures,
    link_reason,
    network_report,
    ranking,
    site_to_site,
    sun_seasons,
)
from fsocore.present.report import Bullets, Report
from fsocore.ui import controls, network_sources, state
from fsocore.ui.report import (
    alert,
    chart_grid,
    document_download,
    escape,
    sheet_frame,
    show_blocks,
    show_grid,
    show_lead,
)
from fsocore.ui.site_panel import offer_nearest
from fsocore.ui.state import remembered
from fsocore.weather import sites

_EXPORTS = {".xlsx": "Workbook (xlsx)", ".csv": "Links (CSV)", ".kml": "KML", ".geojson": "GeoJSON"}
_LISTED_AS_TEXT = 5

_USUAL = {*COLUMNS[: COLUMNS.index("radio_ghz") + 1]} - {"fov_deg", "a_altitude_m", "b_altitude_m"}


def judged() -> NetworkResult | None:
    project = network_sources.project()
    with st.spinner("Judging the links…"):
        outcome = remembered("network", (project, sites.kept_origins(), state.catalogue()), partial(_attempt, project))
    if isinstance(outcome, NetworkResult):
        return outcome
    problems = outcome.problems if isinstance(outcome, NetworkError) else ()
    lead = outcome.message if isinstance(outcome, NetworkError) else str(outcome)
    st.error("\n".join([escape(lead), *(f"- {escape(problem)}" for problem in problems[:_LISTED_AS_TEXT])]))
    with st.container(horizontal=True, vertical_alignment="center"):
        if isinstance(outcome, NetworkError) and outcome.can_skip:
            skip = partial(network_sources.change, skips_bad_rows=True)
            st.button("Leave these rows out", type="primary", on_click=skip, help="They stay listed in every result.")
        st.caption("Mend them in the grid below, or add the missing weather in the sidebar.", width="stretch")
        st.download_button(
            "Save as it is", partial(project_bytes, project, {}, project.catalogue), "network.fsonet", on_click="ignore"
        )
    if len(problems) > _LISTED_AS_TEXT:
        st.dataframe(pd.DataFrame({f"All {len(problems):,} problems": problems}), hide_index=True)
    return None


def _attempt(project: Project) -> NetworkResult | FsoError:
    try:
        return plan_network(project)
    except FsoError as error:
        return error.with_traceback(None)


def show(network: NetworkResult, downloads: DeltaGenerator) -> None:
    report = remembered("network_report", network, partial(network_report, network))
    show_lead(report)
    with st.container(horizontal=True):
        about = "Each link gets the cheapest terminals, radio or pair with a price that passes every check."
        choose = partial(state.attempt, lambda: network_sources.revise(choose_equipment(network.project)))
        st.button("Choose the cheapest equipment for every link", on_click=choose, help=about)
        network_sources.undo_button()
    with st.container():
        if network.left_out:
            controls.folded(st.expander, "Rows that are left out", lambda: _grid(sheet_frame(left_out(network))))
    _map_and_link(network)
    _tables(network, report)
    with downloads:
        _download_buttons(report)


def _tables(network: NetworkResult, report: Report) -> None:
    st.subheader("The links, weakest first", anchor=False)
    _grid(remembered("ranking", network, lambda: sheet_frame(ranking(network))))
    controls.folded(
        st.expander, "Equipment and laser safety", lambda: _grid(sheet_frame(equipment_list(network.links)))
    )
    pairs, notes = st.columns(2, gap="medium")
    with pairs:
        _site_to_site(network)
    with notes:
        st.subheader("Before you rely on it", anchor=False)
        show_blocks(Bullets([*report.notes, *METHOD]))


def _site_to_site(network: NetworkResult) -> None:
    st.subheader("From site to site", anchor=False)
    names = sorted({site for pair in network.connections.pairs for site in pair[:2]})
    if not names:
        st.caption(escape(NO_PAIRS))
        return
    st.markdown(escape(importance(network)))
    usual = "Every pair" if len(names) <= ALL_PAIRS_UP_TO else "The site with the most links"
    hub = st.selectbox("From", names, None, placeholder=usual, key="network_hub")
    found = remembered("from_site", (network, hub), lambda: connect(network.links, hub) if hub else network.connections)
    _grid(sheet_frame(site_to_site(found.pairs)))


def _grid(frame: pd.DataFrame) -> None:
    show_grid(frame, 390, {"Cheapest fix": {"width": 215}})


def _download_buttons(report: Report) -> None:
    def button(label: str, ending: str, **more: Any) -> None:
        document_download(report, label, f"network{ending}", **more)

    button("Save project", ".fsonet", help="The links, profiles, settings and weather in one file.")
    with st.popover("Export"):
        for ending, label in _EXPORTS.items():
            button(label, ending, width="stretch")
    button("Report", ".html", type="primary", icon=":material/download:", help="A page to print and sign.")


def _choose(name: str) -> None:
    st.session_state.network_link = name


def _map_and_link(network: NetworkResult) -> None:
    by_name = {link.name: link for link in network.weakest_first}
    link = by_name.get(st.session_state.get("network_link", ""), network.weakest_first[0])
    left, right = st.columns([11, 9], gap="medium")
    with left:
        drawing = st.container()
        with_tiles = st.toggle("Street map", help="Your browser then asks openstreetmap.org for this area's tiles.")
        if chart := network_map(network, link, with_tiles):
            with drawing:
                chart_grid([chart], f"map_{with_tiles}", lambda at: _choose(network.links[at].name))
        else:
            drawing.info("Give the links coordinates to see them on a map.")
    with right:
        names = list(by_name)
        st.selectbox(
            "Link: choose here, or click the map",
            names,
            names.index(link.name),
            **controls.bound("network_link", link.name, _choose),
        )
        _, tone, lead = with_hazard(link.verdict, link.verdict.upper(), "", link.safety)
        alert(tone, lead, link_reason(link))
        _fixes(network, link)
        _figures(link)
    _evidence(link)


def _fixes(network: NetworkResult, link: LinkResult) -> None:
    def apply(fix: Remedy) -> None:
        network_sources.revise(fixed := network.fixed(link, fix))
        _choose(next(row.cells["name"] for row in fixed.rows if row.number == link.planned.row.number))

    with st.container(gap="small"):
        for fix in link.fixes:
            gives = "" if fix.availability_pct is None else f" Gives {numbers.percent(fix.availability_pct)}."
            more = fix.extra_cost or 0
            costs = f" Costs {numbers.price(abs(more))} {'more' if more > 0 else 'less'}." if more else ""
            words, button = st.columns([4, 1], vertical_alignment="center")
            words.markdown(f"**{escape(fix.words)}.** {escape(f'{gives}{costs} {fix.caution}')}")
            button.button("Apply", key=f"apply_{fix.kind}", on_click=state.attempt, args=[partial(apply, fix)])


def _figures(link: LinkResult) -> None:
    if not (weather := link.weather):
        if link.planned.route:
            offer_nearest(link.planned.route.middle)
        return
    if not link.is_blocked:
        show_blocks(link_figures(link))
    away = "" if link.record_distance_km is None else f" The station is {link.record_distance_km:,.0f} km away."
    st.caption(escape(f"{link.equipment.label}. {record_line(weather)}{away}"))


def _evidence(link: LinkResult) -> None:
    budget, path = st.columns([9, 11], gap="medium")
    with budget:
        if link.weather and not link.is_blocked:
            show_blocks(stated_targets(link.weather), capacity(link.weather))
        show_blocks(*link_budgets(link))
    with path:
        if chart := profile_chart(link):
            chart_grid([chart], "profile")
        else:
            st.caption("Line of sight is not checked: give this link a_height_m and b_height_m in the grid.")
        if link.sun:
            seasons = sun_seasons([link])
            show_blocks(seasons if seasons.rows else "The sun never enters either receiver's view.")
        controls.folded(st.popover, "Terrain or obstacle profile", _profile_panel, link.name)


def _profile_panel(name: str) -> None:
    profiles, key = network_sources.project().profiles, f"profile:{name}"

    def add() -> None:
        if file := st.session_state[key]:
            network_sources.change(profiles=with_profiles(profiles, read_profiles(file.getvalue(), file.name, name)))

    st.file_uploader(
        "A table of distance_km from end A, with ground_m above sea level, obstacle_m above the ground, or both",
        key=key,
        on_change=state.attempt,
        args=[add],
        max_upload_size=100,
        width=420,
    )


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
    config |= {column: st.column_config.SelectboxColumn(options=names) for column, names in choices.items()}
    config["name"] = st.column_config.TextColumn(pinned=True)
    config["weather"] = st.column_config.TextColumn(help="An uploaded file, a kept site, or jfk, lga, ewr or iraq.")
    edited = st.data_editor(
        table, key=key, num_rows="dynamic", hide_index=True, disabled=["row"], column_config=config, placeholder=""
    )
    st.caption(
        "An empty cell takes its default. Choose a radio_preset for a backup radio, and both heights for line of sight."
    )
    if (rows := _rows(edited, first_rows)) != project.rows:
        network_sources.change(rows=rows)
        st.session_state.network_start = None
        earlier = {row.number: row.cells for row in project.rows}
        if (freed := tuple(_freed(row, earlier.get(row.number, row.cells)) for row in rows)) != rows:
            network_sources.revise(replace(network_sources.project(), rows=freed))
            st.rerun()


def _freed(row: Row, old: Mapping[str, str]) -> Row:
    """A newly chosen preset clears the cells of the earlier equipment, which would win over it."""
    cells = row.cells
    for key, cleared in ((PRESET.name, TERMINAL_KEYS), (RADIO_PRESET.name, RADIO_KEYS)):
        if key in cells and cells[key] != old.get(key):
            cells = without(cells, cleared)
    return row._replace(cells=cells)


def _choices(project: Project) -> dict[str, list[str]]:
    """With any name that a row has, so that a wrong one stays in view."""
    catalogue = state.catalogue()
    known = {
        PRESET.name: catalogue.terminals,
        RADIO_PRESET.name: [NO_RADIO, *catalogue.radio_sets],
        MOUNT.name: MOUNT.options,
    }
    return {
        column: list(dict.fromkeys([*names, *(row.cells[column] for row in project.rows if column in row.cells)]))
        for column, names in known.items()
    }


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
            rows.append(first._replace(cells=cells, fault="") if first else Row(added := added + 1, cells))
    return tuple(rows)
