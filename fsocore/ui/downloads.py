"""Download buttons that build their file only when clicked."""

from collections.abc import Callable
from typing import Any

import streamlit as st


def table_download(label: str, file_name: str, records: Callable[[], list[dict[str, Any]]]) -> None:
    def build() -> bytes:
        import pandas as pd

        from fsocore.tables.export import csv_bytes

        return csv_bytes(pd.DataFrame(records()))

    st.download_button(label, build, file_name, "text/csv", key=file_name, on_click="ignore")
