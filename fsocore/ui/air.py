"""The Air quality page's outlook, scores and analysis."""

from typing import Any

import streamlit as st

from fsocore.air import sheets
from fsocore.air.margins import margins_of, outlook_rows
from fsocore.air.study import AirStudy
from fsocore.charts.air import convergence_chart, outlook_charts, tested_charts
from fsocore.charts.sources import copula_charts, source_charts
from fsocore.tables.sheet import Sheet
from fsocore.ui import controls, state
from fsocore.ui.chart_grid import chart_grid
from fsocore.ui.downloads import table_download
from fsocore.ui.headline import SKILL_HELP, figure_row, verdict_alert
from fsocore.ui.memo import remembered
from fsocore.ui.text import escape, sheet_table

_HELPS = {
    "Cautious margin": "With the top of the forecast's 80% interval, and the last day's highest humidity.",
    "Skill": SKILL_HELP,
}


def _table(sheet: Sheet, file_name: str) -> None:
    st.markdown(sheet_table(sheet))
    table_download("Download as CSV", f"air_{file_name}.csv", sheet.records)


def answer(study: AirStudy) -> None:
    manifest, data = study.manifest, study.manifest["data"]
    label, outlook = "**Synthetic data.** " * data["is_synthetic"], study.outlook
    if not outlook:
        st.info(label + escape(sheets.headline(manifest)))
        st.caption("This run has no outlook. Evaluate the record here, or with `--full`, to get one.")
        return
    margins = margins_of(outlook, state.scenario().judge)
    rows, skill = outlook_rows(outlook, margins), study.models["default"]["skill"]
    peak = max(rows, key=lambda row: row["expected"])
    figures = [
        (
            "Last reading",
            sheets.amount(outlook["recent"][-1], data["target"]),
            outlook["issued"][:16].replace("T", " "),
        ),
        ("Forecast peak", sheets.amount(peak["expected"], data["target"]), f"in {peak['horizon_h']} h"),
    ]
    if margins:
        verdict_alert(margins.verdict, f"{label}**{margins.verdict.upper()}.** {escape(margins.reason)}")
        for name, own in (("Least margin", margins.margin_db), ("Cautious margin", margins.cautious_margin_db)):
            figures.append((name, f"{own.min():+.1f} dB", f"in {own.argmin() + 1} h"))
    else:
        st.info(label + escape(f"{sheets.headline(manifest)} {sheets.NO_CONVERSION}"))
    figures.append(("Skill", "–" if skill is None else f"{skill:+.2f}", f"{manifest['horizon_h']} h ahead"))
    figure_row(figures, "five_figures", _HELPS)
    st.caption(escape(" ".join([f"Our model's forecast of {data['target']}.", *(margins.caveats if margins else [])])))
    chart_grid(outlook_charts(outlook, data["target"], margins), "air_outlook")
    controls.folded(st.expander, "Hour by hour", _table, sheets.outlook(rows), "outlook")


def score_panel(study: AirStudy) -> None:
    manifest = study.manifest
    st.subheader("How good are the forecasts?", anchor=False)
    st.markdown("\n".join(f"- {escape(line)}" for line in (sheets.headline(manifest), *sheets.findings(manifest))))
    st.caption(escape(sheets.data_line(manifest["data"])))
    chart_grid(remembered("air_tests", study, lambda: tested_charts(manifest, study.predictions)), "air_tests")
    scores = sheets.scores(manifest)
    st.markdown(sheet_table(scores))
    st.caption(escape(sheets.METHOD))
    with st.container(horizontal=True):
        table_download("Download the scores", "air_scores.csv", scores.records)
        table_download("Download the test forecasts", "air_forecasts.csv", lambda: study.predictions)


def analysis_panels(study: AirStudy) -> None:
    manifest = study.manifest
    if sources := manifest.get("sources"):
        controls.folded(st.expander, "Sources: PCA and FastICA", _sources, sources, manifest["data"]["end"])
        controls.folded(st.expander, "Dependence: correlation and copula", _copula, sources)
    elif reason := manifest.get("no_sources"):
        st.caption(escape(reason))
    if sources or manifest["searches"]:
        controls.folded(st.expander, "Optimisers: the goose against the others", _optimisers, manifest)


def _sources(sources: dict[str, Any], end: str) -> None:
    words, sheet = sheets.separation(sources)
    st.markdown(escape(words))
    _table(sheet, "separation")
    st.caption(escape(sheets.SCORES_MEAN))
    chart_grid(source_charts(sources, end), "air_sources")


def _copula(sources: dict[str, Any]) -> None:
    names = sources["columns"]
    st.markdown("A Gaussian copula describes how the columns rise and fall together, whatever their own distributions.")
    other = st.selectbox("Plot the target against", range(1, len(names)), format_func=names.__getitem__, width=320)
    chart_grid(copula_charts(sources, other), "air_copula")
    samples = sources["drawn"]["samples"]
    table_download(
        "Download the samples", "air_samples.csv", lambda: [dict(zip(names, row, strict=True)) for row in samples]
    )


def _optimisers(manifest: dict[str, Any]) -> None:
    st.markdown(
        "Greylag goose (GGO), particle swarm (PSO), grey wolf (GWO) and whale (WOA) optimisation, and random search. "
        "Each curve is the best value so far, as the median of the runs."
    )
    races = [(*sheets.RACES[name], own) for name, own in manifest.get("sources", {}).get("optimisers", {}).items()]
    races += [
        (f"Tuning the LSTM {'after' if own['separated'] else 'without'} separation", "Validation RMSE", "", own)
        for own in manifest["searches"]
    ]
    chart_grid(
        [convergence_chart(title, measure, own, reference) for title, measure, reference, own in races], "air_races"
    )
    for at, (title, _, reference, own) in enumerate(races):
        st.markdown(f"**{title}.** {escape(sheets.race_line(own, reference))}")
        if own["repeats"] > 1:
            _table(sheets.race(own), f"optimisers_{at + 1}")
    if (chosen := sheets.chosen_settings(manifest)).rows:
        st.markdown("**The settings that each search chose.**")
        _table(chosen, "settings")
