"""Finding a column by name and reading it as numbers: with decimal commas, units, and loggers' codes for no reading."""

import re
import unicodedata
from collections.abc import Callable, Collection, Iterable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from fsocore.core.errors import QuestionError, TableError, did_you_mean, quote, quote_first
from fsocore.core.quantities import DECIMAL, counted, squash
from fsocore.tables.read import Table, is_text, text_of

MISSING_WORDS = (
    "",
    "m",
    "na",
    "n/a",
    "#n/a",
    "nan",
    "null",
    "none",
    "-",
    "--",
    "–",
    "—",
    "missing",
    "mq",
    "///",
    "////",
    "/////",
)

_PLAIN = r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?0?[0-9]{1,2})?"
_NUMBER_AND_UNIT = re.compile(r"([-+]?[\d.,][\d.,' ]*?(?:[eE][-+]?0?\d{1,2})?)\s*([^\d.,' ].*)?", re.ASCII)
_MARKS = {"point": (".", ","), "comma": (",", ".")}
_SHAPES = {
    name: re.compile(rf"[-+]?([1-9]\d{{0,2}}([{group}' ]\d{{3}})+|\d+|(?=[{mark}]\d))([{mark}]\d*)?([eE].*)?")
    for name, (mark, group) in _MARKS.items()
}
_EVIDENCE_ROWS = 2000

_CODES = (
    -99999,
    -9999.9,
    -9999,
    -7999,
    -999.99,
    -999.9,
    -999,
    -200,
    -99.99,
    -99.9,
    -99,
    999.9,
    999,
    9999,
    9999.9,
    99999,
)


# Metres of visibility can be any of these.
_AMONG_READINGS = (99, 999, 6999, 7777, 7999, 8888, 9999)

_SAMPLE_ROWS = 300
_TRUTH = {"true": 1.0, "yes": 1.0, "false": 0.0, "no": 0.0}
_COUNTER = re.compile(r"|unnamed\d*|no|nr|n|id|index|idx|row|record|sample|seq")


class _Readings(NamedTuple):
    """A cell's value if the decimal mark is a point, and if it is a comma; NaN where it cannot be."""

    point: float
    comma: float


def is_missing(cells: "pd.Series[Any]") -> NDArray[np.bool_]:
    return (cells.str.strip().str.lower().isin(MISSING_WORDS) if is_text(cells) else cells.isna()).to_numpy()


def by_distinct(
    cells: "pd.Series[Any] | NDArray[np.object_]", meaning: Callable[[str], float | None]
) -> NDArray[np.float64]:
    """Each cell's meaning, worked out once for each distinct text. None becomes NaN."""
    codes, distinct = pd.factorize(cells, use_na_sentinel=False)
    return np.array([meaning(text) for text in text_of(pd.Series(distinct)).tolist()], float)[codes]


def read_numbers(
    table: Table,
    header: str,
    decimal: str | None = None,
    units: Collection[str] = (),
    largest: float = np.inf,
    prefixes: str = "",
) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
    """The values, NaN where missing or unreadable, and which cells were unreadable.

    A cell may start with one of `prefixes`, and repeat the column's unit, as spelt in `units`.
    A cell such as 1,500 reads two ways: the rest of the table settles it, or the `largest` possible
    value does, or else it is refused.
    """
    cells, points_are_decimal = table.cells[header], table.points_are_decimal and decimal != "comma"
    if (plain := _all_plain(cells, points_are_decimal) if is_text(cells) else _typed_numbers(cells)) is not None:
        is_unreadable = np.isinf(plain)
        plain[is_unreadable] = np.nan
        return plain, is_unreadable
    codes, distinct = pd.factorize(cells)
    texts = pd.Series(distinct).str.strip().str.lstrip(prefixes + " ")
    # Nearly every cell is a plain number, and the same with either mark unless it ends in three decimals.
    is_plain = texts.str.fullmatch(_PLAIN).to_numpy()
    readings = np.full((len(texts), 2), np.nan)
    readings[is_plain] = np.asarray(pc.cast(pa.array(texts[is_plain]), pa.float64()))[:, None]
    doubtful = ~is_plain | (False if points_are_decimal else texts.str.fullmatch(r".*\.\d{3}").to_numpy())
    missing = is_missing(texts)
    if (doubtful := doubtful & ~missing).any():
        readings[doubtful] = [_read_cell(text, units) for text in texts[doubtful]]

    point, comma = readings[:, 0], readings[:, 1]
    values: NDArray[np.float64] = np.where(np.isnan(point), comma, point)
    two_ways = ~np.isnan(point) & ~np.isnan(comma) & (point != comma)
    if two_ways.any():
        mark = DECIMAL.check(decimal) if decimal else _mark_in_use(table, texts)
        if mark:
            values[two_ways] = (point if mark == "point" else comma)[two_ways]
        elif (np.abs(readings[two_ways]).max(axis=1) > largest).all():
            values[two_ways] = np.where(np.abs(point) < np.abs(comma), point, comma)[two_ways]
        else:
            row = int(np.argmax(two_ways[codes]))
            raise QuestionError(
                f"Line {table.lines[row]}: {quote(texts[codes[row]])} in {quote(header)} is either "
                f"{point[codes[row]]:g} or {comma[codes[row]]:g}",
                DECIMAL.name,
                DECIMAL.options,
            )
    return values[codes], (np.isnan(values) & ~missing)[codes]


def _typed_numbers(cells: "pd.Series[Any]") -> NDArray[np.float64]:
    """Infinite for a time, which is no number."""
    if cells.dtype.kind == "M":
        return np.where(cells.isna(), np.nan, np.inf)
    values = cells.to_numpy(float, copy=True)
    if cells.dtype != np.float32:
        return values
    # To the seven digits that single precision holds, or 99.9 would become 99.90000153.
    scale = 10 ** (
        6 - np.floor(np.log10(np.abs(values), where=np.isfinite(values) & (values != 0), out=np.zeros(len(values))))
    )
    return np.asarray((values * scale).round() / scale)


def _all_plain(cells: "pd.Series[str]", points_are_decimal: bool) -> NDArray[np.float64] | None:
    """Arrow reads a column of nothing but plain numbers and empty cells in one step."""
    if not cells[:: 1 + len(cells) // _EVIDENCE_ROWS].str.fullmatch(f"({_PLAIN})?").all():
        return None
    if not points_are_decimal and cells.str.contains(r"\.\d{3}$").any():
        return None
    values, start = np.empty(len(cells)), 0
    try:
        for chunk in pa.chunked_array(cells).chunks:
            values[start : (start := start + len(chunk))] = pc.if_else(pc.equal(chunk, ""), None, chunk).cast(
                pa.float64()
            )
    except pa.ArrowInvalid:
        return None
    values[np.abs(values) >= 1e100] = np.inf
    return values


def _read_cell(text: str, units: Collection[str]) -> _Readings:
    match = _NUMBER_AND_UNIT.fullmatch(unicodedata.normalize("NFKC", text[:60]).replace("−", "-").strip())
    if not match or (match[2] and squash(match[2]) not in units):
        return _Readings(np.nan, np.nan)
    return _Readings(
        *(
            float(re.sub(f"[{group}' ]", "", match[1]).replace(mark, "."))
            if _SHAPES[name].fullmatch(match[1])
            else np.nan
            for name, (mark, group) in _MARKS.items()
        )
    )


def _mark_in_use(table: Table, own_cells: "pd.Series[str]") -> str | None:
    """The one decimal mark that the column's unambiguous cells use, or failing that the table's."""
    marks = _marks_shown(own_cells[:_EVIDENCE_ROWS])
    marks = marks or _marks_shown(pd.unique(table.cells.head(_EVIDENCE_ROWS).select_dtypes("str").to_numpy().ravel()))
    return marks.pop() if len(marks) == 1 else None


def _marks_shown(cells: Iterable[str]) -> set[str]:
    readings = (_read_cell(cell, ()) for cell in cells if "." in cell or "," in cell)
    return {"point" if np.isnan(comma) else "comma" for point, comma in readings if np.isnan(point) != np.isnan(comma)}


def piled_code_rows(values: NDArray[np.float64], scale: float = 1.0) -> NDArray[np.bool_]:
    """Rows with a known code that could be a reading, but is far too common to be one.

    The values are `scale` times what was written. A code at the top of the other values, or one that fills much of
    the column, is the end of the scale.
    """
    found, known = np.zeros(len(values), bool), np.count_nonzero(~np.isnan(values))

    def rows_of(written: float) -> NDArray[np.bool_]:
        return (values > (written - 5e-4) * scale) & (values < (written + 5e-4) * scale)

    for code in _AMONG_READINGS:
        if (count := np.count_nonzero(is_code := rows_of(code))) < 3 or count > known / 5:
            continue
        near = sum(np.count_nonzero(rows_of(code + step)) for step in (-3, -2, -1, 2, 3, 4))
        is_among = np.count_nonzero(values > 1.01 * code * scale) > max(count, known // 20) and count > 2 + near
        if is_among or not (~is_code & (values >= code * scale / 1.5)).any():
            found |= is_code
    return found


def sentinel_rows(values: NDArray[np.float64], judged_on: NDArray[np.bool_] | None = None) -> NDArray[np.bool_]:
    """A known code counts only where it stands well apart from the column's other values, or those in some rows."""
    is_code = np.isin(values, _CODES)
    others = values[~is_code & ~np.isnan(values) & (True if judged_on is None else judged_on)]
    if not is_code.any() or not len(others):
        return is_code
    low, high = others.min(), others.max()
    gap = np.subtract(*np.percentile(others, [75, 25]))
    is_apart = (values < low - gap) | (values > high + max(gap, high - low)) | ((values < 0) & (low >= 0))
    return np.asarray(is_code & is_apart)


def matching_header(headers: Collection[str], wanted: str) -> str | None:
    """In any case or punctuation, and with or without a unit that came from a row of its own."""
    if wanted in headers:
        return wanted
    name = squash(wanted)
    close = [own for own in headers if squash(own) == name] + [
        own for own in headers if squash(own.partition(" (")[0]) == name
    ]
    return close[0] if close and name else None


def find_header_named(table: Table, wanted: str, other_names: Iterable[str] = ()) -> str:
    if (header := matching_header([*table.cells.columns, *other_names], wanted)) is None:
        raise no_such_column(wanted, list(table.cells.columns))
    return header


def no_such_column(wanted: str, headers: list[str]) -> TableError:
    listed = quote_first(headers, 20)
    return TableError(f"There is no column {quote(wanted)}.{did_you_mean(wanted, headers)} The columns are {listed}.")


def column_numbers(
    table: Table,
    header: str,
    decimal: str | None,
    notes: list[str],
    units: Collection[str] = (),
    judged_on: NDArray[np.bool_] | None = None,
) -> NDArray[np.float64] | None:
    """None for a column that is mostly text. Codes for no reading become NaN."""
    if squash(str(table.cells[header].iloc[0])) in _TRUTH:
        truth = table.cells[header].str.strip().str.lower().map(_TRUTH).to_numpy(float)
        if np.mean(~np.isnan(truth)) > 0.5:
            return np.asarray(truth, float)
    own = table.cells[[header]]
    filled = own[~is_missing(own[header])] if len(table) < _SAMPLE_ROWS else own
    sample = replace(table, cells=filled[:: 1 + len(filled) // _SAMPLE_ROWS])
    values, unreadable = read_numbers(sample, header, "point", units)
    if unreadable.sum() > np.isfinite(values).sum():
        return None
    values, unreadable = read_numbers(table, header, decimal, units)
    if unreadable.sum() >= np.isfinite(values).sum():
        return None
    is_code = sentinel_rows(values, judged_on)
    for rows, problem in ((unreadable, "text"), (is_code, "a logger's code for no reading")):
        if rows.any():
            first = int(np.argmax(rows))
            notes.append(
                f"In {counted(int(rows.sum()), 'row')}, {quote(header)} holds {problem}, which counts as missing: "
                f"see {quote(table.cells[header].iloc[first])} on line {table.lines[first]}."
            )
    return np.where(is_code, np.nan, values)


def not_numbers(table: Table, header: str) -> TableError:
    filled = table.cells[header][~is_missing(table.cells[header])]
    holds = f"holds text such as {quote(filled.iloc[0])}" if len(filled) else "is empty"
    return TableError(f"Column {quote(header)} {holds}. Choose a column of numbers.")


def counts_rows(header: str, values: NDArray[np.float64]) -> bool:
    return bool(_COUNTER.fullmatch(squash(header)) and pd.Series(values).dropna().is_unique)
