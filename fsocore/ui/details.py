"""The figures behind the verdict, for whoever checks it."""

import json
from collections.abc import Sequence

import streamlit as st

from fsocore.ui.downloads import rows_with_download
from fsocore.whatif import wording
from fsocore.whatif.planner import Plan


def details(plan: Plan) -> None:
    tables: dict[str, list[Sequence[str]]] = {
        "budget": [("Budget, by physics", "Value"), *wording.budget_lines(plan.budget)],
        "figures": [("Figure", plan.scenario.model_word.title(), "Physics"), *wording.figures(plan)],
        "alternatives": [("Other reading of this weather", "Attenuation", "Margin"), *wording.doubt_lines(plan)],
    }
    for column, (name, rows) in zip(st.columns(3, gap="medium"), tables.items(), strict=True):
        with column:
            rows_with_download(rows, f"{name}.csv")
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
