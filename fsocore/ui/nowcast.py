"""The Nowcast page: choosing or starting an evaluation, and its answer, replay and scores."""

from contextlib import suppress
from dataclasses import replace
from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from fsocore.core import numbers
from fsocore.core.errors import FsoError
from fsocore.core.notes import texts
from fsocore.core.quantities import ALERT, SUBSET
from fsocore.jobs.run import Run, stored_runs
from fsocore.link.state import link_barriers
from fsocore.operations.nowcast.evaluation import NOWCAST_EVALUATION, NowcastRequest, NowcastSettings, is_run_of
from fsocore.operations.nowcast.results import MODELS, USUAL_ALERT_PCT, Evaluation, events, replay
from fsocore.operations.nowcast.scoring import Outlook
from fsocore.present.charts.nowcast import alert_charts, replay_charts, variable_charts
from fsocore.present.nowcast import chance, evaluation_report
from fsocore.present.report import Report
from fsocore.ui import controls, jobs, site_panel, state
from fsocore.ui.report import (
    alert,
    chart_grid,
    escape,
    show_lead,
    show_section,
    show_small_print,
    table_download,
)
from fsocore.ui.state import remembered
from fsocore.weather.sites import default_site

_STATES = {True: "down", False: "up"}

_TITLE = "Evaluate another record"
_LIVE = ("queued", "running", "finished")
_SUBSETS = {
    None: "None: all times under 10 km",
    "10km": "Dry, and stays under 10 km",
    "1km": "Dry, and stays under 1 km",
}


def alert_slider() -> float:
    return float(
        st.slider(
            ALERT.label, 5, 95, USUAL_ALERT_PCT, 5, "%d%%", key="alert_pct", help=ALERT.help, persist_state="session"
        )
    )


def show(evaluation: Evaluation, alert_pct: float) -> None:
    judge, outlook = state.scenario().judge, None
    if "default" in evaluation.models:
        outlook = remembered("outlook", (evaluation, judge), lambda: evaluation.outlook(judge))
    report = evaluation_report(evaluation, judge, alert_pct, outlook)
    barriers = texts(link_barriers(judge.link))
    for barrier in barriers:
        alert("marginal", "This link cannot be approved", barrier)
    show_lead(report)
    show_small_print(replace(report, notes=[note for note in report.notes if note not in barriers]))
    if outlook:
        _replay_panel(evaluation, outlook, alert_pct)
        with st.container():
            if outlook.can_be_judged:
                chart_grid(alert_charts(outlook, alert_pct), "alerts")
    _score_panel(evaluation, report)


@st.fragment
def _replay_panel(evaluation: Evaluation, outlook: Outlook, alert_pct: float) -> None:
    found = events(evaluation, outlook)
    choice, slider = st.columns([1, 3], gap="medium")
    event = replay(evaluation, outlook, choice.selectbox("Replay an event", list(found), format_func=found.__getitem__))
    labels = event.forecasts["issued"].dt.strftime("%d %b, %H:%M").tolist()
    # A slider needs two stops, and an hour that the clocks repeat is the same label twice.
    stops = list(dict.fromkeys([*labels, *([" "] if len(set(labels)) < 2 else [])]))
    chosen = slider.select_slider("Now", stops, labels[event.start_row])
    row = labels.index(chosen) if chosen in labels else 0
    now = event.forecasts.iloc[row]
    signal = ":red-badge[Alert]" if 100 * now["chance"] >= alert_pct else ":gray-badge[No alert]"
    expected, low, high, seen, due = (
        numbers.visibility(now[key]) for key in ("default", "low_km", "high_km", "persistence", "due_km")
    )
    said = chance(now["chance"])
    st.markdown(
        f"{signal} At {now['issued']:%H:%M} the visibility is {seen} and the link is "
        f"**{_STATES[now['is_down_now']]}**. "
        f"For {now['due']:%H:%M} the forecast is {expected} ({low} to {high}), with a **{said}** chance of "
        f"being down. It turned out {due}, and **{_STATES[now['is_down_then']]}**."
    )
    chart_grid(replay_charts(event, row, alert_pct, evaluation.series.origin.time_words), "replay")


def _score_panel(evaluation: Evaluation, report: Report) -> None:
    scores, by_density = report.sections
    show_section(scores)
    show_section(by_density._replace(is_detail=True))
    if correlation := evaluation.manifest.get("correlation"):
        chart_grid(variable_charts(correlation, evaluation.manifest["t_sne"]), "variables")
        selected = ", ".join(correlation["selected"]).lower()
        st.caption(f"The paper's models use the variables with |r| over 0.3 and p under 0.001: {selected}.")
    with st.container(horizontal=True):
        table_download("Download the scores", "nowcast_scores.csv", lambda: list(evaluation.models.values()))
        table_download("Download the test forecasts", "nowcast_forecasts.csv", lambda: evaluation.predictions)


def choose_evaluation(body: DeltaGenerator) -> Evaluation:
    """That of the session's weather record, if it has one. If not, `body` offers to make it."""
    record = None
    with suppress(FsoError):
        record = site_panel.chosen_record() if "site" in st.session_state or default_site() else None

    def is_of_record(run: Run) -> bool:
        return bool(record and is_run_of(record, run))

    # A run that was chosen for one record must not stay on show under another.
    if record and st.session_state.setdefault("nowcast_record", record.sha256) != record.sha256:
        st.session_state.nowcast_record = record.sha256
        jobs.choose(NOWCAST_EVALUATION.shelf, None)
    run = jobs.choose_evaluation(NOWCAST_EVALUATION, is_of_record)
    if record and not any(own.status in _LIVE for own in stored_runs(NOWCAST_EVALUATION.shelf) if is_of_record(own)):
        with body, st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(escape(f"Your weather record, {record.origin.name}, has no nowcast yet, so another is shown."))
            request = partial(NowcastRequest, record, NowcastSettings(60, ("default",)))
            jobs.start_button(NOWCAST_EVALUATION, request, "Evaluate it", _TITLE)
    return remembered("evaluation", run, partial(Evaluation, run))


def new_run_panel(body: DeltaGenerator) -> None:
    controls.folded(st.expander, _TITLE, _form, body)


def _form(body: DeltaGenerator) -> None:
    record = site_panel.site_panel(body)
    lead_min = st.segmented_control("Lead", [30, 60], default=60, required=True, format_func="{} min".format)
    with_paper = st.checkbox("Also fit the paper's three models", True, help="They take a minute or two more.")
    subset = st.selectbox(SUBSET.label, list(_SUBSETS), format_func=_SUBSETS.__getitem__, help=SUBSET.help)
    settings = NowcastSettings(int(lead_min or 60), tuple(MODELS) if with_paper else ("default",), subset)
    if record:
        jobs.start_button(NOWCAST_EVALUATION, partial(NowcastRequest, record, settings), "Evaluate", _TITLE)
