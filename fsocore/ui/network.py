"""The Network page: its answer, its map with the chosen link, its tables, and the grid of links."""

from functools import partial
from typing import Any

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from fsocore.core.errors import FsoError, NetworkError
from fsocore.link.equipment import PRESET
from fsocore.planning.network.connections import ALL_PAIRS_UP_TO, connect
from fsocore.planning.network.files import project_bytes
from fsocore.planning.network.link_result import LinkResult
from fsocore.planning.network.links import RULES
from fsocore.planning.network.profiles import read_profiles, with_profiles
from fsocore.planning.network.project import COLUMNS, Project, Row, tidy
from fsocore.planning.network.result import NetworkResult, plan_network
from fsocore.present.availability import record_line, service
from fsocore.present.charts.network import network_map, profile_chart
from fsocore.present.network import (
    METHOD,
    NO_PAIRS,
    fixes,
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
from fsocore.present.report import Bullets, Report, Sheet
from fsocore.ui import controls, network_sources, state
from fsocore.ui.report import (
    alert,
    chart_grid,
    document_download,
    escape,
    show_blocks,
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
        outcome = remembered("network", (project, sites.kept_origins()), partial(_attempt, project))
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
        st.download_button("Save as it is", partial(project_bytes, project, {}), "network.fsonet", on_click="ignore")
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
    with st.container():
        if network.left_out:
            controls.folded(st.expander, "Rows that are left out", lambda: _grid(_frame(left_out(network))))
    _map_and_link(network)
    _tables(network, report)
    with downloads:
        _download_buttons(report)


def _tables(network: NetworkResult, report: Report) -> None:
    st.subheader("The links, weakest first", anchor=False)
    _grid(remembered("ranking", network, lambda: _frame(ranking(network))))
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
    _grid(_frame(site_to_site(found.pairs)))


def _frame(sheet: Sheet) -> pd.DataFrame:
    header, *rows = sheet.text()
    return pd.DataFrame(rows, columns=header)


def _grid(frame: pd.DataFrame) -> None:
    st.dataframe(
        frame, hide_index=True, height=min(38 + 35 * len(frame), 390), column_config={"Cheapest fix": {"width": 215}}
    )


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
        alert(link.verdict, link.verdict.upper(), link_reason(link))
        _figures(link)
    _evidence(link)


def _figures(link: LinkResult) -> None:
    if not (weather := link.weather):
        if link.planned.route:
            offer_nearest(link.planned.route.middle)
        return
    if not link.is_blocked:
        show_blocks(link_figures(link))
        show_blocks(fixes([link]) if link.fixes else service(weather))
    away = "" if link.record_distance_km is None else f" The station is {link.record_distance_km:,.0f} km away."
    st.caption(escape(record_line(weather) + away))


def _evidence(link: LinkResult) -> None:
    budget, path = st.columns([9, 11], gap="medium")
    with budget:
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
            rows.append(first._replace(cells=cells, fault="") if first else Row(added := added + 1, cells))
    return tuple(rows)
