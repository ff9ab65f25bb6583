"""A table of links as rows of text."""

import re
from collections.abc import Collection
from difflib import get_close_matches

import numpy as np

from fsocore.errors import TableError, quote
from fsocore.network.project import COLUMNS, MAX_LINKS, NO_RADIO, TEXT_COLUMNS, Row
from fsocore.tables.header import squash
from fsocore.tables.numbers import read_numbers
from fsocore.tables.read import Source, read_table, reading

_OTHER_NAMES = {"link": "name", "linkname": "name", "weatherfile": "weather", "terminal": "preset"}
_OTHER_NAMES |= {
    "sitea": "a_site",
    "siteb": "b_site",
    "from": "a_site",
    "to": "b_site",
    "radiopolarization": "radio_polarisation",
}
for _end, _number in ("a1", "b2"):
    for _short, _long in (
        ("lat", "lat"),
        ("lat", "latitude"),
        ("lon", "lon"),
        ("lon", "longitude"),
        ("lon", "long"),
        ("lon", "lng"),
    ):
        _spellings = _end + _long, _long + _end, _long + _number, f"site{_end}{_long}"
        _OTHER_NAMES |= dict.fromkeys(_spellings, f"{_end}_{_short}")
_COLUMN_OF = {squash(column): column for column in COLUMNS} | _OTHER_NAMES
_STEMS = {
    squash(column.rpartition("_")[0]): column for column in COLUMNS if column not in TEXT_COLUMNS and column[1] != "_"
}
# What an exported table adds, which is worked out afresh.
RESULT_KEYS = [
    *("verdict", "meets_target", "availability_pct", "downtime_hours_a_year", "full_rate_pct", "backup_pct"),
    *("down_pct", "fix", "record", "record_distance_km", "bearing_deg", "clearance_m", "sun_minutes_a_year", "reason"),
]
_EXPORTED = "This file is an export. Only a .fsonet project keeps profiles, loss models and unnamed weather."
_MISSING = ("", "na", "n/a", "nan", "null", "none", "-", "–", "—", "?")
_COMPASS = re.compile(r"(\d+(?:[.,]\d+)?) ?°? ?([NSEW])", re.IGNORECASE)
_GUARDED = re.compile(r"^'(?=\s*[=@+\-])")


def columns_of(headers: Collection[str]) -> tuple[dict[str, str], list[str]]:
    """Our name for each header that has one, and notes on the rest. A near miss would leave a default in force."""
    found: dict[str, str] = {}
    others = []
    for header in headers:
        if column := _COLUMN_OF.get(squash(header)):
            if column in found.values():
                raise TableError(f"More than one column gives {column}. Remove one.")
            found[header] = column
        elif squash(header).startswith("availability") and "verdict" not in headers:
            raise TableError(
                f"Column {quote(header)} is a result, not an input. If it is the target, name it target_pct."
            )
        elif header not in RESULT_KEYS or "verdict" not in headers:
            others.append(header)
    for header in others:
        close = [_COLUMN_OF[name] for name in get_close_matches(squash(header), _COLUMN_OF, n=1, cutoff=0.8)]
        close += [
            column for stem, column in _STEMS.items() if stem and re.fullmatch(f"{stem}[a-z]{{0,4}}", squash(header))
        ]
        if unused := [column for column in close if column not in found.values()]:
            raise TableError(f"Column {quote(header)} is not known. Did you mean {unused[0]}? Rename or remove it.")
    notes = [f"These columns were not used: {', '.join(map(quote, others[:12]))}."] * bool(others)
    return found, notes + [_EXPORTED] * ("verdict" in headers)


def tidy(column: str, cell: object) -> str:
    """Without the apostrophe that keeps a name from running as a formula in a spreadsheet."""
    text = "" if cell is None else _GUARDED.sub("", " ".join(str(cell).split()))
    if column == "radio_ghz" and text.lower() in (NO_RADIO, "no", "off", "0"):
        return NO_RADIO
    if column == "radio_polarisation":
        text = {"v": "vertical", "h": "horizontal"}.get(text.lower(), text)
    if (match := _COMPASS.fullmatch(text)) and match[2].upper() in {"lat": "NS", "lon": "EW"}.get(column[2:], ""):
        return "-" * (match[2].upper() in "SW") + match[1].replace(",", ".")
    text = text.removesuffix("°") if column.endswith(("_lat", "_lon", "_deg")) else text
    is_kept = column == "name" or (column.endswith("_site") and text.isalpha())
    return "" if text.lower() in _MISSING and not is_kept else text


def check_count(count: int) -> None:
    if not 0 < count <= MAX_LINKS:
        raise TableError(f"It has {count:,} links. Allowed: 1 to {MAX_LINKS:,}.")


def read_link_table(source: Source, name: str, decimal: str | None = None) -> tuple[list[Row], list[str]]:
    table = read_table(source, lambda header: squash(header) in _COLUMN_OF, name)
    with reading(name):
        check_count(len(table))
        found, notes = columns_of(list(map(str, table.cells.columns)))
        if not {"length_km", "a_lat"} & set(found.values()):
            raise TableError("It needs the columns name, and a_lat, a_lon, b_lat and b_lon or else length_km.")
        columns = {}
        for header, column in found.items():
            texts = [tidy(column, cell) for cell in table.cells[header].tolist()]
            if column not in TEXT_COLUMNS:
                # Nothing here runs to thousands, so 99,999 has a decimal comma.
                largest = np.inf if column.endswith(("_m", "_nm")) else 1000
                values, _ = read_numbers(table, header, decimal, [column.rpartition("_")[2]], largest)
                texts = [
                    text if np.isnan(value) or text == NO_RADIO else f"{value:.12g}"
                    for text, value in zip(texts, values, strict=True)
                ]
            columns[column] = texts
    cells = (
        {column: text for column, text in zip(columns, row, strict=True) if text}
        for row in zip(*columns.values(), strict=True)
    )
    faults = np.where(table.has_extra_cells, "it has more cells than the header", "").tolist()
    return list(map(Row, table.lines.tolist(), cells, faults)), notes
