"""Text for Streamlit, which reads nearly every label as Markdown."""

import re
from collections.abc import Sequence

from fsocore.tables.sheet import Sheet

_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
# What Markdown or Streamlit still turns into a link, icon or emoji after the backslashes are gone.
_AUTOMATIC = re.compile(r"(?<=:)(?=\S)|(?<=www)(?=\.)|(?=@)", re.IGNORECASE)
_WORD_JOINER = "\u2060"


def escape(text: str) -> str:
    """Show a user's text exactly as written."""
    return _PUNCTUATION.sub(r"\\\g<0>", _AUTOMATIC.sub(_WORD_JOINER, " ".join(text.split())))


def sheet_table(sheet: Sheet, most_rows: int | None = None) -> str:
    """Nothing for a sheet with no rows."""
    return markdown_table([list(map(escape, row)) for row in sheet.text(most_rows)]) if sheet.rows else ""


def markdown_table(rows: Sequence[Sequence[str]]) -> str:
    """The first row is the header; the cells must be our own words or already escaped."""
    header, *body = (f"| {' | '.join(row)} |" for row in rows)
    return "\n".join([header, "|:--" + "|--:" * (len(rows[0]) - 1) + "|", *body])
