"""Which column of a table holds which weather quantity: as the user says, as its format has it, or by its name.

Nothing that could add to the loss is passed over without a question.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

import numpy as np

from fsocore.core.arrays import Flags, Floats
from fsocore.core.errors import ColumnQuestionError, QuestionError, TableError, quote
from fsocore.core.notes import Note
from fsocore.core.quantities import CEILING, VISIBILITY_UNIT, WEATHER, squash
from fsocore.tables.columns import by_distinct, find_header_named, is_missing, matching_header, read_numbers
from fsocore.tables.importing import IGNORE, TIME, FileKind, Import
from fsocore.tables.read import Table
from fsocore.weather.columns import (
    TOTAL,
    UNIT_NAMES,
    UNITS,
    WMO_4377,
    Column,
    may_be_coded,
    recognise,
    settle_unit,
    unit_of,
)

VISIBILITY = "visibility_km"
NUMBERS = WEATHER | {name: replace(WEATHER["rain_mm_h"], name=name) for name in ("precipitation_mm_h", TOTAL)}
NUMBERS[CEILING.name] = CEILING

_RATES = {"mm_h": "mm/h", "in_h": "in/h", "mm_min": "mm/min"}
_TOTALS = {"step_mm": "mm since the row before", "step_in": "inches since the row before"}
_TOTALS |= {"hour_mm": "mm in the hour", "hour_in": "inches in the hour", "hour_tenths": "tenths of a mm in the hour"}
# For each quantity: how its meanings start, its label, and their endings with the unit that each stands for.
_MEASURED = {
    VISIBILITY: ("visibility", "Visibility", UNIT_NAMES),
    "rain_mm_h": ("rain", "Rain", _RATES),
    "snow_mm_h": ("snow", "Snow as water", _RATES),
    "precipitation_mm_h": ("precipitation", "Rain or snow", _RATES),
    TOTAL: ("precipitation", "Total of rain or snow", _TOTALS),
    "dust_mg_m3": ("dust", "Dust", {"mg_m3": "mg/m³", "ug_m3": "µg/m³"}),
    "temperature_c": ("temperature", "Air temperature", {"c": "°C", "f": "°F", "k": "K", "tenths_c": "tenths of a °C"}),
    "humidity_pct": ("humidity", "Relative humidity", {"pct": "%"}),
    "wind_m_s": (
        "wind",
        "Wind",
        {"m_s": "m/s", "km_h": "km/h", "kt": "knots", "mph": "mph", "tenths_m_s": "tenths of a m/s"},
    ),
    "pressure_hpa": (
        "pressure",
        "Pressure",
        {"hpa": "hPa", "kpa": "kPa", "pa": "Pa", "inhg": "inHg", "mmhg": "mmHg", "tenths_hpa": "tenths of a hPa"},
    ),
    "ceiling_m": ("ceiling", "Cloud ceiling", {"m": "metres", "ft": "feet"}),
}
_IN_WORDS = {
    "cause": "Present weather, in words or METAR codes",
    "wmo_ww": "Present weather, WMO code table 4677",
    "wmo_wawa": "Present weather, WMO code table 4680",
    "metar": "A whole METAR",
    "month": "Month",
    "season": "Season",
    "station": "Station or device",
    "latitude": "Latitude",
    "longitude": "Longitude",
}
_COLUMNS = {name: Column("", name) for name in (TIME, *_IN_WORDS)} | {
    f"{start}_{unit}": Column("", quantity, UNITS[quantity][squash(unit)])
    for quantity, (start, _, units) in _MEASURED.items()
    for unit in units
}
_LABELS = {
    f"{start}_{end}": f"{label}, {unit}" for start, label, units in _MEASURED.values() for end, unit in units.items()
}
WEATHER_FILE = FileKind("weather", {TIME: "Time", **_LABELS, **_IN_WORDS})

_UNIT_AT_END = re.compile(r"[(\[_ ]([^(\[_ ]+)$")
_OUR_OWN = re.compile(r"^(used_|input_|if_dust)")
_NO_AMOUNT = re.compile("depth|prob|chance|flag|type|durat|cover|höhe|dauer|quality")
_WORDS_FOR = {
    "rain": "rain|precip|précip|prcp|regen(?!er)|niederschlag|neerslag|pluie|pluvi|lluvia|chuva|pioggia"
    "|opad|осадк|дожд|降水|雨",
    "snow": "snow|schnee|sneeuw|neige|nieve|neve(?![a-z])|снег|雪",
    "dust": "dust|staub|poussi|polvo|пыл",
}
_RATE_UNIT = re.compile(
    r"((?<![a-z])[mc]m[\W_]*(per|p)?|(?<![a-z])in(ch|ches)?\s*(/|_|per)|l/m[2²])[\W_]*(h|hr|hours?|min|std)(?![a-z])|мм/ч"
)
_MASS_UNIT = re.compile(r"g[\W_]*m[\W_]*[3³]")
_COVERED_BY = {"rain": {"rain_mm_h", "precipitation_mm_h", TOTAL}, "dust": {"dust_mg_m3"}}
_COVERED_BY["snow"] = {"snow_mm_h", "precipitation_mm_h", TOTAL}

# Loggers write these for "no reading". Taken as numbers they would be very clear air.
_MISSING_VISIBILITY_CODES = (99.9, 99.99, 99.999, 99999)
_AS_REPORTED = re.compile(
    r"(?:[<≤>≥mp]|less than|under|below|more than|over)? ?"
    r"(?:(?:(\d) )?(\d\d?)/(2|4|8|16)|(\d{1,5}(?:\.\d\d?)?))\+?",
    re.ASCII,
)
# Fewer rows than this can be whole kilometres by chance, if their header says so.
_LEAST_CODED_ROWS = 20


class NoVisibilityError(TableError):
    """The table is not one of visibilities at all."""


class NoVisibilityQuestionError(QuestionError, NoVisibilityError):
    """Or it has them under a name that is not known."""


def column_as(header: str, meaning: str) -> Column:
    return replace(_COLUMNS[meaning], header=header)


def meaning_of(column: Column) -> str:
    """Or a few words, for a column that is not among the meanings."""
    bare = Column("", column.quantity, column.conversion)
    found = (meaning for meaning, own in _COLUMNS.items() if own == bare)
    return next(found, None) or f"{_MEASURED[column.quantity][1]}, in a unit that is not known"


def show_taken(step: Import, columns: Mapping[str, Column]) -> None:
    for column in columns.values():
        step.take([column.source or column.header], meaning_of(column))


def offer_times(step: Import, headers: Iterable[str]) -> None:
    """A time format that comes without a column is for those that are named as a time."""
    if step.answers.time_format:
        step.take((own for own in headers if (column := recognise(own)) and column.quantity == TIME), TIME)


def chosen_columns(step: Import) -> dict[str, Column]:
    found: dict[str, Column] = {}
    for header, meaning in step.answers.columns.items():
        if meaning in _COLUMNS and meaning != TIME:
            column = column_as(header, meaning)
            if (first := found.setdefault(column.quantity, column)) is not column:
                doubt = f"Both {quote(first.header)} and {quote(header)} are said to hold the same, and only one can"
                raise ColumnQuestionError(doubt, first.header, [IGNORE])
    return found


def find_columns(table: Table, step: Import, usual: Mapping[str, str] = {}, by_name: bool = True) -> dict[str, Column]:
    """The column for each quantity. `usual` has the meanings that the file's format gives, by header."""
    free = [header for header in step.rows if header not in step.answers.columns]
    offered = [column_as(header, usual[header]) for header in usual if header in free]
    # A rate wins over a total in mm beside it, and a cause over a description of the sky.
    offered += sorted(
        filter(None, (recognise(header) for header in free if by_name and header not in usual)),
        key=lambda column: (column.conversion is None, column.is_free_text),
    )
    found = chosen_columns(step)
    for column in offered:
        if column.quantity != VISIBILITY and (column.conversion or column.quantity not in UNITS):
            found.setdefault(column.quantity, column)
    show_taken(step, found)
    offer_times(step, (column.header for column in offered))
    visibilities = [column for column in offered if column.quantity == VISIBILITY]
    visibilities = [column for column in visibilities if column.header in usual] or visibilities
    if VISIBILITY not in found and (one := _one_visibility(table, step, visibilities)):
        found = {quantity: own for quantity, own in found.items() if own.header != one.header} | {VISIBILITY: one}
        show_taken(step, found)
    return found


def _one_visibility(table: Table, step: Import, offered: list[Column]) -> Column | None:
    # One answer serves several files, of which only some may need it.
    if (wanted := step.answers.visibility_column) and (header := matching_header(step.rows, wanted)) is not None:
        offered = [column for column in offered if column.header == header] or [Column(header, VISIBILITY)]
    if len(offered) > 1:
        offered = [column for column in offered if not is_missing(table.cells[column.header]).all()] or offered[:1]
    if len(offered) > 1:
        raise QuestionError("Several columns hold visibility", "visibility_column", [own.header for own in offered])
    if not offered:
        return None
    ending = _UNIT_AT_END.search(offered[0].header.strip())
    return replace(
        offered[0], conversion=offered[0].conversion or UNITS[VISIBILITY].get(squash(ending[1] if ending else ""))
    )


def require_visibility(table: Table, step: Import, columns: Mapping[str, Column]) -> None:
    if VISIBILITY in columns or "metar" in columns:
        return
    if wanted := step.answers.visibility_column:
        try:
            find_header_named(table, wanted)
        except TableError as error:
            raise NoVisibilityError(*error.args) from None
    if others := [header for header in step.rows if header not in step.taken]:
        doubt = "It has no visibility column. If it has one under another name"
        raise NoVisibilityQuestionError(doubt, "visibility_column", others)
    raise NoVisibilityError("It has no visibility column. It needs visibility, or METARs.")


def _shown_by(header: str) -> tuple[str | None, bool]:
    """What a header is named for, of rain, snow and dust, and whether it has the unit of a rate."""
    name = header.lower()
    holds = next((word for word, forms in _WORDS_FOR.items() if re.search(f"(?<![a-z])({forms})", name)), None)
    return holds, bool(_RATE_UNIT.search(name) or (holds == "dust" and _MASS_UNIT.search(name)))


def could_add_loss(header: str) -> bool:
    return any(_shown_by(header))


def passed_over(table: Table, step: Import, columns: Mapping[str, Column], by_name: bool) -> Iterator[Note]:
    """Asks about a column that has a rate's unit or, `by_name`, that holds amounts and is named for them."""
    for header in step.rows:
        name, (holds, is_rate) = header.lower(), _shown_by(header)
        if header in step.taken or _OUR_OWN.match(name):
            continue
        is_named = by_name and holds and not _NO_AMOUNT.search(name) and not _COVERED_BY[holds] & set(columns)
        if not (is_rate or is_named) or is_missing(table.cells[header]).all():
            continue
        values, unreadable = read_numbers(table, header, "point")
        if is_rate or (values > 0).any():
            seems = f"seems to hold {holds}" if holds else "has the unit of a rate of rain or snow"
            doubt = f"Column {quote(header)} {seems}, which could take the link down. Say what it holds"
            raise ColumnQuestionError(doubt, header, [*_likeliest_first(name, holds or "rain", is_rate), IGNORE])
        if unreadable.any():
            yield Note("column_not_used", header=header, holds=holds)


def _likeliest_first(name: str, holds: str, is_rate: bool) -> list[str]:
    if holds == "dust":
        return ["dust_ug_m3", "dust_mg_m3"] if re.search("[uµμ]g", name) else ["dust_mg_m3", "dust_ug_m3"]
    unit = "in" if re.search(r"(?<![a-z])in(ch|ches)?(?![a-z])", name) and "mm" not in name else "mm"
    ending = "mm_min" if re.search(r"mm[\W_]*min", name) else f"{unit}_h"
    rates = [f"{start}_{ending}" for start in dict.fromkeys([holds, "precipitation", "rain", "snow"])]
    totals = [f"precipitation_{period}_{unit}" for period in ("step", "hour")]
    return rates if is_rate else [*totals, *rates]


def read_column(table: Table, column: Column, decimal: str | None) -> tuple[Floats, Flags]:
    """A column's numbers in its own unit, NaN where missing or unreadable, and which cells were unreadable."""
    written, unreadable = column.written or _parsed(table, column, decimal)
    if column.quantity == VISIBILITY:
        is_fine_unit = column.conversion is not None and column.conversion.scale < 0.1
        codes = _MISSING_VISIBILITY_CODES[-1:] if is_fine_unit else _MISSING_VISIBILITY_CODES
        if (is_code := np.isin(written, codes)).any():
            written = np.where(is_code, np.nan, written)
    return written, unreadable


def _parsed(table: Table, column: Column, decimal: str | None) -> tuple[Floats, Flags]:
    conversion, is_visibility = column.conversion, column.quantity == VISIBILITY
    written, unreadable = read_numbers(
        table,
        column.header,
        decimal,
        units=[unit for unit, other in UNITS[column.quantity].items() if conversion in (other, None)],
        largest=conversion.from_ours(NUMBERS[column.quantity].high) if conversion else np.inf,
        prefixes="<>≤≥" if is_visibility else "",
    )
    if is_visibility and unreadable.any():
        written[unreadable] = by_distinct(table.cells[column.header][unreadable], _reported_number)
        unreadable &= np.isnan(written)
    return written, unreadable


def _reported_number(text: str) -> float | None:
    """Visibility as reports write it: 1 3/4, M1/4, less than 100 or 10+."""
    if not (match := _AS_REPORTED.fullmatch(text.strip().lower())):
        return None
    whole, numerator, denominator, plain = match.groups()
    return float(plain) if plain else int(whole or 0) + int(numerator) / int(denominator)


def read_visibility(table: Table, step: Import, column: Column, may_be_code: bool) -> Column:
    """With its numbers, so that checking them and converting them take one parse."""
    given, stated = step.answers.visibility_unit, unit_of(column)
    likely = replace(column, conversion=column.conversion or UNITS[VISIBILITY].get(given or ""))
    column = replace(column, written=(written := _parsed(table, likely, step.answers.decimal)))
    is_settled = column.header in step.answers.columns or WMO_4377 in (given, stated) or not may_be_code
    if not is_settled and not (stated and len(table) < _LEAST_CODED_ROWS) and may_be_coded(written[0]):
        doubt = (
            f"{quote(column.header)} holds whole numbers that go past 55 but never take 51 to 55. That is how WMO "
            "code table 4377 writes visibility, and there 1 means 100 m. Say whether it is that code or a distance"
        )
        raise ColumnQuestionError(doubt, column.header, [f"visibility_{own}" for own in (WMO_4377, "km", "mi", "m")])
    return column


def with_unit(table: Table, step: Import, column: Column, given_wins: bool) -> tuple[Column, Note | None]:
    """For a record, whose many values show when a unit is wrong."""
    stated, given, is_chosen = unit_of(column), step.answers.visibility_unit, column.header in step.answers.columns
    likely = replace(column, conversion=column.conversion or UNITS[VISIBILITY].get(given or ""))
    written, _ = read_column(table, likely, None)
    try:
        unit, note = settle_unit(
            column.header, written, *((None, stated) if is_chosen else (stated, given)), given_wins
        )
    except QuestionError as question:
        if not is_chosen:
            raise
        units = [f"visibility_{own}" for own in VISIBILITY_UNIT.options if own != stated]
        raise ColumnQuestionError(question.doubt, column.header, units) from None
    return replace(column, conversion=UNITS[VISIBILITY][unit]), note
