"""Opening a network from a table, a map file or a saved project."""

import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from fsocore.errors import FsoError
from fsocore.network.link_table import read_link_table
from fsocore.network.map_files import read_map
from fsocore.network.project import Project
from fsocore.network.project_file import stored_project
from fsocore.network.weather_choice import missing
from fsocore.tables.read import reading, unpacked
from fsocore.weather.archives.read import read_record
from fsocore.weather.record import Record


def project_from_bytes(data: bytes, name: str, decimal: str | None = None) -> Project:
    """Reads no other file, whatever its rows say, so it is safe for an upload."""
    with reading(name):
        data = unpacked(data)
        if project := stored_project(data):
            return project
        rows, notes = read_map(data) or read_link_table(data, name, decimal)
    return Project(name, tuple(rows), notes=tuple(notes))


def open_network(path: str | Path, weather: Iterable[str | Path] = (), **answers: str | None) -> Project:
    """With the weather files that its rows name, relative to it. More `weather` serves the links that name none."""
    path = Path(path)
    with reading(path.name):
        project = project_from_bytes(unpacked(path), path.name, answers.get("decimal"))
    records: dict[str, Record | str] = {}
    for file in map(Path, weather):
        records[str(file) if file.name in records else file.name] = read_record(file, **answers)
    read: dict[Path, Record | str] = {}
    for name in sorted({row.cells.get("weather", "") for row in project.rows} - {"", *project.records}):
        if found := _existing(path.parent, name):
            try:
                records[name] = read[found] = read.get(found) or read_record(found, **answers)
            except FsoError as error:
                records[name] = read[found] = str(error)
        elif re.search(r"[/\\].*\.", name) and name not in records:
            # Not to be taken for a file of the same name in another folder.
            records[name] = missing(name)
    return replace(project, records={**project.records, **records})


def _existing(folder: Path, name: str) -> Path | None:
    try:
        # A table written on Windows parts its folders with backslashes.
        return next(
            (file.resolve() for own in (name, name.replace("\\", "/")) if (file := folder / own).is_file()), None
        )
    except (OSError, ValueError):
        return None
