"""Pinned scenarios, side by side."""

import streamlit as st

from fsocore.ui import state
from fsocore.ui.downloads import table_download
from fsocore.ui.text import markdown_table
from fsocore.whatif import wording
from fsocore.whatif.planner import Plan

MAX_PINS = 12
_BADGES = {"up": "green", "marginal": "orange", "down": "red"}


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
    labels = [label for label, _, _ in wording.figures(now)[:4]]
    rows = [["Scenario", "Verdict", *labels]] + [
        [
            f"**{name}.** {wording.situation(plan)} {wording.other_settings(plan)}",
            f":{_BADGES[plan.verdict]}-badge[{plan.verdict}]",
            *(
                f"{forest} ({physics.split()[0]})".replace(" ", "\u00a0")
                for _, forest, physics in wording.figures(plan)[:4]
            ),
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
            lambda: [wording.record(plan) for plan in plans.values()],
        )


def _remove(pin: Plan) -> None:
    st.session_state.pins = [other for other in _pins() if other is not pin]


def _restore(pin: Plan) -> None:
    state.apply(lambda _: pin.scenario)
    st.rerun()
