"""A report on a page: its text, figures, tables, charts and downloads.

`st.plotly_chart` discards and rebuilds a chart whenever its data change, which blinks and takes about
twice as long. `chart_grid.js` hands the new figure to the chart that is already there.
"""

import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import streamlit as st

from fsocore.present.report import (
    LOOKS,
    Block,
    Bullets,
    Chart,
    Charts,
    Columns,
    Figure,
    Report,
    Section,
    Sheet,
    SmallPrint,
)
from fsocore.ui import controls
from fsocore.ui.routes import SCRIPT_NAME

if TYPE_CHECKING:
    import pandas as pd

_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
# What Markdown or Streamlit still turns into a link, icon or emoji after the backslashes are gone.
_AUTOMATIC = re.compile(r"(?<=:)(?=\S)|(?<=www)(?=\.)|(?=@)", re.IGNORECASE)
_WORD_JOINER = "\u2060"
_GRID_HEADER_PX, _GRID_ROW_PX = 38, 35

_SCRIPT, _STYLE = (Path(__file__).with_name(f"chart_grid.{kind}").read_text("utf-8") for kind in ("js", "css"))


def show_lead(report: Report) -> None:
    alert(report.verdict, report.lead, report.headline)
    show_figures(report.figures)


def alert(verdict: str, lead: str, *paragraphs: str) -> None:
    text = "\n\n".join(map(escape, filter(None, paragraphs)))
    getattr(st, LOOKS[verdict].alert)(f"**{escape(lead)}.** {text}" if lead else text)


def badge(verdict: str) -> str:
    return f":{LOOKS[verdict].colour}-badge[{verdict}]"


def show_figures(figures: Sequence[Figure]) -> None:
    row = st.container(horizontal=True, key="five_figures" if len(figures) > 4 else "figures")
    for label, value, beside, meaning in figures:
        plain: dict[str, Any] = {"delta_color": "off", "delta_arrow": "off", "border": True}
        row.metric(escape(label), escape(value), escape(beside) or None, help=meaning or None, **plain)


def show_small_print(report: Report) -> None:
    """Its source and notes. That a model is not for planning stands out."""
    from fsocore.ml.study.results import NOT_FOR_PLANNING

    if NOT_FOR_PLANNING in report.notes:
        lead, _, reason = NOT_FOR_PLANNING.partition(": ")
        st.markdown(f":orange-badge[{lead}] :small[{reason[0].upper()}{reason[1:]}]")
    st.caption(escape(" ".join([report.source, *(note for note in report.notes if note != NOT_FOR_PLANNING)])))


def show_section(section: Section) -> None:
    if section.is_detail:
        controls.folded(st.expander, section.title, lambda: show_blocks(*section.blocks()))
    else:
        st.subheader(section.title, anchor=False)
        show_blocks(*section.blocks())


def show_blocks(*blocks: Block) -> None:
    """An empty one still takes its place, because a chart that changes its place is drawn afresh."""
    for block in blocks:
        match block:
            case str(text):
                st.markdown(escape(text))
            case SmallPrint(text):
                st.caption(escape(text))
            case Bullets(lines):
                st.caption("\n".join(f"- {escape(line)}" for line in lines))
            case Charts(key, make):
                chart_grid(make(), key)
            case Columns(columns, widths):
                for column, own in zip(st.columns(widths or len(columns), gap="medium"), columns, strict=True):
                    with column:
                        show_blocks(*own)
            case Sheet():
                st.markdown(markdown_table([list(map(escape, row)) for row in block.text()]) if block.rows else "")
                if block.file_name and block.rows:
                    table_download("Download as CSV", block.file_name, block.records)


def sheet_frame(sheet: Sheet) -> "pd.DataFrame":
    import pandas as pd

    header, *rows = sheet.text()
    return pd.DataFrame(rows, columns=header)


def show_grid(frame: "pd.DataFrame", most_px: int, columns: dict[str, Any] | None = None) -> None:
    """As high as its rows, and it scrolls past `most_px`."""
    height = min(_GRID_HEADER_PX + _GRID_ROW_PX * len(frame), most_px)
    st.dataframe(frame, hide_index=True, height=height, column_config=columns)


def document_download(report: Report, label: str, file_name: str, **look: Any) -> None:
    """The kind of file goes by the ending of its name. It is made only when the button is clicked."""

    def build() -> bytes:
        from fsocore.present.documents import document

        return document(report, Path(file_name).suffix)

    st.download_button(label, build, file_name, key=file_name, on_click="ignore", **look)


def escape(text: str) -> str:
    """Show a user's text exactly as written."""
    return _PUNCTUATION.sub(r"\\\g<0>", _AUTOMATIC.sub(_WORD_JOINER, " ".join(text.split())))


def markdown_table(rows: Sequence[Sequence[str]]) -> str:
    """The first row is the header; the cells must be our own words or already escaped."""
    header, *body = (f"| {' | '.join(row)} |" for row in rows)
    return "\n".join([header, "|:--" + "|--:" * (len(rows[0]) - 1) + "|", *body])


def table_download(label: str, file_name: str, records: Callable[[], Any]) -> None:
    """`records` gives a DataFrame, or a list with a dictionary for each row."""

    def build() -> bytes:
        import pandas as pd

        from fsocore.tables.files import csv_bytes

        return csv_bytes(pd.DataFrame(records()))

    st.download_button(label, build, file_name, "text/csv", key=file_name, on_click="ignore")


def chart_grid(figures: Sequence[Chart], key: str, on_pick: Callable[[int], None] | None = None) -> None:
    """Two across where there is room. Titles and legends are drawn as plain text, above each chart.

    A click on a point gives `on_pick` its `customdata`.
    """

    def picked() -> None:
        if on_pick and isinstance(value := st.session_state[key].get("picked"), int):
            on_pick(value)

    events: dict[str, Any] = {"on_picked_change": picked} if on_pick else {}
    component = st.components.v2.component("chart_grid", js=_SCRIPT, css=_STYLE, isolate_styles=False)
    # A list: for anything else Streamlit imports pandas to look for tables in it.
    component(
        key=key,
        data=[SCRIPT_NAME, *(figure.as_json() for figure in figures)],
        **events,
    )
