"""The SHAP page."""

import numpy as np
import streamlit as st

from fsocore.core.errors import RunError
from fsocore.ml.study.explanation import (
    EXPLANATION,
    PLANNER,
    TREE_MODELS,
    ExplainRequest,
    Explanation,
    stored_explanation,
)
from fsocore.ml.study.results import label, open_run
from fsocore.present.charts import explanation as charts
from fsocore.present.labels import column_label
from fsocore.present.study import explanation_report, importance
from fsocore.ui import jobs
from fsocore.ui.jobs import choose_study
from fsocore.ui.report import chart_grid, show_lead, show_small_print, table_download


def choose_model() -> tuple[str, str]:
    """The model and its run."""
    if (run_id := choose_study({PLANNER: "The planner's own forest"})) == PLANNER:
        return PLANNER, ""
    study = open_run(run_id)
    names = [name for name in TREE_MODELS if name in study.models]
    if not names:
        return "", study.run.id
    wanted = st.session_state.get("explained_model")
    index = names.index(wanted) if wanted in names else 0
    name = st.selectbox("Model", names, index, label, label_visibility="collapsed", width=200)
    return name, study.run.id


def explanation_of(model: str, run_id: str) -> Explanation | None:
    """None while its values are being computed. The library would stall every session, so that is a job."""
    if not model:
        raise RunError("This run has no tree model to explain. Train a forest, XGBoost, LightGBM or ours.")
    if found := stored_explanation(model, run_id):
        for run in EXPLANATION.runs():
            if run.has_results:
                run.unmark("unseen")
        return found
    if model == PLANNER:
        raise RunError("The SHAP values of the planner's forest are missing. Install fsocore again.")
    request = ExplainRequest(model, run_id)
    if not (last := EXPLANATION.latest(request)):
        jobs.start(EXPLANATION, request)
    jobs.monitor(EXPLANATION, jobs.Watch())
    if last and not last.is_active:
        jobs.start_button(EXPLANATION, lambda: request, "Compute the SHAP values")
    return None


def answer(explanation: Explanation) -> None:
    report = explanation_report(explanation)
    show_lead(report)
    show_small_print(report)
    chart_grid([charts.beeswarm_chart(explanation), charts.bar_chart(explanation)], "shap_overall")


@st.fragment
def one_feature(explanation: Explanation) -> None:
    name = st.selectbox("Look at one input", list(explanation.importance), format_func=column_label, width=300)
    chart_grid([charts.dependence_chart(explanation, name), charts.impurity_chart(explanation)], "shap_feature")


@st.fragment
def one_row(explanation: Explanation) -> None:
    predicted = np.array(explanation.predicted)
    row = st.number_input(
        "Look at one row",
        1,
        len(predicted),
        int(predicted.argmax()) + 1,
        help="It opens on the highest prediction. Point at a dot above to see its row.",
        width=300,
    )
    chart_grid([charts.row_chart(explanation, row - 1)], "shap_row")
    with st.container(horizontal=True):
        table_download("Download every row's values", "shap_values.csv", explanation.records)
        table_download(
            "Download the importances",
            "importance.csv",
            lambda: importance(explanation).records(),
        )
