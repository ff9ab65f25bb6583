"""The leaderboard of one run."""

from dataclasses import replace
from typing import Any

import streamlit as st

from fsocore.jobs.run import STUDY_SHELF
from fsocore.ml.catalogue import MODELS
from fsocore.ml.scores import SIGNIFICANT_BELOW
from fsocore.ml.stored_model import why_not_in_planner
from fsocore.ml.study.results import Study, label
from fsocore.ml.study.settings import BEST_R2_OF_FAMILY, P_FOREST_AGAINST_BEST_HYBRID
from fsocore.present.charts import leaderboard as charts
from fsocore.present.report import Sheet
from fsocore.present.study import amount, duration, p_value, r2, study_report
from fsocore.ui import jobs, state
from fsocore.ui.report import (
    chart_grid,
    escape,
    show_blocks,
    show_lead,
    show_small_print,
    table_download,
)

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


def ranking(study: Study) -> None:
    report = study_report(study)
    show_lead(report)
    failures, others = report.notes[: len(study.failed)], report.notes[len(study.failed) :]
    show_small_print(replace(report, notes=others))
    for failure in failures:
        st.warning(escape(failure))
    by_regime = [charts.regime_chart(study)] if "regime" in study.predictions else []
    chart_grid([charts.ranking_chart(study), *by_regime], "ranking")
    show_blocks(*report.sections[0].blocks())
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
            jobs.choose(STUDY_SHELF, study.run.id)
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
    seed, took = manifest["settings"]["seed"], duration(manifest["wall_s"])
    made = f"in {took} on {manifest['hardware']}. Seed {seed}. {libraries}."
    st.caption(f"Run `{study.run.id}` was made{command} {escape(made)}")


def _paired_tests(study: Study, name: str) -> None:
    rows = [[f"{label(name)} against", "Its RMSE", "p", "Verdict"]]
    for other in (other for other in study.models if other != name):
        chance = study.p_value(name, other) or 1.0
        shared = study.predictions[["actual", name, other]].dropna()
        own, theirs = (((shared[model] - shared["actual"]) ** 2).mean() for model in (name, other))
        verdict = "no clear difference" if chance >= SIGNIFICANT_BELOW else "better" if own < theirs else "worse"
        rows.append([label(other), amount(study.models[other]["rmse"]), p_value(chance), verdict])
    show_blocks(Sheet.of_text("paired_tests", rows, file_name="paired_tests.csv"))
    blocks = f", in {study.manifest['blocks']} blocks of time" if study.data["split"] == "by time" else ""
    st.caption(
        f"Permutation tests on the squared errors of the rows that both predict{blocks}, with Holm's correction. "
        f"A p under {SIGNIFICANT_BELOW} counts as clear."
    )


def _beside_the_paper(study: Study) -> None:
    if not study.published("rf"):
        return
    rows = [["Best R² of each family", "Here", "The paper"]]
    for family, theirs in BEST_R2_OF_FAMILY.items():
        own = next((name for name in study.models if MODELS[name].family == family), None)
        rows.append([family, f"{r2(study.models[own]['r2'])} ({label(own)})" if own else "", f"{theirs:.4f}"])
    hybrid = next((name for name in study.models if MODELS[name].family == "Hybrid"), None)
    if hybrid and "rf" in study.models:
        unadjusted = study.manifest["p_values"]["rf"][hybrid]
        rows.append(["p, forest against best hybrid", p_value(unadjusted), f"{P_FOREST_AGAINST_BEST_HYBRID}"])
    show_blocks(Sheet.of_text("beside_the_paper", rows, file_name="beside_the_paper.csv"))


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
