"""The SHAP page."""

import subprocess

import numpy as np
import streamlit as st

from fsocore.charts import explanation as charts
from fsocore.errors import RunError
from fsocore.runs.jobs import FSOCORE
from fsocore.study.explanation import PLANNER, TREE_MODELS, Explanation, stored_explanation
from fsocore.study.labels import column_label
from fsocore.study.results import Study, label
from fsocore.ui.chart_grid import chart_grid
from fsocore.ui.downloads import table_download
from fsocore.ui.study_run import choose_run, planning_mark
from fsocore.ui.text import escape

_HEADLINE_FEATURES = 4


def choose_model() -> tuple[str, str]:
    """The model and its run."""
    study = choose_run({PLANNER: "The planner's own forest"})
    if not isinstance(study, Study):
        return PLANNER, ""
    names = [name for name in TREE_MODELS if name in study.models]
    if not names:
        return "", study.run.id
    wanted = st.session_state.get("explained_model")
    index = names.index(wanted) if wanted in names else 0
    name = st.selectbox("Model", names, index, label, label_visibility="collapsed", width=200)
    return name, study.run.id


def explanation_of(model: str, run_id: str) -> Explanation:
    if not model:
        raise RunError("This run has no tree model to explain. Train a forest, XGBoost, LightGBM or ours.")
    if found := stored_explanation(model, run_id):
        return found
    # In a process of its own: the library holds the interpreter while it works, which would stall every session.
    with st.spinner("Computing SHAP values. It is done once for each model, in 10 seconds or more.", show_time=True):
        command = [*FSOCORE, "explain", "--model", model, "--run", run_id or "paper"]
        finished = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    if found := stored_explanation(model, run_id):
        return found
    raise RunError(f"The SHAP values could not be computed. {finished.stderr.strip().rpartition('Error: ')[2][-300:]}")


def answer(explanation: Explanation) -> None:
    top = list(explanation.importance.items())[:_HEADLINE_FEATURES]
    name, share = top[0]
    st.info(escape(f"{column_label(name)} matters most: it carries {share:.0%} of what moves the predictions."))
    row = st.container(horizontal=True, key="figures")
    for name, share in top:
        impurity = f"by impurity {explanation.impurity[name]:.1%}"
        row.metric(
            escape(column_label(name)), f"{share:.1%}", impurity, delta_color="off", delta_arrow="off", border=True
        )
    caveats = planning_mark(explanation.caveats)
    st.caption(
        escape(
            f"{explanation.model}. Data: {explanation.data}. A SHAP value is how far one input moves one prediction "
            f"from the average, so a row's values add up to its prediction. These are interventional values for "
            f"{len(explanation.predicted)} test rows. "
            + "The model predicts a logarithm: a value of 0.3 doubles the prediction. " * explanation.is_log10
            + " ".join(caveats)
        )
    )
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
            lambda: [
                {
                    "feature": name,
                    "shap": share,
                    "impurity": explanation.impurity[name],
                    "paper_impurity": explanation.paper_impurity.get(name),
                }
                for name, share in explanation.importance.items()
            ],
        )
