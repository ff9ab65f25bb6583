"""The planner's charts, laid out."""

import plotly.graph_objects as go
import streamlit as st

from fsocore.charts import planner as charts
from fsocore.whatif.planner import Plan
from fsocore.whatif.sweeps import SWEEPABLE

# Streamlit would otherwise offer to send the chart to Plotly's cloud, and link to its site.
_CONFIG = {"displaylogo": False, "showSendToCloud": False, "modeBarButtonsToRemove": ["select2d", "lasso2d"]}


def planner_charts(plan: Plan) -> None:
    left, right = st.columns(2, gap="medium")
    with left:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown("**Attenuation against**", width="content")
            against = st.selectbox(
                "Attenuation against",
                list(SWEEPABLE),
                format_func=lambda name: SWEEPABLE[name].label,
                key="against",
                label_visibility="collapsed",
                width=180,
            )
        _draw(charts.attenuation_chart(plan, against))
        st.markdown("**Link budget**")
        _draw(charts.budget_chart(plan))
    with right:
        with st.container(height=40, border=False, vertical_alignment="center"):
            st.markdown("**Margin and SNR against distance**")
        _draw(charts.distance_chart(plan))
        st.markdown("**What causes the loss**")
        _draw(charts.causes_chart(plan))


def _draw(figure: go.Figure) -> None:
    st.plotly_chart(figure, config=_CONFIG)
