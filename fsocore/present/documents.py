"""A report as a file: a printable page, a workbook or a CSV. Several are written all or none."""

import io
import math
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack
from datetime import date, datetime
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fsocore.core.errors import TableError, quote
from fsocore.present.report import Report, Sheet
from fsocore.tables.files import check_spares, csv_bytes, replacing
from fsocore.version import __version__

if TYPE_CHECKING:
    from jinja2 import Environment

_MOST_ROWS = 1_000_000
_OPTIONS = {
    "in_memory": True,
    "strings_to_formulas": False,
    "strings_to_urls": False,
    "default_date_format": "yyyy-mm-dd hh:mm",
}
# What every report can be written as.
_MAKERS: dict[str, Callable[[Report], bytes]] = {
    ".html": lambda report: render("document.html", report).encode(errors="replace"),
    ".xlsx": lambda report: as_xlsx(report.sheets()),
    ".csv": lambda report: as_csv(report.sheets()),
}


def check_endings(paths: Iterable[Path], more_endings: Iterable[str] = (), inputs: Iterable[Path] = ()) -> None:
    sources, endings = [source for source in inputs if source.exists()], dict.fromkeys([*_MAKERS, *more_endings])
    for path in paths:
        if _ending(path) not in endings:
            raise TableError(f"Cannot write {quote(path.name)}. End its name with {' or '.join(endings)}.")
        check_spares(path, sources)


def write_all(report: Report, paths: Iterable[Path]) -> None:
    with ExitStack() as drafts:
        for path in dict.fromkeys(paths):
            drafts.enter_context(replacing(path)).write_bytes(document(report, _ending(path)))


def document(report: Report, ending: str) -> bytes:
    return report.files[ending]() if ending in report.files else _MAKERS[ending](report)


def _ending(path: Path) -> str:
    return ".html" if path.suffix.lower() == ".htm" else path.suffix.lower()


def render(template: str, report: Report) -> str:
    """Whatever goes in is escaped, except charts."""
    return _environment().get_template(template).render(report=report, version=__version__, today=date.today())


@cache
def _environment() -> "Environment":
    from jinja2 import Environment, PackageLoader, StrictUndefined
    from markupsafe import Markup

    def svg(chart: Any) -> Markup:
        from fsocore.present.svg import as_svg

        return Markup(as_svg(chart))

    environment = Environment(
        loader=PackageLoader("fsocore.present"), autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    environment.filters |= {"svg": svg, "kind": lambda block: type(block).__name__}
    return environment


def as_xlsx(sheets: Iterable[Sheet]) -> bytes:
    import xlsxwriter

    stream = io.BytesIO()
    with xlsxwriter.Workbook(stream, _OPTIONS) as workbook:
        bold = workbook.add_format({"bold": True})
        for sheet in sheets:
            for part, start in enumerate(range(0, max(len(sheet.rows), 1), _MOST_ROWS), 1):
                page = workbook.add_worksheet(f"{sheet.name} {part}" if part > 1 else sheet.name)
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
