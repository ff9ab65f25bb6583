"""Choosing a stored model for the planner, and asking it why."""

from collections.abc import Iterator
from contextlib import suppress

import streamlit as st

from fsocore.charts.planner import why_chart
from fsocore.errors import FsoError
from fsocore.learn.stored_model import why_not_in_planner
from fsocore.quantities import significant
from fsocore.runs.store import own_runs, recorded_runs
from fsocore.study.results import Study, label
from fsocore.ui import controls, state
from fsocore.ui.chart_grid import chart_grid
from fsocore.ui.study_run import run_label
from fsocore.whatif.planner import Plan
from fsocore.whatif.why import why

TITLE = "Model"
_FOREST = "planner"


def model_select() -> None:
    labels = {_FOREST: "The planner's forest", **dict(_stored_models())}
    chosen = state.scenario().model or _FOREST
    st.selectbox(
        "Predict with",
        list(labels),
        list(labels).index(chosen) if chosen in labels else 0,
        labels.__getitem__,
        help="Any stored attenuation model that works on one moment's weather. A network takes some seconds to load.",
        width=620,
        **controls.bound("model", chosen, _choose),
    )
    st.page_link(state.page_file("training"), label="Train one on your own measurements")


def _choose(name: str) -> None:
    with st.spinner("Loading the model…"):
        state.update(model="" if name == _FOREST else name)
    controls.fold(TITLE)


def why_panel(plan: Plan) -> None:
    reasons, word = why(plan), plan.scenario.model_word
    if not reasons.contributions_db_km:
        st.markdown(
            f"This is the clear day that other weather is compared with: the {word} gives "
            f"{significant(reasons.clear_db_km)} dB/km. Change the weather to see what each input adds."
        )
        return
    chart_grid([why_chart(plan, reasons)], "why")
    st.caption(
        "Each bar is that input's SHAP value against a clear day with 23 km of visibility. "
        "Rain, snow or dust that explains the visibility shares the credit with it."
    )


def _stored_models() -> Iterator[tuple[str, str]]:
    for run in (*own_runs(), *reversed(recorded_runs())):
        with suppress(FsoError):
            study = Study(run)
            mark = " (not for planning)" * (not study.data["for_planning"])
            for name, model in study.models.items():
                if why_not_in_planner(study.data, model) is None:
                    yield f"{run.id}/{name}", f"{label(name)}{mark}. {run_label(run)}"
