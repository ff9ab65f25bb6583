"""Download buttons that build their file only when clicked."""

from collections.abc import Callable, Sequence
from typing import Any

import streamlit as st

from fsocore.ui.text import escape, markdown_table


def table_download(label: str, file_name: str, records: Callable[[], Any]) -> None:
    """`records` gives a DataFrame, or a list with a dictionary for each row."""

    def build() -> bytes:
        import pandas as pd

        from fsocore.tables.export import csv_bytes

        return csv_bytes(pd.DataFrame(records()))

    st.download_button(label, build, file_name, "text/csv", key=file_name, on_click="ignore")


def rows_with_download(rows: Sequence[Sequence[str]], file_name: str) -> None:
    """A table of text whose first row is the header."""
    st.markdown(markdown_table([[escape(cell) for cell in row] for row in rows]))
    table_download("Download as CSV", file_name, lambda: [dict(zip(rows[0], row, strict=True)) for row in rows[1:]])
