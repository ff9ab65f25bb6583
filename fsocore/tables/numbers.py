"""A column of text as numbers, with decimal commas, grouped digits and units understood."""

import re
import unicodedata
from collections.abc import Collection, Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from fsocore.errors import QuestionError, quote
from fsocore.quantities import DECIMAL
from fsocore.tables.header import squash
from fsocore.tables.read import Table

MISSING_WORDS = ("", "m", "na", "n/a", "#n/a", "nan", "null", "none", "-", "--", "–", "—", "missing")

_PLAIN = r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?0?[0-9]{1,2})?"
_NUMBER_AND_UNIT = re.compile(r"([-+]?[\d.,][\d.,' ]*?(?:[eE][-+]?0?\d{1,2})?)\s*([^\d.,' ].*)?", re.ASCII)
_MARKS = {"point": (".", ","), "comma": (",", ".")}
_SHAPES = {
    name: re.compile(rf"[-+]?([1-9]\d{{0,2}}([{group}' ]\d{{3}})+|\d+|(?=[{mark}]\d))([{mark}]\d*)?([eE].*)?")
    for name, (mark, group) in _MARKS.items()
}
_EVIDENCE_ROWS = 2000


class _Readings(NamedTuple):
    """A cell's value if the decimal mark is a point, and if it is a comma; NaN where it cannot be."""

    point: float
    comma: float


def is_missing(cells: "pd.Series[str]") -> NDArray[np.bool_]:
    return cells.str.strip().str.lower().isin(MISSING_WORDS).to_numpy()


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
    if table.cells[header].dtype.kind == "f":  # A column that a reader has worked out.
        return table.cells[header].to_numpy(copy=True), np.zeros(len(table), bool)
    codes, distinct = pd.factorize(table.cells[header])
    texts = pd.Series(distinct).str.strip().str.lstrip(prefixes + " ")
    # Nearly every cell is a plain number, and the same with either mark unless it ends in three decimals.
    is_plain = texts.str.fullmatch(_PLAIN).to_numpy()
    readings = np.full((len(texts), 2), np.nan)
    readings[is_plain] = np.asarray(pc.cast(pa.array(texts[is_plain]), pa.float64()))[:, None]
    points_are_decimal = table.points_are_decimal and decimal != "comma"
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
    marks = marks or _marks_shown(pd.unique(table.cells.head(_EVIDENCE_ROWS).to_numpy().ravel()))
    return marks.pop() if len(marks) == 1 else None


def _marks_shown(cells: Iterable[str]) -> set[str]:
    readings = (_read_cell(cell, ()) for cell in cells if "." in cell or "," in cell)
    return {"point" if np.isnan(comma) else "comma" for point, comma in readings if np.isnan(point) != np.isnan(comma)}
