"""The Network page's answer, tables and downloads."""

from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from fsocore.errors import FsoError, NetworkError
from fsocore.network import sheets
from fsocore.network.connections import ALL_PAIRS_UP_TO, connect
from fsocore.network.project import Project
from fsocore.network.project_file import project_bytes
from fsocore.network.result import Network, plan_network
from fsocore.reports.network import DOCUMENTS
from fsocore.tables.sheet import Sheet
from fsocore.ui import network_sources
from fsocore.ui.headline import figure_row, verdict_alert
from fsocore.ui.memo import remembered
from fsocore.ui.text import escape
from fsocore.weather import sites

_EXPORTS = {".xlsx": "Workbook (xlsx)", ".csv": "Links (CSV)", ".kml": "KML", ".geojson": "GeoJSON"}
_LISTED_AS_TEXT = 12


def judged() -> Network | None:
    project = network_sources.project()
    with st.spinner("Judging the links…"):
        outcome = remembered("network", (project, sites.kept_origins()), partial(_attempt, project))
    if isinstance(outcome, Network):
        return outcome
    problems = outcome.problems if isinstance(outcome, NetworkError) else ()
    lead = outcome.message if isinstance(outcome, NetworkError) else str(outcome)
    st.error("\n".join([escape(lead), *(f"- {escape(problem)}" for problem in problems[:_LISTED_AS_TEXT])]))
    if len(problems) > _LISTED_AS_TEXT:
        st.dataframe(pd.DataFrame({f"All {len(problems):,} problems": problems}), hide_index=True)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption("Mend them in the grid below, or add the missing weather in the sidebar.", width="stretch")
        st.download_button("Save as it is", partial(project_bytes, project, {}), "network.fsonet", on_click="ignore")
    return None


def _attempt(project: Project) -> Network | FsoError:
    try:
        return plan_network(project)
    except FsoError as error:
        return error.with_traceback(None)


def answer(network: Network) -> None:
    verdict_alert(network.tone, "**Demonstration only.** " * network.is_demonstration + escape(network.summary))
    figure_row([(label, value, escape(beside)) for label, value, beside in sheets.headline(network)], "figures")


def tables(network: Network) -> None:
    st.subheader("The links, weakest first", anchor=False)
    _grid(remembered("ranking", network, lambda: _frame(sheets.ranking(network))))
    pairs, notes = st.columns(2, gap="medium")
    with pairs:
        _site_to_site(network)
    notes.subheader("Before you rely on it", anchor=False)
    notes.caption("\n".join(f"- {escape(text)}" for text in [*network.caveats, *sheets.METHOD]))


def _site_to_site(network: Network) -> None:
    st.subheader("From site to site", anchor=False)
    names = sorted({site for pair in network.connections.pairs for site in pair[:2]})
    if not names:
        st.caption("Give the links weather, and coordinates or a_site and b_site, to see which sites stay joined.")
        return
    st.markdown(escape(sheets.importance(network)))
    usual = "Every pair" if len(names) <= ALL_PAIRS_UP_TO else "The site with the most links"
    hub = st.selectbox("From", names, None, placeholder=usual, key="network_hub")
    found = remembered("from_site", (network, hub), lambda: connect(network.links, hub) if hub else network.connections)
    _grid(_frame(sheets.site_to_site(found.pairs)))


def _frame(sheet: Sheet) -> pd.DataFrame:
    header, *rows = sheet.text()
    return pd.DataFrame(rows, columns=header)


def _grid(frame: pd.DataFrame) -> None:
    st.dataframe(
        frame, hide_index=True, height=min(38 + 35 * len(frame), 390), column_config={"Cheapest fix": {"width": 215}}
    )


def download_buttons(network: Network) -> None:
    def button(label: str, ending: str, **more: Any) -> None:
        st.download_button(
            label, partial(DOCUMENTS[ending], network), f"network{ending}", key=ending, on_click="ignore", **more
        )

    button("Save project", ".fsonet", help="The links, profiles, settings and weather in one file.")
    with st.popover("Export"):
        for ending, label in _EXPORTS.items():
            button(label, ending, width="stretch")
    button("Report", ".html", type="primary", icon=":material/download:", help="A page to print and sign.")
