"""The planner's answer: verdict, figures, and what would fix or break the link."""

import time

import streamlit as st

from fsocore.core.notes import texts
from fsocore.ui import state
from fsocore.ui.text import escape, markdown_table
from fsocore.whatif import wording
from fsocore.whatif.planner import Plan

_FRAME_S = 1 / 60
_ALERTS = {"up": st.success, "marginal": st.warning, "down": st.error}
_HEADLINE_HELP = {
    "Attenuation": "Light lost to the weather over each km.",
    "Operating range": "The length at which the margin reaches zero in this weather.",
    "SNR": "Electrical signal-to-noise ratio. The link needs 15.6 dB for a bit error rate of 1e-9.",
    "Margin": "Received power above the receiver's sensitivity, after every loss.",
}


def headline(plan: Plan) -> None:
    source = state.weather_source()
    with st.container():
        state.show_problems()
        _ALERTS[plan.verdict](f"**{plan.verdict.upper()}.** {plan.reason}\n\n{escape(source)}".strip())
        if plan.scenario.model:
            _model_notes(plan)
    row = st.container(horizontal=True, key="figures")
    for label, judged, both in wording.judged_figures(plan):
        row.metric(
            label,
            judged,
            both,
            delta_color="off",
            delta_arrow="off",
            help=f"{_HEADLINE_HELP[label]} The large figure is the one that the verdict went by.",
            border=True,
        )
    # Give the browser a frame to paint these before the charts' data keep it busy.
    time.sleep(_FRAME_S)


def _model_notes(plan: Plan) -> None:
    if said := texts(note for note in plan.point.learned_notes if not note.severity or plan.verdict == "down"):
        st.warning(escape(" ".join(said)))


def small_print(plan: Plan) -> None:
    if plan.scenario.model:
        from fsocore.learn.stored_model import stored_model

        lead = f"The model is {stored_model(plan.scenario.model).label}. Its 90% interval, from its test rows, is "
        unsaid = texts(note for note in plan.notes if note not in plan.point.learned_notes)
        st.caption(escape(f"{lead}{wording.interval(plan)}. {' '.join(unsaid)}"))
        return
    st.caption(
        "The random forest learned from the physics formulas, not from field measurements: that is why the two "
        f"nearly coincide.  \nIts 90% interval, {wording.interval(plan)}, measures only that fit. "
        + " ".join(plan.caveats)
    )


def advice(plan: Plan) -> None:
    parts = []
    if plan.fixes:
        rows, cautions = wording.fix_table(plan)
        # Settings run across, which keeps the table short.
        across = [list(column) for column in zip(*rows, strict=True)]
        parts += [
            f"**What would fix it.** {plan.fixes.summary}",
            markdown_table(across) if plan.fixes.options else "",
            " ".join(cautions),
        ]
    if plan.headroom:
        parts.append(f"**What would break it.** {plan.headroom.summary}")
    st.markdown("\n\n".join(parts))
