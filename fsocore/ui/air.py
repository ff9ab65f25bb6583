"""The Air quality page: starting a run from a file, and its outlook, scores and analysis."""

from dataclasses import replace
from functools import cache, partial
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from fsocore.core import numbers
from fsocore.core.errors import ColumnQuestionError, FsoError, QuestionError
from fsocore.core.extras import how_to_get, is_installed
from fsocore.core.quantities import HORIZON, REPEATS
from fsocore.jobs.workers import worker_count
from fsocore.operations.air.hourly import Hourly, kind_of, particles_of
from fsocore.operations.air.margins import margins_of
from fsocore.operations.air.reading import Sensors, hourly_of, read_sensors
from fsocore.operations.air.settings import BUDGET, BUDGETS, LSTMS, AirSettings, estimated_s
from fsocore.operations.air.study import AIR_EVALUATION, AirOutlook, AirRequest, AirStudy
from fsocore.present.air import (
    RACES,
    SCORES_MEAN,
    amount,
    chosen_settings,
    outlook_report,
    race,
    race_line,
    scores,
    separation,
    study_report,
)
from fsocore.present.charts.air import convergence_chart, copula_charts, outlook_charts, source_charts
from fsocore.present.report import SKILL_HELP, Block, Charts, Figure, Sheet, SmallPrint
from fsocore.tables.importing import Answers
from fsocore.ui import controls, jobs, state
from fsocore.ui.importing import Files, Upload, import_step, uploader
from fsocore.ui.report import (
    chart_grid,
    escape,
    show_blocks,
    show_lead,
    show_section,
    show_small_print,
    table_download,
)
from fsocore.ui.state import remembered

_TITLE = "Evaluate your own record"
_SETS = {
    "None": (),
    "Goose, against no tuning": ("lstm", "ggo-lstm"),
    "Goose, with and without separation": ("lstm", "ggo-lstm", "random-lstm", "bss-lstm", "ggo-bss-lstm"),
    "Every optimiser, with and without separation": tuple(LSTMS),
}
_BUDGETS = {"quick": "Quick", "paper": "The paper's"}
# Our model at every horizon, and the sources.
_USUAL_S, _HOUR_S = 15, 0.0012


def _table(sheet: Sheet, file_name: str) -> None:
    show_blocks(sheet._replace(file_name=f"air_{file_name}.csv"))


def show(study: AirStudy) -> None:
    scored = study_report(study)
    if study.outlook:
        _outlook(study, study.outlook)
    else:
        show_lead(scored)
        st.caption("This run has no outlook. Evaluate the record here, or with `--full`, to get one.")
    section = scored.sections[0]
    st.subheader(section.title, anchor=False)
    show_blocks(scored.headline, SmallPrint(scored.source))
    # These charts are the same for every link, so a slider need not make them again.
    show_blocks(*remembered("air_tests", study, lambda: [_kept(block) for block in section.blocks()]))
    with st.container(horizontal=True):
        table_download("Download the scores", "air_scores.csv", lambda: scores(study.manifest).records())
        table_download("Download the test forecasts", "air_forecasts.csv", lambda: study.predictions)
    _analysis_panels(study.manifest)


def _kept(block: Block) -> Block:
    return block._replace(make=cache(block.make)) if isinstance(block, Charts) else block


def _outlook(study: AirStudy, outlook: dict[str, Any]) -> None:
    data, margins = study.manifest["data"], margins_of(outlook, state.scenario().judge)
    report, skill = outlook_report(AirOutlook.of(data, outlook, margins)), study.models["default"]["skill"]
    issued, ahead = numbers.minute(outlook["issued"]), f"{study.manifest['horizon_h']} h ahead"
    figures = [
        Figure("Last reading", amount(outlook["recent"][-1], data["target"]), issued),
        *report.figures,
        Figure("Skill", "–" if skill is None else f"{skill:+.2f}", ahead, SKILL_HELP),
    ]
    show_lead(replace(report, figures=figures))
    show_small_print(replace(report, source=f"Our model's forecast of {data['target']}."))
    chart_grid(outlook_charts(outlook, data["target"], margins), "air_outlook")
    show_section(report.sections[0]._replace(is_detail=True))


def _analysis_panels(manifest: dict[str, Any]) -> None:
    if sources := manifest.get("sources"):
        controls.folded(st.expander, "Sources: PCA and FastICA", _sources, sources, manifest["data"]["end"])
        controls.folded(st.expander, "Dependence: correlation and copula", _copula, sources)
    elif reason := manifest.get("no_sources"):
        st.caption(escape(reason))
    if sources or manifest["searches"]:
        controls.folded(st.expander, "Optimisers: the goose against the others", _optimisers, manifest)


def _sources(sources: dict[str, Any], end: str) -> None:
    words, sheet = separation(sources)
    st.markdown(escape(words))
    _table(sheet, "separation")
    st.caption(escape(SCORES_MEAN))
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
    races = [(*RACES[name], own) for name, own in manifest.get("sources", {}).get("optimisers", {}).items()]
    races += [
        (f"Tuning the LSTM {'after' if own['separated'] else 'without'} separation", "Validation RMSE", "", own)
        for own in manifest["searches"]
    ]
    chart_grid(
        [convergence_chart(title, measure, own, reference) for title, measure, reference, own in races], "air_races"
    )
    for at, (title, _, reference, own) in enumerate(races):
        st.markdown(f"**{title}.** {escape(race_line(own, reference))}")
        if own["repeats"] > 1:
            _table(race(own), f"optimisers_{at + 1}")
    if (chosen := chosen_settings(manifest)).rows:
        st.markdown("**The settings that each search chose.**")
        _table(chosen, "settings")


def upload_panel(body: DeltaGenerator) -> None:
    """The import step is shown in `body`, where there is room for it."""

    def take(files: Files) -> None:
        settings = "time_format", "date_order", "decimal"
        st.session_state.air_upload = Upload(files, _read, settings) if files else None

    with st.expander(_TITLE, key=f"open:{_TITLE}", on_change="rerun"):
        uploader(
            "air_file", "An hourly table", take, "CSV, xlsx or Parquet, also in a gzip or a zip.", is_one_file=True
        )
        upload: Upload[Sensors] | None = st.session_state.get("air_upload")
        if upload is None:
            st.caption("It needs a time and at least three weeks of readings. It stays on this machine.")
            return
        with st.spinner("Reading…"):
            hourly = _hourly(upload, sensors) if (sensors := upload.result) else None
        if controls.is_open(_TITLE):
            with body:
                import_step(upload, doubt=hourly if isinstance(hourly, FsoError) else None)
        if isinstance(hourly, Hourly):
            _search_form(hourly)


def _read(files: Files, answers: Answers) -> Sensors:
    [(name, data)] = files.items()
    return read_sensors(data, answers, name=name)


def _hourly(upload: Upload[Sensors], sensors: Sensors) -> Hourly | FsoError | None:
    first = next((at for at, name in enumerate(sensors.names.values()) if kind_of(name)), None)
    target = st.selectbox(
        "Column to forecast", list(sensors.names), first, key=f"air_target:{upload.id}", persist_state="session"
    )
    return None if target is None else remembered("air_hourly", (sensors, target), partial(_attempt, sensors, target))


def _attempt(sensors: Sensors, target: str) -> Hourly | FsoError:
    try:
        particles_of(hourly := hourly_of(sensors, target), None)
    except QuestionError as question:
        return ColumnQuestionError(question.doubt, target, ["dust_ug_m3", "dust_mg_m3"])
    except FsoError as error:
        return error.with_traceback(None)
    return hourly


def _search_form(hourly: Hourly) -> None:
    horizon_h = st.slider("Score the forecasts this far ahead", int(HORIZON.low), int(HORIZON.high), 6, format="%d h")
    lstms, budget, repeats = _SETS[st.selectbox("The paper's LSTMs", list(_SETS))], None, 1
    if lstms and not is_installed("keras"):
        st.info(escape(how_to_get("keras", "An LSTM")))
        return
    if lstms:
        budget = st.segmented_control(
            BUDGET.label,
            list(BUDGETS),
            default="quick",
            required=True,
            format_func=_BUDGETS.__getitem__,
            help=BUDGET.help,
        )
        repeats = st.number_input(REPEATS.label, int(REPEATS.low), int(REPEATS.high), help=REPEATS.help)
    settings = AirSettings(horizon_h, lstms, budget or "quick", repeats, full=True)
    seconds = estimated_s(lstms, BUDGETS[settings.budget], len(hourly), repeats, worker_count())
    minutes = (seconds + _USUAL_S + _HOUR_S * min(len(hourly), 60_000)) / 60
    about = f"{minutes / 60:.1f} hours" if minutes > 90 else f"{max(round(minutes), 1)} min"
    st.caption(f"{len(hourly):,} hours. This takes up to about {about}, in the background.")
    jobs.start_button(AIR_EVALUATION, partial(AirRequest, hourly, settings), "Evaluate", _TITLE)
