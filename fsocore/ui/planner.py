"""The Planner page: its answer, charts, pinned scenarios and sources of real weather."""

import json
import time
from dataclasses import replace

import streamlit as st

from fsocore.core.notes import texts
from fsocore.planning.whatif.planner import Plan
from fsocore.planning.whatif.scenario import Scenario
from fsocore.planning.whatif.sweeps import SWEEPABLE
from fsocore.present.charts import planner as charts
from fsocore.present.equipment import pointing_words
from fsocore.present.planner import (
    figures,
    fix_table,
    interval,
    other_settings,
    plan_report,
    plan_sheets,
    rates_words,
    record,
    situation,
)
from fsocore.present.report import Columns
from fsocore.ui import controls, state
from fsocore.ui.link_panel import apply_buttons, best_beam_button
from fsocore.ui.report import (
    alert,
    badge,
    chart_grid,
    escape,
    markdown_table,
    show_blocks,
    show_figures,
    table_download,
)
from fsocore.weather.observation import EXAMPLE_METAR, MAX_METAR_CHARS, metar_notes, weather_from_metar

_FRAME_S = 1 / 60

MAX_PINS = 12

METAR_TITLE, RECORD_TITLE = "Paste a METAR", "Pick a real hour"


def headline(plan: Plan) -> None:
    report = plan_report(plan)
    with st.container():
        state.show_problems()
        alert(report.verdict, report.lead, report.headline, state.weather_source())
        if plan.scenario.model:
            _model_notes(plan)
    show_figures(report.figures)
    # Give the browser a frame to paint these before the charts' data keep it busy.
    time.sleep(_FRAME_S)


def _model_notes(plan: Plan) -> None:
    if said := texts(note for note in plan.point.learned_notes if not note.severity or plan.verdict == "down"):
        st.warning(escape(" ".join(said)))


def small_print(plan: Plan) -> None:
    if plan.scenario.model:
        from fsocore.ml.stored_model import stored_model

        lead = f"The model is {stored_model(plan.scenario.model).label}. Its 90% interval, from its test rows, is "
        unsaid = texts(note for note in plan.notes if note not in plan.point.learned_notes)
        st.caption(escape(f"{lead}{interval(plan)}. {' '.join(unsaid)}"))
        return
    st.caption(
        "The random forest learned from the physics formulas, not from field measurements: that is why the two "
        f"nearly coincide.  \nIts 90% interval, {interval(plan)}, measures only that fit. "
        + escape(" ".join(texts(note for note in plan.notes if note != plan.safety.note)))
    )


def advice(plan: Plan) -> None:
    with st.container():
        if plan.fixes:
            rows, cautions = fix_table(plan)
            # Settings run across, which keeps the table short.
            across = [list(column) for column in zip(*rows, strict=True)]
            table = markdown_table(across) if plan.fixes.options else ""
            st.markdown(f"**What would fix it.** {plan.fixes.summary}\n\n{table}\n\n{' '.join(cautions)}")
            changes = [{fix.setting: fix.suggested} for fix in plan.fixes.options if fix.suggested is not None]
            apply_buttons(*changes, *filter(None, [plan.fixes.together]))
    parts = [f"**What would break it.** {plan.headroom.summary}"] if plan.headroom else []
    parts += [f"**Rates.** {rates}"] if (rates := rates_words(plan)) else []
    st.markdown("\n\n".join([*parts, f"**Pointing.** {pointing_words(plan.link, plan.pointing, 'In this weather')}"]))
    with st.container():
        best_beam_button(plan.pointing)


def curves(plan: Plan) -> None:
    against = st.session_state.get("against", "visibility_km")
    chart_grid([charts.attenuation_chart(plan, against), charts.distance_chart(plan)], "curves")
    st.selectbox(
        "Attenuation against",
        list(SWEEPABLE),
        format_func=lambda name: f"Plot attenuation against {SWEEPABLE[name].label.lower()}",
        key="against",
        label_visibility="collapsed",
        width=320,
    )


def breakdown(plan: Plan) -> None:
    chart_grid([charts.budget_chart(plan), charts.causes_chart(plan)], "breakdown")


def details(plan: Plan) -> None:
    show_blocks(Columns([[sheet] for sheet in plan_sheets(plan)]))
    st.caption(
        "The paper's Eq. 7 compares optical power with electrical noise, so it reads 51 dB on a link that "
        "only just works. It plays no part in the verdict."
    )
    st.download_button(
        "Download the whole result as JSON",
        lambda: json.dumps(plan.as_dict(), indent=2),
        "plan.json",
        on_click="ignore",
    )


def _pins() -> list[Plan]:
    pins: list[Plan] = st.session_state.setdefault("pins", [])
    return pins


def pin_button() -> None:
    st.button("Pin to compare", on_click=_pin)


def _pin() -> None:
    if all(pin.scenario != state.scenario() for pin in _pins()):
        if len(_pins()) >= MAX_PINS:
            st.toast(f"Not pinned: {MAX_PINS} is the most. Remove one first.")
            return
        _pins().append(state.plan())
    st.toast("Pinned. The comparison is below the first charts.")


def pinned_table(now: Plan) -> None:
    if not (pins := _pins()):
        return
    plans = {str(number): pin for number, pin in enumerate(pins, 1)}
    if all(pin.scenario != now.scenario for pin in pins):
        plans["Now"] = now
    labels = [label for label, _, _ in figures(now)[:4]]
    rows = [["Scenario", "Verdict", *labels]] + [
        [
            f"**{name}.** {situation(plan)} {escape(other_settings(plan, state.catalogue()))}",
            badge(plan.verdict),
            *(f"{forest} ({physics.split()[0]})".replace(" ", "\u00a0") for _, forest, physics in figures(plan)[:4]),
        ]
        for name, plan in plans.items()
    ]
    st.markdown(
        "**Pinned scenarios**, by model, with physics in brackets. A reload clears them.\n\n" + markdown_table(rows)
    )
    with st.container(horizontal=True):
        with st.popover("Restore or remove"):
            for index, pin in enumerate(pins):
                with st.container(horizontal=True):
                    st.button(f"Restore {index + 1}", on_click=_restore, args=(pin,))
                    st.button(f"Remove {index + 1}", on_click=_remove, args=(pin,))
        table_download(
            "Download the comparison",
            "scenarios.csv",
            lambda: [record(plan) for plan in plans.values()],
        )


def _remove(pin: Plan) -> None:
    st.session_state.pins = [other for other in _pins() if other is not pin]


def _restore(pin: Plan) -> None:
    state.apply(lambda _: pin.scenario)
    st.rerun()


def metar_panel() -> None:
    with st.form("metar_form", border=False):
        st.text_input("METAR", key="metar", placeholder=EXAMPLE_METAR, max_chars=MAX_METAR_CHARS, width=520)
        st.form_submit_button("Use this report", on_click=_use_metar, type="primary")
    state.show_problems("metar")


def record_panel() -> None:
    from fsocore.ui.site_panel import record_picker  # It loads pandas, which the first numbers do without.

    record_picker(RECORD_TITLE)


def _use_metar() -> None:
    text = st.session_state.metar.strip()

    def change(current: Scenario) -> Scenario:
        weather = weather_from_metar(text).changed(visibility_kind=current.weather.visibility_kind)
        return replace(current, weather=weather)

    if state.apply(change, "metar", " ".join([f"Weather from the METAR {text[:120]}.", *texts(metar_notes(text))])):
        controls.fold(METAR_TITLE)
