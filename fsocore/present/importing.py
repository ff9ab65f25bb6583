"""How files were read, as a report."""

from collections.abc import Iterator, Sequence
from functools import partial
from textwrap import fill
from typing import Any

from fsocore.core.errors import quote
from fsocore.core.notes import texts
from fsocore.core.quantities import counted
from fsocore.present.report import Block, Field, Report, Section, Sheet
from fsocore.tables.importing import IGNORE, Import, of_each_layout

_VALUES_SHOWN, _VALUE_CHARS = 3, 20


def read_as(step: Import) -> str:
    in_use = sum(meaning != IGNORE for meaning in step.taken.values())
    return f"{step.file} ({step.format}): {in_use} of {counted(len(step.rows), 'column')} in use."


def import_values(step: Import) -> dict[str, Any]:
    """A column's `meaning` is null where only its label can say how it is read."""
    columns = []
    for header, cells in step.rows.items():
        meaning = step.taken.get(header, IGNORE)
        known = meaning if meaning == IGNORE or meaning in step.kind.meanings else None
        columns.append({"header": header, "meaning": known, "label": step.label(header), "first_values": cells})
    return {"file": step.file, "format": step.format, "saved_mapping": step.is_saved, "columns": columns}


def import_report(imports: Sequence[Import]) -> Report:
    steps = of_each_layout(imports)
    meanings = ", ".join([*steps[0].kind.meanings, IGNORE]) if steps else ""
    closing = fill(f"To change one, pass --column HEADER=MEANING. The meanings are {meanings}.", 110)
    return Report(
        "How the files are read",
        f"{counted(len(imports), 'table')}, in {counted(len(steps), 'layout')}.",
        notes=texts(note for step in steps for note in step.notes),
        sections=[
            *(Section(step.file, partial(_columns, step)) for step in steps),
            Section("Meanings", lambda: [closing] if steps else []),
        ],
        terminal_rows=2000,
    )


def _columns(step: Import) -> Iterator[Block]:
    yield read_as(step)
    rows = [
        (
            quote(header),
            step.label(header),
            "  ".join(quote(cell.strip(), _VALUE_CHARS) for cell in cells[:_VALUES_SHOWN]),
        )
        for header, cells in step.rows.items()
    ]
    yield Sheet(
        "columns", [Field("header", "Column"), Field("label", "Taken as"), Field("values", "First values")], rows, 3
    )
