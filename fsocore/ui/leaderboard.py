"""The leaderboard of one run."""

from typing import Any

import streamlit as st

from fsocore.charts import leaderboard as charts
from fsocore.learn.catalogue import MODELS
from fsocore.learn.stored_model import why_not_in_planner
from fsocore.study import published, wording
from fsocore.study.results import SIGNIFICANT_BELOW, Study, label
from fsocore.ui import state
from fsocore.ui.chart_grid import chart_grid
from fsocore.ui.downloads import rows_with_download, table_download
from fsocore.ui.study_run import planning_mark
from fsocore.ui.text import escape, markdown_table

_RECORD_KEYS = (
    "name",
    "r2",
    "rmse",
    "mae",
    "cv_r2",
    "cv_r2_sd",
    "train_s",
    "predict_us_per_row",
    "size_bytes",
    "test_rows",
    "device",
)


def answer(study: Study) -> None:
    leader, naive = study.models[study.leader], study.models["mean"]
    st.info(wording.headline(study))
    row = st.container(horizontal=True, key="figures")
    for name, title, meaning, show in (
        ("rmse", "RMSE", "Root of the mean squared error on the test rows.", lambda x: wording.amount(x, study.unit)),
        ("mae", "MAE", "Mean size of the error on the test rows.", lambda x: wording.amount(x, study.unit)),
        ("r2", "R²", "Share of the variation explained. 1 is perfect, 0 no better than the mean.", wording.r2),
        ("cv_r2", "Cross-validated R²", "Mean over folds of the training rows.", wording.r2),
    ):
        against = f"guessing the mean: {show(naive[name])}" if show(naive[name]) else None
        row.metric(
            title,
            show(leader[name]) or "none",
            against,
            delta_color="off",
            delta_arrow="off",
            help=meaning,
            border=True,
        )
    caveats = planning_mark(study.caveats)
    st.caption(escape(" ".join([wording.data_line(study), *caveats])))
    for name, reason in study.failed.items():
        st.warning(escape(f"{label(name)} was not trained. {reason}"))


def ranking(study: Study) -> None:
    by_regime = [charts.regime_chart(study)] if "regime" in study.predictions else []
    chart_grid([charts.ranking_chart(study), *by_regime], "ranking")
    st.markdown(markdown_table([[escape(cell) for cell in row] for row in wording.leaderboard(study)]))
    st.caption(
        f"The interval is for the RMSE. CV R² is cross-validated. p is against {label(study.leader)}. "
        "Training is one fit, on a share of the cores; for a hybrid it is all the fits that it needs."
    )
    with st.container(horizontal=True):
        table_download("Download the leaderboard", "leaderboard.csv", lambda: _records(study))
        table_download("Download the test predictions", "predictions.csv", lambda: study.predictions)


@st.fragment
def one_model(study: Study) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        names = list(study.models)
        name = st.selectbox("Look at one model", names, names.index(study.leader), label, width=300)
        reason = why_not_in_planner(study.data, study.models[name])
        if st.button("Use it in the planner", disabled=bool(reason)):
            state.update(model=f"{study.run.id}/{name}")
            st.switch_page(state.page_file("planner"))
        if MODELS[name].has_trees and st.button("Explain it"):
            st.session_state.explained_model = name
            st.switch_page(state.page_file("explain"), query_params={"run": study.run.id})
        if reason:
            st.caption(escape(f"Not for the planner: {reason}."))
    chart_grid([charts.predicted_chart(study, name), charts.residual_chart(study, name)], "one_model")
    tests, costs = st.columns(2, gap="large")
    with tests:
        _paired_tests(study, name)
    with costs:
        cost = st.selectbox("Cost", list(charts.COSTS), format_func=charts.COSTS.__getitem__, width=300)
        chart_grid([charts.cost_chart(study, cost)], "cost")
        _beside_the_paper(study)
    if settings := study.models[name].get("settings"):
        st.caption(escape(f"{label(name)}: " + ", ".join(f"{key} {value}" for key, value in settings.items()) + "."))


def provenance(study: Study) -> None:
    manifest = study.manifest
    command = f" by `{manifest['command']}`" if study.run.is_recorded else ""
    libraries = ", ".join(f"{name} {version}" for name, version in manifest["libraries"].items())
    seed, took = manifest["settings"]["seed"], wording.duration(manifest["wall_s"])
    made = f"in {took} on {manifest['hardware']}. Seed {seed}. {libraries}."
    st.caption(f"Run `{study.run.id}` was made{command} {escape(made)}")


def _paired_tests(study: Study, name: str) -> None:
    rows = [[f"{label(name)} against", "Its RMSE", "p", "Verdict"]]
    for other in (other for other in study.models if other != name):
        p_value = study.p_value(name, other) or 1.0
        shared = study.predictions[["actual", name, other]].dropna()
        own, theirs = (((shared[model] - shared["actual"]) ** 2).mean() for model in (name, other))
        verdict = "no clear difference" if p_value >= SIGNIFICANT_BELOW else "better" if own < theirs else "worse"
        rows.append([label(other), wording.amount(study.models[other]["rmse"]), wording.p_value(p_value), verdict])
    rows_with_download(rows, "paired_tests.csv")
    blocks = f", in {study.manifest['blocks']} blocks of time" * (study.data["split"] == "by time")
    st.caption(
        f"Permutation tests on the squared errors of the rows that both predict{blocks}, with Holm's correction. "
        f"A p under {SIGNIFICANT_BELOW} counts as clear."
    )


def _beside_the_paper(study: Study) -> None:
    if not study.published("rf"):
        return
    rows = [["Best R² of each family", "Here", "The paper"]]
    for family, theirs in published.BEST_R2_OF_FAMILY.items():
        own = next((name for name in study.models if MODELS[name].family == family), None)
        rows.append([family, f"{wording.r2(study.models[own]['r2'])} ({label(own)})" if own else "", f"{theirs:.4f}"])
    hybrid = next((name for name in study.models if MODELS[name].family == "Hybrid"), None)
    if hybrid and "rf" in study.models:
        unadjusted = study.manifest["p_values"]["rf"][hybrid]
        rows.append(
            ["p, forest against best hybrid", wording.p_value(unadjusted), f"{published.P_FOREST_AGAINST_BEST_HYBRID}"]
        )
    rows_with_download(rows, "beside_the_paper.csv")


def _records(study: Study) -> list[dict[str, Any]]:
    return [
        {key: model[key] for key in _RECORD_KEYS}
        | {
            f"{score}_{end}": bound
            for score, bounds in model["intervals"].items()
            for end, bound in zip(("low", "high"), bounds, strict=True)
        }
        | {f"rmse_{regime}": error for regime, error in model["rmse_by_regime"].items()}
        | {"predicts_next_row": MODELS[name].is_sequence, "for_planning": study.data["for_planning"]}
        for name, model in study.models.items()
    ]
