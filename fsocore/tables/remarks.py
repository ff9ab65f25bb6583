"""Per-row remarks, such as why a row was skipped, that can be both counted and written out."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fsocore.core.errors import quote
from fsocore.core.notes import Note


@dataclass
class _Remark:
    rows: NDArray[np.bool_]
    note: Note
    cells: "pd.Series[str] | None"


class Remarks:
    def __init__(self, row_count: int) -> None:
        self._row_count = row_count
        self._remarks: list[_Remark] = []

    def add(self, rows: NDArray[np.bool_], note: Note, cells: "pd.Series[str] | None" = None) -> None:
        """With `cells`, each row's remark ends with its own value."""
        if rows.any():
            self._remarks.append(_Remark(rows, note, cells))

    def extend(self, others: "Remarks") -> None:
        self._remarks += others._remarks

    def withdraw(self, rows: NDArray[np.bool_], applies_to: Callable[[Note], bool] = lambda _: True) -> None:
        for remark in self._remarks:
            if applies_to(remark.note):
                remark.rows = remark.rows & ~rows

    @property
    def any(self) -> NDArray[np.bool_]:
        found = np.zeros(self._row_count, bool)
        for remark in self._remarks:
            found |= remark.rows
        return found

    def counts(self, once_a_row: bool = False) -> dict[Note, int]:
        """Rows for each remark. With `once_a_row` only a row's first remark counts, so the counts add up."""
        return {note: len(rows) for note, rows in self.rows(once_a_row).items()}

    def rows(self, once_a_row: bool = False) -> dict[Note, NDArray[np.intp]]:
        found = {}
        open_rows = np.ones(self._row_count, bool)
        for remark in self._remarks:
            if len(rows := np.flatnonzero(remark.rows & open_rows)):
                found[remark.note] = rows
            if once_a_row:
                open_rows &= ~remark.rows
        return found

    def texts(self) -> "pd.Series[str]":
        texts = pd.Series("", index=pd.RangeIndex(self._row_count), dtype="str")
        for remark in self._remarks:
            own = texts[remark.rows]
            own = own.where(own == "", own + "; ") + str(remark.note)
            if remark.cells is not None:
                own += ": " + remark.cells[remark.rows].map(quote).astype("str")
            texts[remark.rows] = own
        return texts
