"""What surrounds every page: the navigation, and the shared scenario."""

import streamlit as st

from fsocore.core.errors import FsoError
from fsocore.ui.report import escape

PAGES = {
    "Plan": {
        "planner": "Planner",
        "availability": "Availability",
        "compare": "Compare equipment",
        "network": "Network",
        "equipment": "Equipment catalogue",
        "underwater": "Underwater",
    },
    "Forecast": {"nowcast": "Fog nowcast", "air": "Air quality"},
    "Study the models": {"data": "Data", "training": "Training", "leaderboard": "Leaderboard", "explain": "Explain"},
}
_STYLE = """<style>
[data-testid="stMainBlockContainer"] { padding: 3.2rem 3rem 4rem; }
[data-testid="stHeader"], [data-testid="stToolbar"] { height: 2.8rem; min-height: 0; }
[data-testid="stSidebarHeader"] { height: 2rem; margin-bottom: 0; }
[data-testid="stMarkdownContainer"] table { width: 100%; font-size: 0.9rem; margin-bottom: 0.5rem; }
[data-testid="stMarkdownContainer"] table :is(th, td) { padding: 0.15rem 0.6rem; }
[data-testid="stCaptionContainer"] { opacity: 0.8; }
[data-testid="stMetric"] > div { padding: 0.5rem 0.9rem; }
.st-key-link_row > div:nth-child(-n + 2) { min-width: 13rem; }
.st-key-figures > div { flex: 1 1 11rem; }
.st-key-five_figures > div { flex: 1 1 9.5rem; min-width: 0; }
.st-key-five_figures [data-testid="stMetricValue"] { font-size: clamp(1.2rem, 1.6vw, 1.9rem); }
[data-testid="stHorizontalBlock"] > div:has(> [data-testid="stMetric"]) { align-self: stretch; display: grid; }
[data-testid="stMetric"] :is(div, p) { white-space: normal; overflow-wrap: normal; }
[data-testid="stMetricDelta"] { border-radius: 0.7rem; }
@media (max-width: 1200px) {
  html { font-size: 13px !important; }
  [data-testid="stMainBlockContainer"] { padding-inline: 1.5rem; }
  .st-key-link_row > div:nth-child(-n + 2) { min-width: 12rem; }
  .st-key-five_figures > div { flex-basis: 8rem; }
}
[data-stale="true"] { opacity: 1 !important; }
</style>"""


def main() -> None:
    from fsocore.ui import sessions, state  # Not needed to start listening.

    st.set_page_config("FSO Link Planner", layout="wide", initial_sidebar_state=340)
    st.html(_STYLE)
    sessions.watch()
    pages = {
        group: [st.Page(state.page_file(name), title=title, default=name == "planner") for name, title in own.items()]
        for group, own in PAGES.items()
    }
    page = st.navigation(pages, position="top")
    try:
        state.read_url(page.url_path)
        page.run()
    except FsoError as error:
        st.error(escape(str(error)))
