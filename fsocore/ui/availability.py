"""The Availability page's target, answer and evidence."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from fsocore.availability import data_sheets, sheets
from fsocore.availability.figures import NINES_PCT
from fsocore.availability.result import Availability, site_availability
from fsocore.charts.availability import coverage_map, result_charts
from fsocore.core import numbers
from fsocore.quantities import TARGET
from fsocore.reports.availability import DOCUMENTS
from fsocore.ui import controls, state
from fsocore.ui.chart_grid import chart_grid
from fsocore.ui.headline import figure_row, verdict_alert
from fsocore.ui.text import escape, sheet_table
from fsocore.ui.weather_panel import models_panel
from fsocore.weather.record import Record

_BUTTONS = {".html": "Report", ".xlsx": "xlsx", ".csv": "CSV"}
_HELP = {
    "Downtime a year": "Below it, the range in which the site's long-run downtime lies, with 95% confidence.",
    "Other assumptions": "The lowest and the highest availability in the table below.",
}
_MOST_SKIPPED_SHOWN = 30


def target_select(label: str, target_pct: float, change: Callable[[float], None]) -> None:
    def choose(text: str) -> None:
        state.attempt(lambda: change(TARGET.check(str(text).strip(" %").replace(",", "."))))

    options = [numbers.target(pct) for pct in sorted({*NINES_PCT, 99.5, 99.95, 99.999, target_pct})]
    st.selectbox(
        label,
        options,
        options.index(numbers.target(target_pct)),
        help=f"{TARGET.help} Choose one, or type your own.",
        accept_new_options=True,
        **controls.bound(label, numbers.target(target_pct), choose),
    )


def target_panel() -> float:
    def change(target_pct: object) -> None:
        st.session_state.target_pct = TARGET.check(target_pct)

    state.take_from_url("target_pct", change)
    target_pct: float = st.session_state.setdefault("target_pct", 99.9)
    target_select("Availability target", target_pct, change)
    models_panel()
    return target_pct


def result_for(record: Record, target_pct: float, **backup: Any) -> Availability:
    scenario = state.scenario()
    settings: dict[str, Any] = backup | {"visibility_kind": scenario.weather.visibility_kind, "model": scenario.model}
    return site_availability(record, scenario.link, scenario.models, target_pct=target_pct, **settings)


def answer(result: Availability) -> None:
    is_synthetic = result.record.origin.kind == "synthetic"
    lead = result.verdict.upper() + " (demonstration only)" * is_synthetic
    verdict_alert(result.verdict, f"**{lead}.** {escape(result.reason)}")
    figure_row(sheets.headline(result), "five_figures", _HELP)
    st.caption(escape(data_sheets.record_line(result)))
    spread, goals = st.columns([13, 11], gap="medium")
    spread.markdown(sheet_table(sheets.spread(result)))
    goals.markdown("\n\n".join(map(sheet_table, (sheets.service(result), sheets.goals(result)))))
    notes = [*result.caveats, *[data_sheets.FOREST_NOTE] * (not result.assumed.model)]
    goals.caption("\n".join(f"- {escape(note)}" for note in notes))


def evidence(result: Availability) -> None:
    chart_grid(result_charts(result), "availability")
    st.markdown(f"**Outages.** {sheets.outage_summary(result)}")
    for column, sheet in zip(
        st.columns(3, gap="medium"),
        (sheets.causes(result), sheets.outages(result, 4), sheets.years(result)),
        strict=True,
    ):
        column.markdown(sheet_table(sheet))
    controls.folded(st.expander, "Itemised budget and method", _budget, result)


def _budget(result: Availability) -> None:
    table, method = st.columns(2, gap="medium")
    table.markdown(sheet_table(sheets.link_budget(result)))
    table.markdown(sheet_table(sheets.radio_budget(result)))
    method.markdown("\n\n".join(data_sheets.METHOD))


def quality_panel(result: Availability) -> None:
    st.subheader("The data", anchor=False)
    facts, coverage = st.columns(2, gap="medium")
    facts.markdown(sheet_table(data_sheets.quality(result)))
    with coverage:
        chart_grid([coverage_map(result)], "coverage")
        st.markdown(sheet_table(data_sheets.gaps(result)))
    st.markdown(sheet_table(data_sheets.skipped(result), _MOST_SKIPPED_SHOWN))


def download_buttons(result: Availability) -> None:
    for ending, label in _BUTTONS.items():
        st.download_button(
            label,
            partial(DOCUMENTS[ending], result),
            f"availability{ending}",
            help="A page to print and sign." if ending == ".html" else "Every table and curve of this result.",
            type="primary" if ending == ".html" else "secondary",
            icon=":material/download:",
            key=f"download{ending}",
            on_click="ignore",
        )
