"""Finding a column by name, and reading one of any quantity."""

import re
from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fsocore.errors import TableError, did_you_mean, quote
from fsocore.quantities import counted
from fsocore.tables.header import squash
from fsocore.tables.numbers import is_missing, read_numbers
from fsocore.tables.read import Table
from fsocore.tables.sentinels import sentinel_rows

_SAMPLE_ROWS = 300
_TRUTH = {"true": 1.0, "yes": 1.0, "false": 0.0, "no": 0.0}
_COUNTER = re.compile(r"|unnamed\d*|no|nr|n|id|index|idx|row|record|sample|seq")


def find_header_named(table: Table, wanted: str, other_names: list[str] | None = None) -> str:
    headers = [*map(str, table.cells.columns), *(other_names or [])]
    for matches in (
        [header for header in headers if header == wanted],
        [header for header in headers if squash(header) == squash(wanted)],
        # The unit may have come from a row of its own.
        [header for header in headers if squash(header.partition(" (")[0]) == squash(wanted)],
    ):
        if matches:
            return matches[0]
    listed = ", ".join(map(quote, table.cells.columns[:20])) + (", …" if table.cells.shape[1] > 20 else "")
    raise TableError(f"There is no column {quote(wanted)}.{did_you_mean(wanted, headers)} The columns are {listed}.")


def column_numbers(
    table: Table,
    header: str,
    decimal: str | None,
    notes: list[str],
    units: Collection[str] = (),
    judged_on: NDArray[np.bool_] | None = None,
) -> NDArray[np.float64] | None:
    """None for a column that is mostly text. Codes for no reading become NaN."""
    if squash(table.cells[header].iloc[0]) in _TRUTH:
        truth = table.cells[header].str.strip().str.lower().map(_TRUTH).to_numpy(float)
        if np.mean(~np.isnan(truth)) > 0.5:
            return np.asarray(truth, float)
    filled = table.cells[~is_missing(table.cells[header])] if len(table) < _SAMPLE_ROWS else table.cells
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
