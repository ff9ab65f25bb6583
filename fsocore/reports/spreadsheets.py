"""Several tables in one file: a workbook with a sheet for each, or one CSV that names each row's table."""

import io
import math
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any

from fsocore.tables.export import csv_bytes
from fsocore.tables.sheet import Sheet

_MOST_ROWS = 1_000_000
_OPTIONS = {
    "in_memory": True,
    "strings_to_formulas": False,
    "strings_to_urls": False,
    "default_date_format": "yyyy-mm-dd hh:mm",
}


def as_xlsx(sheets: Iterable[Sheet]) -> bytes:
    import xlsxwriter

    stream = io.BytesIO()
    with xlsxwriter.Workbook(stream, _OPTIONS) as workbook:
        bold = workbook.add_format({"bold": True})
        for sheet in sheets:
            for part, start in enumerate(range(0, max(len(sheet.rows), 1), _MOST_ROWS), 1):
                page = workbook.add_worksheet(sheet.name + f" {part}" * (part > 1))
                # Text in braces would still become an array formula.
                page.add_write_handler(str, lambda page, *cell: page.write_string(*cell))
                page.write_row(0, 0, [field.key for field in sheet.fields], bold)
                for place, row in enumerate(sheet.rows[start : start + _MOST_ROWS], 1):
                    page.write_row(place, 0, list(map(_finite, row)))
                page.freeze_panes(1, 0)
                page.set_column(0, len(sheet.fields) - 1, 24)
    return stream.getvalue()


def as_csv(sheets: Sequence[Sheet]) -> bytes:
    import pandas as pd

    records = [({"table": sheet.name} if len(sheets) > 1 else {}) | own for sheet in sheets for own in sheet.records()]
    return csv_bytes(pd.DataFrame([{key: _text(cell) for key, cell in own.items()} for own in records], dtype="str"))


def _finite(cell: Any) -> Any:
    return None if isinstance(cell, float) and not math.isfinite(cell) else cell


def _text(cell: Any) -> str | None:
    if _finite(cell) is None:
        return None
    return (
        f"{cell:.10g}"
        if isinstance(cell, float)
        else f"{cell:%Y-%m-%d %H:%M}"
        if isinstance(cell, datetime)
        else str(cell)
    )
