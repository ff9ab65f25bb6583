"""The network's map, and the link that is chosen on it."""

import streamlit as st

from fsocore.availability import data_sheets
from fsocore.availability import sheets as link_sheets
from fsocore.charts.network import network_map, profile_chart
from fsocore.network import sheets
from fsocore.network.link_result import LinkResult
from fsocore.network.profiles import read_profiles, with_profiles
from fsocore.network.result import Network
from fsocore.ui import controls, network_sources, state
from fsocore.ui.airport_panel import offer_nearest
from fsocore.ui.chart_grid import chart_grid
from fsocore.ui.headline import verdict_alert
from fsocore.ui.text import escape, sheet_table


def _choose(name: str) -> None:
    st.session_state.network_link = name


def map_and_link(network: Network) -> None:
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
        verdict_alert(link.verdict, f"**{link.verdict.upper()}.** {escape(' '.join([link.reason, *link.warnings()]))}")
        _figures(link)
    _evidence(link)


def _figures(link: LinkResult) -> None:
    if not (weather := link.weather):
        if link.planned.route:
            offer_nearest(link.planned.route.middle)
        return
    if not link.is_blocked:
        st.markdown(sheet_table(sheets.link_figures(link)))
        st.markdown(sheet_table(sheets.fixes([link]) if link.fixes else link_sheets.service(weather)))
    away = "" if link.record_distance_km is None else f" The station is {link.record_distance_km:,.0f} km away."
    st.caption(escape(data_sheets.record_line(weather) + away))


def _evidence(link: LinkResult) -> None:
    budget, path = st.columns([9, 11], gap="medium")
    if link.weather:
        budget.markdown(sheet_table(link_sheets.link_budget(link.weather)))
        budget.markdown(sheet_table(link_sheets.radio_budget(link.weather)))
    with path:
        if chart := profile_chart(link):
            chart_grid([chart], "profile")
        else:
            st.caption("Line of sight is not checked: give this link a_height_m and b_height_m in the grid.")
        if link.sun:
            st.markdown(sheet_table(sheets.sun_seasons([link])) or "The sun never enters either receiver's view.")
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
