"""Choosing a stored model for the planner, and asking it why."""

from collections.abc import Iterator
from contextlib import suppress

import streamlit as st

from fsocore.core.errors import FsoError
from fsocore.core.quantities import significant
from fsocore.jobs.run import stored_runs
from fsocore.ml.stored_model import why_not_in_planner
from fsocore.ml.study.results import Study, label
from fsocore.planning.whatif.planner import Plan
from fsocore.planning.whatif.sweeps import why
from fsocore.present.charts.planner import why_chart
from fsocore.ui import controls, state
from fsocore.ui.report import (
    chart_grid,
)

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
    for run in sorted(stored_runs(), key=lambda run: run.id == "paper"):
        with suppress(FsoError):
            study = Study(run)
            mark = " (not for planning)" if not study.data["for_planning"] else ""
            for name, model in study.models.items():
                if why_not_in_planner(study.data, model) is None:
                    yield f"{run.id}/{name}", f"{label(name)}{mark}. {run.label}"
