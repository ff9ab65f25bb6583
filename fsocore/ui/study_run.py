"""Which stored run the study's pages show. It is kept in the address, so that it survives a reload."""

import streamlit as st

from fsocore.errors import FsoError
from fsocore.runs.store import Run, own_runs, recorded_runs
from fsocore.study.results import NOT_FOR_PLANNING, Study
from fsocore.ui import controls, run_choice
from fsocore.ui.text import escape

_DEFAULT = "paper"


def run_label(run: Run) -> str:
    return "Recorded: " * run.is_recorded + run_choice.run_label(run)


def show_run(run_id: str) -> None:
    st.session_state.study_run = run_id
    st.query_params["run"] = run_id


def choose_run(others: dict[str, str] | None = None) -> Study | str:
    """A selector, and the run that it shows. `others` adds choices that are not runs, by key and label."""
    runs = {run.id: run for run in (*(run for run in own_runs() if run.has_results), *recorded_runs())}
    labels = {run_id: run_label(run) for run_id, run in runs.items()} | (others or {})
    asked = st.query_params.get("run")
    wanted = asked or st.session_state.get("study_run", _DEFAULT)
    chosen = wanted if wanted in labels else _DEFAULT
    if chosen not in labels:
        raise FsoError("The recorded runs are missing. Reinstall, or run `make study`.")
    st.selectbox(
        "Run",
        list(labels),
        list(labels).index(chosen),
        labels.__getitem__,
        width=380,
        label_visibility="collapsed",
        **controls.bound("run", chosen, show_run),
    )
    if asked and asked != chosen:
        st.toast(f"There is no finished run {escape(asked[:40])}, so the recorded one is shown.")
    if asked or chosen != _DEFAULT:
        show_run(chosen)
    return Study(runs[chosen]) if chosen in runs else chosen


def planning_mark(caveats: list[str]) -> list[str]:
    """Show the mark if it applies, and return the other caveats."""
    if NOT_FOR_PLANNING in caveats:
        lead, _, reason = NOT_FOR_PLANNING.partition(": ")
        st.markdown(f":orange-badge[{lead}] :small[{reason[0].upper()}{reason[1:]}]")
    return [caveat for caveat in caveats if caveat != NOT_FOR_PLANNING]
