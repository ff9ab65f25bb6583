"""The planner's charts, laid out."""

import streamlit as st

from fsocore.charts import planner as charts
from fsocore.ui.chart_grid import chart_grid
from fsocore.whatif.planner import Plan
from fsocore.whatif.sweeps import SWEEPABLE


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
