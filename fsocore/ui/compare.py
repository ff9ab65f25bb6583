"""The Compare page: its answer, its chart, and the options, each of which one click applies."""

from dataclasses import replace
from functools import partial

import streamlit as st

from fsocore.core import numbers
from fsocore.core.quantities import check_names
from fsocore.link.catalogue import KINDS
from fsocore.planning.availability.result import Availability
from fsocore.planning.compare import Option, compare_with
from fsocore.present.compare import comparison_report, cost_charts, options_table
from fsocore.present.equipment import cost_words
from fsocore.present.report import Bullets, Report
from fsocore.ui import availability, controls, state
from fsocore.ui.report import badge, chart_grid, escape, sheet_frame, show_blocks, show_grid, show_lead

_PATHS = {(True, False): "Light alone", (False, True): "Radio alone", (True, True): "Light and radio"}


def _chosen() -> dict[str, list[str]]:
    return state.in_url("compare")


def choices() -> None:
    """Which terminals and radios are compared. An empty choice is all of them."""
    catalogue = state.catalogue()

    def from_url(kind: str, text: str) -> None:
        check_names(names := text.split(","), catalogue.entries(kind), f"{KINDS[kind].noun} of the catalogue")
        _chosen()[kind] = names

    for kind in KINDS:
        state.take_from_url(kind, partial(from_url, kind))
        labels = {name: own.label for name, own in catalogue.entries(kind).items()}
        names = _chosen()[kind] = [name for name in _chosen().get(kind, []) if name in labels]
        changed = controls.bound(f"compared_{kind}", names, partial(_chosen().__setitem__, kind))
        st.multiselect(kind.title(), list(labels), names, labels.__getitem__, placeholder="All", width=480, **changed)


def query() -> dict[str, str]:
    return {kind: ",".join(names) for kind, names in _chosen().items() if names}


def show(present: Availability) -> Report:
    terminals, radios = (_chosen().get(kind) or None for kind in KINDS)
    asked = present.record, present.hop.link, present.hop.radio, present.targets, present.assumed, present.setting
    with st.spinner("Judging every option…"):
        comparison = state.remembered(
            "comparison", (asked, terminals, radios), lambda: compare_with(present, terminals, radios)
        )
    report = comparison_report(comparison)
    show_lead(report)
    st.caption(escape(report.source))
    with st.container():
        for place, (option, box) in enumerate(
            zip(comparison.shortlist, st.columns(len(_PATHS), border=True), strict=False)
        ):
            with box:
                _card(place, option)
    _present(next(option for option in comparison.options if option.is_present))
    chart_grid(cost_charts(comparison), "compare")
    st.subheader("Every option, the cheapest that passes first", anchor=False)
    _table(comparison.options)
    show_blocks(Bullets(report.notes))
    return report


def _card(place: int, option: Option) -> None:
    result = option.result
    figures = (
        f"{cost_words(option.equipment)} · up {numbers.percent(result.availability_pct)} · "
        f"mean {numbers.rate(result.capacity.means_gbps[0])}"
    )
    caution = f"  \n:orange[{escape(option.caution)}]" if option.caution else ""
    kind = _PATHS[option.equipment.has_terminals, option.equipment.has_radio]
    verdict = badge(result.verdict) + " but slower" * option.is_held_back_by_rate
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"**{kind}** {verdict}", width="stretch")
        st.button(
            "In use" if option.is_present else "Apply",
            key=f"apply_option_{place}",
            type="secondary" if place else "primary",
            disabled=option.is_present,
            on_click=_apply,
            args=[option],
        )
    st.markdown(f"{escape(option.equipment.label)}  \n:small[{escape(figures)}]{caution}")


def _present(option: Option) -> None:
    st.markdown(f"**Now: {escape(option.equipment.label)}.** {escape(option.result.reason)}")
    st.page_link(
        state.page_file("availability"), label="See its full result and report", icon=":material/arrow_forward:"
    )


def _table(options: list[Option]) -> None:
    def clicked() -> None:
        _apply(options[st.session_state.option_click.row])

    frame = sheet_frame(options_table(options))
    frame.insert(0, "Choose", "Apply")
    frame["Note"] = [f"{option.why_not} {option.caution}".strip() for option in options]
    button = st.column_config.ButtonColumn("", pinned=True, on_click=clicked, key="option_click")
    show_grid(frame, 460, {"Choose": button, "Equipment": st.column_config.TextColumn(width=430)})


def _apply(option: Option) -> None:
    # A stored model brings its own offset again.
    state.apply(lambda current: replace(current, link=replace(option.link, measured_offset_db=0)))
    availability.use_radio(option.radio)
    st.toast(escape(f"Applied {option.equipment.label}. {option.caution}"))
