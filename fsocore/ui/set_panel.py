"""The controls of a built-in set."""

from typing import Any

import streamlit as st

from fsocore.study.settings import PAPER_COUNTS, ROWS, SEED, TrainSettings

_ROW_STOPS = (100, 500, 1500, 3000, 10_000, 30_000, 100_000, 300_000, 1_000_000)


def set_panel(name: str, place: str) -> dict[str, Any]:
    """The rows, the seed and, for the paper set, the regimes' shares."""
    default = TrainSettings()

    def kept(key: str) -> dict[str, Any]:
        return {"key": f"{place}:{key}", "persist_state": "session"}

    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        chosen: dict[str, Any] = {
            "rows": st.selectbox(
                ROWS.label, _ROW_STOPS, _ROW_STOPS.index(default.rows), "{:,}".format, width=140, **kept("rows")
            ),
            "seed": st.number_input(
                SEED.label, 0, int(SEED.high), default.seed, help=SEED.help, width=140, **kept("seed")
            ),
        }
        if name == "paper":
            with st.popover("Regime shares"):
                st.caption("Weights against each other. These start as the paper's counts.")
                shares = {
                    regime: st.number_input(regime.title(), 0, 100_000, count, 10, **kept(regime))
                    for regime, count in PAPER_COUNTS.items()
                }
            chosen["shares"] = None if shares == PAPER_COUNTS else shares
    return chosen
