"""Everything that a network's result depends on, with its table of links as rows of text."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches
from typing import NamedTuple

import numpy as np

from fsocore.core.errors import TableError, quote
from fsocore.core.quantities import LINK_RULES, PATH, counted, squash
from fsocore.link.budget import Link
from fsocore.link.radio import RADIO_KEYS, Radio
from fsocore.physics.attenuation import BASELINE, Models
from fsocore.tables.columns import read_numbers
from fsocore.tables.read import Source, read_table, reading
from fsocore.terrain.sight import Profile
from fsocore.weather.record import Record

MAX_LINKS = 50_000
NO_RADIO = "none"
TEXT_COLUMNS = ("name", "a_site", "b_site", "weather", "preset", "radio_polarisation", "tracking")
COLUMNS = tuple(
    dict.fromkeys(
        ["name", "a_site", "b_site", *PATH, "length_km", "weather", "preset", "target_pct", *RADIO_KEYS, *LINK_RULES]
    )
)

_OTHER_NAMES = {"link": "name", "linkname": "name", "weatherfile": "weather", "terminal": "preset"}
_OTHER_NAMES |= {
    "sitea": "a_site",
    "siteb": "b_site",
    "from": "a_site",
    "to": "b_site",
    "radiopolarization": "radio_polarisation",
}
_AXIS_OF = {"lat": "lat", "latitude": "lat", "lon": "lon", "longitude": "lon", "long": "lon", "lng": "lon"}
_OTHER_NAMES |= {
    spelling: f"{end}_{axis}"
    for end, number in ("a1", "b2")
    for word, axis in _AXIS_OF.items()
    for spelling in (end + word, word + end, word + number, f"site{end}{word}")
}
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

_HEADER = "name,a_site,b_site,a_lat,a_lon,b_lat,b_lon,a_height_m,b_height_m,weather,preset,target_pct,radio_ghz\n"
_BAGHDAD = """
Exchange to Bank,Exchange,Bank,33.3152,44.3661,33.3153,44.3697,40,35,iraq,paper,99.9,
Bank to Hospital,Bank,Hospital,33.3153,44.3697,33.3228,44.3742,35,30,iraq,paper,99.5,
Hospital to University,Hospital,University,33.3228,44.3742,33.3266,44.3561,30,28,iraq,paper,99.9,80
University to Exchange,University,Exchange,33.3266,44.3561,33.3152,44.3661,28,40,iraq,paper,99.9,
Exchange to Data centre,Exchange,Data centre,33.3152,44.3661,33.3051,44.3583,40,25,iraq,tracked-long-haul,99.9,
"""
_NEW_YORK = """
Downtown to Brooklyn Heights,Downtown,Brooklyn Heights,40.7061,-74.0087,40.6966,-73.9952,180,60,jfk,paper,99.9,80
Brooklyn Heights to Navy Yard,Brooklyn Heights,Navy Yard,40.6966,-73.9952,40.7003,-73.9731,60,55,jfk,paper,99.9,
Navy Yard to Lower East Side,Navy Yard,Lower East Side,40.7003,-73.9731,40.7138,-73.9838,55,70,lga,paper,99.9,80
Lower East Side to Downtown,Lower East Side,Downtown,40.7138,-73.9838,40.7061,-74.0087,70,180,lga,tracked-long-haul,97,
Downtown to Jersey City,Downtown,Jersey City,40.7061,-74.0087,40.7155,-74.0338,180,120,ewr,paper,99.99,80
Jersey City to Liberty Harbor,Jersey City,Liberty Harbor,40.7155,-74.0338,40.7150,-74.0365,120,90,ewr,paper,99.5,
"""
EXAMPLES = {"new-york": "New York, on real weather", "baghdad": "Baghdad, on the synthetic year"}
_TABLES = {"new-york": _NEW_YORK, "baghdad": _BAGHDAD}


class Row(NamedTuple):
    """One link as it was written, without its empty cells. `number` is its place in its file."""

    number: int
    cells: Mapping[str, str]
    fault: str = ""


@dataclass(frozen=True)
class Project:
    """`link`, `radio` and `target_pct` fill in what a row leaves empty.

    `records` holds the weather that came with the project, or why it could not be read, by the name that rows use.
    `model` names a stored model. That belongs to one machine, so it is not saved with the project.
    """

    name: str
    rows: tuple[Row, ...]
    records: Mapping[str, Record | str] = field(default_factory=dict)
    profiles: Mapping[str, Profile] = field(default_factory=dict)
    link: Link = field(default_factory=Link)
    radio: Radio | None = None
    target_pct: float = 99.9
    rain_peaks: bool = True
    models: Models = BASELINE
    visibility_kind: str = "auto"
    notes: tuple[str, ...] = ()
    model: str = ""

    def __repr__(self) -> str:
        return f"Project {self.name}: {counted(len(self.rows), 'link')}, with a target of {self.target_pct:g}%"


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
    notes = [f"These columns were not used: {', '.join(map(quote, others[:12]))}."] if others else []
    return found, notes + ([_EXPORTED] if "verdict" in headers else [])


def tidy(column: str, cell: object) -> str:
    """Without the apostrophe that keeps a name from running as a formula in a spreadsheet."""
    text = "" if cell is None else _GUARDED.sub("", " ".join(str(cell).split()))
    if column == "radio_ghz" and text.lower() in (NO_RADIO, "no", "off", "0"):
        return NO_RADIO
    if column == "radio_polarisation":
        text = {"v": "vertical", "h": "horizontal"}.get(text.lower(), text)
    if (match := _COMPASS.fullmatch(text)) and match[2].upper() in {"lat": "NS", "lon": "EW"}.get(column[2:], ""):
        return ("-" if match[2].upper() in "SW" else "") + match[1].replace(",", ".")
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


_PROFILES = {
    "new-york": {"Brooklyn Heights to Navy Yard": Profile((0, 0.5, 1.1, 1.9), (20, 22, 12, 3), (0.4, 0.9), (45, 38))},
    "baghdad": {"Exchange to Data centre": Profile((), (), (0.3, 0.8, 1.0), (24, 27, 18))},
}


def example(name: str) -> Project:
    rows, _ = read_link_table((_HEADER + _TABLES[name].lstrip()).encode(), name)
    numbered = tuple(row._replace(number=number) for number, row in enumerate(rows, 1))
    note = "This network is an example: its sites, heights and profiles are made up."
    return Project(EXAMPLES[name], numbered, profiles=_PROFILES[name], notes=(note,))
