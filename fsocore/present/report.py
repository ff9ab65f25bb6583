"""The one report of any result: headline, figures, tables, charts and notes. Here it also becomes plain text.

`documents.py` renders it as HTML, xlsx and CSV, and `ui/report.py` as a page. Every text in it is plain, never markup.
"""

from base64 import b64encode
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from textwrap import shorten
from typing import Any, NamedTuple, Self, TypeAlias

SKILL_HELP = "How much of the error of persistence (repeating the last reading) our model avoids in the test."
_BRIEF_CHARS = 400


class Look(NamedTuple):
    """A colour by name for a terminal or a badge, the page's kind of alert, and a line on a map.

    Each line has its own dash as well, for eyes that cannot tell red from green.
    """

    colour: str
    alert: str
    rgb: str
    dash: str = "solid"


_GOOD, _DOUBTFUL = Look("green", "success", "#2e9e5b"), Look("yellow", "warning", "#d9a406")
_BAD = Look("red", "error", "#d9453d", "dash")
# By verdict, or by a run's status. A result that has neither is only information.
LOOKS = {
    **dict.fromkeys(["meets", "up", "finished"], _GOOD),
    **dict.fromkeys(["marginal", "cancelled"], _DOUBTFUL),
    "unproven": _DOUBTFUL._replace(rgb="#9a7fb8", dash="dot"),
    **dict.fromkeys(["no verdict", "no answer"], _DOUBTFUL._replace(rgb="#8c8c8c", dash="dot")),
    **dict.fromkeys(["fails", "down", "failed"], _BAD),
    "blocked": _BAD._replace(rgb="#8f1d17", dash="dot"),
    **dict.fromkeys(["queued", "running", ""], Look("blue", "info", "#2b83d9")),
}


class Figure(NamedTuple):
    label: str
    value: str
    beside: str = ""
    help: str = ""


class Field(NamedTuple):
    """`key` heads the column in a file and ends in its unit. A field without a `title` is for export only."""

    key: str
    title: str | None = None
    show: Callable[[Any], str] = str


class Sheet(NamedTuple):
    """A table: numbers for export, and the same as text for people, who are shown `most_rows` of it.

    Its first `text_columns` are aligned left. Given a `file_name`, a page offers it as a download.
    """

    name: str
    fields: Sequence[Field]
    rows: Sequence[Sequence[Any]]
    text_columns: int = 1
    most_rows: int | None = None
    file_name: str = ""

    @classmethod
    def of_text(cls, name: str, rows: Sequence[Sequence[str]], **more: Any) -> Self:
        """The first row is the header."""
        return cls(name, [Field(title, title) for title in rows[0]], rows[1:], **more)

    @classmethod
    def of_records(cls, name: str, fields: Sequence[Field], records: Iterable[Mapping[str, Any]], **more: Any) -> Self:
        return cls(name, fields, [[record.get(own.key) for own in fields] for record in records], **more)

    def text(self, most_rows: int | None = None) -> list[list[str]]:
        """The header, then the rows."""
        shown = [(place, own) for place, own in enumerate(self.fields) if own.title is not None]
        return [
            [str(own.title) for _, own in shown],
            *(
                ["–" if row[place] is None else own.show(row[place]) for place, own in shown]
                for row in self.rows[: self.most_rows][:most_rows]
            ),
        ]

    def records(self) -> list[dict[str, Any]]:
        return [dict(zip((own.key for own in self.fields), row, strict=True)) for row in self.rows]


class SmallPrint(NamedTuple):
    text: str


class Bullets(NamedTuple):
    lines: Sequence[str]


class Chart(NamedTuple):
    """A figure in Plotly's own schema. Plotly's classes would take longer than the physics; the tests validate."""

    data: list[dict[str, Any]]
    layout: dict[str, Any]

    @property
    def title(self) -> str:
        return str(self.layout["title"]["text"])

    def as_json(self) -> str:
        from plotly.io.json import to_json_plotly

        data = [{key: _typed_array(value) for key, value in trace.items()} for trace in self.data]
        return str(to_json_plotly({"data": data, "layout": self.layout}))


def _typed_array(value: Any) -> Any:
    """Plotly's script reads these bytes several times as fast as a list of numbers."""
    if getattr(value, "dtype", None) == "float32" and value.ndim == 1 and value.size:
        return {"dtype": "f4", "bdata": b64encode(value.astype("<f4").tobytes()).decode()}
    return value


class Charts(NamedTuple):
    """They are made only where they can be drawn. `key` tells them from others on a page."""

    key: str
    make: Callable[[], Sequence[Chart]]


class Columns(NamedTuple):
    """Side by side, where there is room. A page gives them these relative `widths`."""

    columns: Sequence[Sequence["Block"]]
    widths: Sequence[int] = ()


Block: TypeAlias = str | SmallPrint | Bullets | Sheet | Charts | Columns


class Section(NamedTuple):
    """Its blocks are made only when it is shown. A page folds a detail away, and a terminal leaves it out."""

    title: str
    blocks: Callable[[], Iterable[Block]]
    is_detail: bool = False


@dataclass(frozen=True)
class Report:
    """`lead` is the word in bold before the headline, and `verdict` gives both their colour.

    `source` names the data and the model. A `banner` stands on every printed page. `tables` are what a workbook
    holds, if that is not the sections' own. `files` makes further kinds of file, by their ending.
    """

    title: str
    headline: str
    verdict: str = ""
    lead: str = ""
    figures: Sequence[Figure] = ()
    source: str = ""
    notes: Sequence[str] = ()
    sections: Sequence[Section] = ()
    banner: str = ""
    is_signed: bool = False
    terminal_rows: int = 200
    tables: Callable[[], Sequence[Sheet]] | None = None
    files: Mapping[str, Callable[[], bytes]] = field(default_factory=dict)

    @property
    def look(self) -> Look:
        return LOOKS[self.verdict]

    def sheets(self) -> Sequence[Sheet]:
        if self.tables:
            return self.tables()
        summary = [(self.lead, self.headline, ""), *(figure[:3] for figure in self.figures)]
        summary += [("source", self.source, ""), *(("note", note, "") for note in self.notes)]
        own = (block for section in self.sections for block in _flat(section.blocks()) if isinstance(block, Sheet))
        return [Sheet("summary", list(map(Field, ("item", "value", "beside"))), summary), *own]

    def brief(self) -> str:
        headline = shorten(f"{self.lead}. {self.headline}" if self.lead else self.headline, _BRIEF_CHARS)
        figures = (f"  {figure.label}: {figure.value}" for figure in self.figures)
        notes = [f"  Notes: {len(self.notes)}, in its caveats"] if self.notes else []
        return "\n".join([f"{self.title}:", f"  {headline}", *figures, *notes])

    def text(self, styled: Callable[[str, str], str] = lambda text, _: text) -> str:
        """For a terminal. `styled` gives a text in a colour."""
        parts = [f"{styled(self.lead, self.look.colour)}: {self.headline}" if self.lead else self.headline, self.source]
        if self.figures:
            rows = list(aligned([figure[:2] for figure in self.figures]))
            parts.append(
                "\n".join(f"{row}   {own.beside}".rstrip() for row, own in zip(rows, self.figures, strict=True))
            )
        for section in (section for section in self.sections if not section.is_detail):
            parts += ("\n".join(_lines(block, self.terminal_rows)) for block in _flat(section.blocks()))
        parts.append("\n".join(f"Note: {note}" for note in self.notes))
        return "\n\n".join(filter(None, parts))


def aligned(rows: Sequence[Sequence[str]], text_columns: int = 1) -> Iterator[str]:
    """A table's lines, with text to the left and figures to the right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = (cell.ljust(widths[at]) if at < text_columns else cell.rjust(widths[at]) for at, cell in enumerate(row))
        yield "   ".join(cells).rstrip()


def _flat(blocks: Iterable[Block]) -> Iterator[Block]:
    for block in blocks:
        if isinstance(block, Columns):
            yield from (own for column in block.columns for own in _flat(column))
        else:
            yield block


def _lines(block: Block, most_rows: int) -> Iterator[str]:
    match block:
        case str(text) | SmallPrint(text):
            yield text
        case Bullets(lines):
            yield from (f"- {line}" for line in lines)
        case Sheet() if block.rows:
            yield from aligned(block.text(most_rows), block.text_columns)
            if len(block.rows[: block.most_rows]) > most_rows:
                yield f"… and {len(block.rows) - most_rows:,} more, in --json and --out."
