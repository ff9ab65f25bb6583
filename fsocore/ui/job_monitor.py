"""The progress of background jobs that report a share and a few words."""

from collections.abc import Callable

import streamlit as st

from fsocore.runs import jobs
from fsocore.runs.store import Run
from fsocore.ui.text import escape


def job_monitor(runs: list[Run], on_end: Callable[[Run], None], outcome: str | None) -> None:
    """Those of the runs that are active, and what there is to say of the last that ended."""
    with st.container():
        if active := [run for run in runs if run.is_active]:
            _watch(active, on_end)
        if outcome:
            st.warning(escape(outcome))


@st.fragment(run_every=0.5)
def _watch(runs: list[Run], on_end: Callable[[Run], None]) -> None:
    for run in runs:
        if not run.is_active:
            on_end(run)
            st.rerun()
        latest = [{"share": 0.0, "words": "Starting" if run.status == "running" else "Waiting"}, *jobs.events(run)][-1]
        st.progress(latest["share"], escape(str(latest["words"])))
        st.button("Cancel", key=f"cancel_{run.id}", on_click=run.cancel)
