"""The data explorer."""

from typing import Any

import numpy as np
import streamlit as st

from fsocore.core.quantities import significant
from fsocore.ml.study.explorer import (
    GROUPS,
    Collection,
    Filters,
    Overview,
    log_collection,
    new_york_collection,
    paper_collection,
    planning_collection,
)
from fsocore.present.charts import explorer as charts
from fsocore.present.labels import column_label, column_title, column_unit
from fsocore.present.report import Figure, Sheet
from fsocore.present.study import amount
from fsocore.ui import state
from fsocore.ui.log_upload import set_panel, uploaded_log
from fsocore.ui.report import (
    chart_grid,
    escape,
    show_blocks,
    show_figures,
    table_download,
)
from fsocore.ui.state import remembered

SOURCES = {"paper": "Paper set", "planning": "Planning set", "new_york": "New York 2013", "log": "Upload"}
_GROUP_LABELS = {"condition": "Only these regimes", "season": "Only these seasons", "daylight": "Only by"}


# Shared between sessions, since the built-in tables hold nothing private.
@st.cache_resource(max_entries=4, show_spinner="Making the rows…")
def _built_in(source: str, settings: dict[str, Any]) -> Collection:
    if source == "new_york":
        return new_york_collection()
    return (paper_collection if source == "paper" else planning_collection)(**settings)


def choose_collection(source: str) -> tuple[Collection, str] | None:
    """The table, and a key that changes when it does."""
    if source == "log":
        if not (read := uploaded_log()):
            return None
        wavelength_nm = state.link().wavelength_nm
        key = f"{read.key}{wavelength_nm}"
        return remembered("collection", key, lambda: log_collection(read.log, wavelength_nm)), key
    with st.sidebar:
        settings = {} if source == "new_york" else set_panel(source, "explore")
    return _built_in(source, settings), f"{source}{settings}"


def filter_panel(collection: Collection, key: str) -> Filters:
    kept = {
        group: st.pills(_GROUP_LABELS[group], GROUPS[group], selection_mode="multi", key=group)
        for group in collection.groups
    }
    between = {}
    for name in st.multiselect("Only rows within a range of", collection.numeric, format_func=column_label):
        least, greatest = (float(end) for end in collection.table[name].agg(["min", "max"]))
        ends = [
            box.number_input(
                escape(f"{word} {column_title(name)}"),
                value=None,
                format="%g",
                placeholder=significant(end),
                key=f"{word}:{name}:{key}",
            )
            for word, end, box in zip(("Least", "Most"), (least, greatest), st.columns(2), strict=True)
        ]
        if ends != [None, None]:
            between[name] = (-np.inf if ends[0] is None else ends[0], np.inf if ends[1] is None else ends[1])
    return Filters(kept, between)


def overview_of(collection: Collection, key: str, filters: Filters) -> Overview:
    return remembered("overview", (key, filters), lambda: Overview(collection, filters))


def answer(overview: Overview) -> bool:
    """Whether any rows are left to show."""
    collection, count = overview.collection, len(overview.table)
    if not count:
        st.warning("No row passes these filters. Loosen one.")
        return False
    target, unit = collection.target, column_unit(collection.target)
    of_all = f" of {len(collection.table):,}" if count < len(collection.table) else ""
    sentence = f"{collection.name}: {count:,}{of_all} rows."
    if (
        "condition" in collection.groups
        and (means := overview.table.groupby("condition")[target].mean().dropna()).any()
    ):
        sentence += (
            f" {column_label(target)} is highest in {means.idxmax()}, at {amount(means.max(), unit)} on average."
        )
    else:
        sentence += f" The figures below are for {column_label(target)}."
    st.info(escape(sentence))
    shown = ("Mean", "Median", "Standard deviation", "Greatest")
    show_figures([Figure(name, amount(overview.summary[name][target], unit)) for name in shown])
    st.caption(escape(collection.note))
    if collection.groups:
        chart_grid([charts.shares_chart(overview)], "shares")
    return True


@st.fragment
def distributions(overview: Overview) -> None:
    names = overview.collection.numeric
    name = st.selectbox("Distribution of", names, names.index(overview.collection.target), column_label, width=300)
    spread = overview.distribution(name)
    chart_grid([charts.histogram_chart(name, spread), charts.box_chart(name, spread)], "distributions")


@st.fragment
def relations(overview: Overview) -> None:
    names, target = overview.collection.numeric, overview.collection.target
    with st.container(horizontal=True):
        target = st.selectbox("Plot", names, names.index(target), column_label, width=240)
        name = st.selectbox(
            "against", [name for name in names if name != target] or names, format_func=column_label, width=240
        )
    chart_grid([charts.scatter_chart(overview, name, target), charts.correlation_chart(overview)], "relations")


def summary(overview: Overview) -> None:
    rows = [
        [
            column_title(str(name)),
            f"{count:,.0f}",
            *("" if np.isnan(value) else significant(value, 4) for value in values),
        ]
        for name, count, *values in overview.summary.itertuples()
    ]
    show_blocks(Sheet.of_text("summary", [["Column", *overview.summary.columns], *rows], file_name="summary.csv"))
    table_download(f"Download these {len(overview.table):,} rows", "rows.csv", lambda: overview.table)
