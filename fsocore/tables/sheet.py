"""A table of results: numbers for export, and the same as text for people."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple


class Field(NamedTuple):
    """`key` heads the column in a file and ends in its unit. A field without a `title` is for export only."""

    key: str
    title: str | None = None
    show: Callable[[Any], str] = str


class Sheet(NamedTuple):
    name: str
    fields: Sequence[Field]
    rows: Sequence[Sequence[Any]]

    def text(self, most_rows: int | None = None) -> list[list[str]]:
        """The header, then the rows."""
        shown = [(place, field) for place, field in enumerate(self.fields) if field.title is not None]
        return [
            [str(field.title) for _, field in shown],
            *(
                ["–" if row[place] is None else field.show(row[place]) for place, field in shown]
                for row in self.rows[:most_rows]
            ),
        ]

    def records(self) -> list[dict[str, Any]]:
        return [dict(zip((field.key for field in self.fields), row, strict=True)) for row in self.rows]
