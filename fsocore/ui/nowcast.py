"""The Nowcast page's answer, replay and scores."""

import streamlit as st

from fsocore.charts.nowcast import alert_charts, replay_charts, variable_charts
from fsocore.core import numbers
from fsocore.link.validity import link_notes
from fsocore.nowcast import sheets
from fsocore.nowcast.alerts import Outlook
from fsocore.nowcast.replay import events, replay
from fsocore.nowcast.results import USUAL_ALERT_PCT, Evaluation
from fsocore.quantities import ALERT
from fsocore.ui import controls, state
from fsocore.ui.chart_grid import chart_grid
from fsocore.ui.downloads import table_download
from fsocore.ui.headline import SKILL_HELP, figure_row
from fsocore.ui.memo import remembered
from fsocore.ui.text import escape, sheet_table

_HELPS = {
    "Skill": SKILL_HELP,
    "Onsets warned of": "An onset is the moment that the link goes down, and the hardest thing to foresee.",
}
_STATES = {True: "down", False: "up"}


def alert_slider() -> float:
    return float(
        st.slider(
            ALERT.label, 5, 95, USUAL_ALERT_PCT, 5, "%d%%", key="alert_pct", help=ALERT.help, persist_state="session"
        )
    )


def answer(evaluation: Evaluation, alert_pct: float) -> Outlook | None:
    ours, judge, outlook = evaluation.models.get("default"), state.scenario().judge, None
    lead = "**Synthetic weather.** " * (evaluation.manifest["kind"] == "synthetic") + escape(
        sheets.headline(evaluation)
    )
    if ours:
        outlook = remembered("outlook", (evaluation, judge), lambda: evaluation.outlook(judge))
        lead += " " + escape(sheets.alert_line(outlook, alert_pct))
    notes = link_notes(judge.link)
    for note in (note for note in notes if note.severity):
        st.warning(f"**This link cannot be approved.** {escape(str(note))}")
    st.info(lead)
    figure_row(sheets.figures(evaluation, outlook, alert_pct) if outlook else (), "five_figures", _HELPS)
    st.caption(
        escape(
            " ".join(
                [sheets.data_line(evaluation), *evaluation.caveats, *(str(note) for note in notes if not note.severity)]
            )
        )
    )
    return outlook


@st.fragment
def replay_panel(evaluation: Evaluation, outlook: Outlook, alert_pct: float) -> None:
    found = events(evaluation, outlook)
    choice, slider = st.columns([1, 3], gap="medium")
    event = replay(evaluation, outlook, choice.selectbox("Replay an event", list(found), format_func=found.__getitem__))
    labels = event.forecasts["issued"].dt.strftime("%d %b, %H:%M").tolist()
    # A slider needs two stops, and an hour that the clocks repeat is the same label twice.
    stops = list(dict.fromkeys([*labels, *[" "] * (len(set(labels)) < 2)]))
    chosen = slider.select_slider("Now", stops, labels[event.start_row])
    row = labels.index(chosen) if chosen in labels else 0
    now = event.forecasts.iloc[row]
    alert = ":red-badge[Alert]" if 100 * now["chance"] >= alert_pct else ":gray-badge[No alert]"
    expected, low, high, seen, due = (
        numbers.visibility(now[key]) for key in ("default", "low_km", "high_km", "persistence", "due_km")
    )
    chance = sheets.chance(now["chance"])
    st.markdown(
        f"{alert} At {now['issued']:%H:%M} the visibility is {seen} and the link is **{_STATES[now['is_down_now']]}**. "
        f"For {now['due']:%H:%M} the forecast is {expected} ({low} to {high}), with a **{chance}** chance of "
        f"being down. It turned out {due}, and **{_STATES[now['is_down_then']]}**."
    )
    chart_grid(replay_charts(event, row, alert_pct, evaluation.series.origin.time_words), "replay")


def alert_panel(outlook: Outlook, alert_pct: float) -> None:
    with st.container():
        if outlook.can_be_judged:
            chart_grid(alert_charts(outlook, alert_pct), "alerts")


def score_panel(evaluation: Evaluation) -> None:
    st.subheader("Against the paper's models", anchor=False)
    scores, by_density = sheets.scores(evaluation), sheets.by_density(evaluation)
    st.markdown(sheet_table(scores))
    st.caption(escape(sheets.METHOD))
    controls.folded(st.expander, "Errors in km either side of 400 m", st.markdown, sheet_table(by_density))
    if correlation := evaluation.manifest.get("correlation"):
        chart_grid(variable_charts(correlation, evaluation.manifest["t_sne"]), "variables")
        selected = ", ".join(correlation["selected"]).lower()
        st.caption(f"The paper's models use the variables with |r| over 0.3 and p under 0.001: {selected}.")
    with st.container(horizontal=True):
        table_download("Download the scores", "nowcast_scores.csv", lambda: list(evaluation.models.values()))
        table_download("Download the test forecasts", "nowcast_forecasts.csv", lambda: evaluation.predictions)
