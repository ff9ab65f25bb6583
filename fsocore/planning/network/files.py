"""Opening a network from tables, from KML or GeoJSON, or from a saved project, which is a zip of JSON and weather."""

import io
import json
import re
import zipfile
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from fsocore.core.errors import FsoError, NoSuchSiteError, TableError, quote
from fsocore.core.quantities import RATE, TARGETS
from fsocore.link.budget import Link
from fsocore.link.catalogue import Catalogue, catalogue_from
from fsocore.link.radio import Radio
from fsocore.physics.attenuation import Models
from fsocore.planning.network.links import missing
from fsocore.planning.network.maps import add_map, holds_map
from fsocore.planning.network.project import COLUMNS, Project, Row, check_count
from fsocore.planning.network.tables import Contents
from fsocore.tables.importing import Answers
from fsocore.tables.limits import check_bytes
from fsocore.tables.read import reading
from fsocore.tables.unpack import WORKBOOKS, members, unpacked
from fsocore.terrain.sight import Profile
from fsocore.version import __version__
from fsocore.weather import sites
from fsocore.weather.archives.read import record_from
from fsocore.weather.record import Record
from fsocore.weather.storage import DAMAGE, record_bytes, stored_record

FORMAT_VERSION = 3
_INDEX = "project.json"


def project_from(files: Mapping[str, bytes], answers: Answers) -> Project:
    """Reads no other file, whatever its rows say, so it is safe for an upload."""
    contents = Contents()
    for name, packed in files.items():
        with reading(name):
            data = unpacked(packed)
            if project := stored_project(data):
                if len(files) > 1:
                    raise TableError("It is a saved project, which is opened by itself.")
                return project
            inside = list(members(name, data))
        # A KMZ has its pictures and models beside the map.
        for own, data in [member for member in inside if member[0].lower().endswith(".kml")] or inside:
            with reading(own):
                if not data.startswith(WORKBOOKS) and holds_map(data):
                    add_map(contents, own, data, answers)
                else:
                    contents.add_tables(own, data, answers)
    name = contents.file if contents.file in files else next(iter(files))
    with reading(name):
        return Project(name, tuple(contents.joined()), notes=tuple(dict.fromkeys(contents.notes)))


def read_files(paths: Iterable[Path]) -> dict[str, bytes]:
    files: dict[str, bytes] = {}
    for path in paths:
        with reading(path.name):
            files[str(path) if path.name in files else path.name] = unpacked(path)
    if not files:
        raise TableError("Give a file of links or sites.")
    return files


def open_network(
    path: str | Path | Iterable[str | Path],
    weather: Iterable[str | Path] = (),
    *,
    skip_bad_rows: bool = False,
    **answers: Any,
) -> Project:
    """Open a network, with the weather files that its rows name.

    Args:
        path: A table of links, a KML, KMZ or GeoJSON file, or a `.fsonet` project. Or a list of files, such as a table
            of sites and a table of from and to. Weather files are relative to the one with the links.
        weather: More weather files, or the names of stored sites, for nearby links that name none.
        skip_bad_rows: Whether a row that cannot be used is only listed in the result, so that the others are judged.
        answers: The answers that `read_record` takes. `columns` also serves the tables of links and sites.

    Returns:
        A frozen project. Change its `link`, `radio`, `target_pct`, `rate_gbps`, `targets`, `catalogue`, `rain_peaks`,
        `models`, `model` or `visibility_kind` with `dataclasses.replace`.

    References:
        docs/network.md describes the tables.
    """
    given, paths = Answers.of(answers), list(map(Path, [path] if isinstance(path, str | Path) else path))
    project = project_from(read_files(paths), given)
    folder = next((own for own in paths if project.name in (own.name, str(own))), paths[0]).parent
    records: dict[str, Record | str] = {}
    for file in map(Path, [weather] if isinstance(weather, str | Path) else weather):
        records[str(file) if file.name in records else file.name] = _file_or_site(file, given)
    read: dict[Path, Record | str] = {}
    for name in sorted({row.cells.get("weather", "") for row in project.rows} - {"", *project.records}):
        if found := _existing(folder, name):
            try:
                records[name] = read[found] = read.get(found) or record_from(found, given)
            except FsoError as error:
                records[name] = read[found] = str(error)
        elif re.search(r"[/\\].*\.", name) and name not in records:
            # Not to be taken for a file of the same name in another folder.
            records[name] = missing(name)
    given.check_all_used()
    return replace(
        project, records={**project.records, **records}, skips_bad_rows=skip_bad_rows or project.skips_bad_rows
    )


def _file_or_site(file: Path, answers: Answers) -> Record:
    with suppress(NoSuchSiteError):
        if not _existing(Path(), str(file)):
            return sites.open_site(str(file))
    return record_from(file, answers)


def _existing(folder: Path, name: str) -> Path | None:
    try:
        # A table written on Windows parts its folders with backslashes.
        return next(
            (file.resolve() for own in (name, name.replace("\\", "/")) if (file := folder / own).is_file()), None
        )
    except (OSError, ValueError):
        return None


def project_bytes(project: Project, used: dict[str, Record], equipment: Catalogue) -> bytes:
    """With the kept sites that are `used` and the user's `equipment`, so that it opens the same on another machine."""
    own = {name: record for name, record in project.records.items() if isinstance(record, Record)}
    records = own | {name: record for name, record in used.items() if not sites.is_built_in(record)}
    members = {record: f"weather/{place}.parquet" for place, record in enumerate(dict.fromkeys(records.values()))}
    index = {
        "format_version": FORMAT_VERSION,
        "saved_by": __version__,
        "name": project.name,
        "links": [
            {**row.cells, "row": row.number, "fault": row.fault, "others": dict(row.others)} for row in project.rows
        ],
        "weather": {name: members[record] for name, record in records.items()},
        "profiles": {name: profile._asdict() for name, profile in project.profiles.items()},
        "link": project.link.settings(),
        "radio": project.radio and project.radio.settings(),
        "equipment": equipment.as_dict(),
        "rate_gbps": project.rate_gbps,
        "targets": project.targets,
        "models": vars(project.models),
        **{key: getattr(project, key) for key in ("target_pct", "rain_peaks", "visibility_kind", "skips_bad_rows")},
    }
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr(_INDEX, json.dumps(index, indent=1))
        for record, member in members.items():
            archive.writestr(member, record_bytes(record))
    return stream.getvalue()


def stored_project(data: bytes) -> Project | None:
    """None if it is not a project's file."""
    if (
        not zipfile.is_zipfile(io.BytesIO(data))
        or _INDEX not in (archive := zipfile.ZipFile(io.BytesIO(data))).namelist()
    ):
        return None
    check_bytes(sum(member.file_size for member in archive.infolist()))
    try:
        index = json.loads(archive.read(_INDEX))
        if index["format_version"] not in range(1, FORMAT_VERSION + 1):
            raise TableError("It was saved by a newer version. Upgrade fsocore to open it.")
        return _project(index, archive)
    except TableError:
        raise
    except (*DAMAGE, AttributeError, FsoError) as error:
        raise TableError(f"The project is damaged ({quote(error, 100)}). Save it again.") from error


def _project(index: dict[str, Any], archive: zipfile.ZipFile) -> Project:
    check_count(max(len(index["links"]), 1))
    records = {member: stored_record(archive.read(member)) for member in set(index["weather"].values())}
    rows = (
        Row(
            int(cells.get("row", number)),
            {key: str(cells[key]) for key in COLUMNS if key in cells},
            str(cells.get("fault", "")),
            {header: str(text) for header, text in cells.get("others", {}).items()},
        )
        for number, cells in enumerate(index["links"], 1)
    )
    profiles = {
        name: Profile(*(tuple(map(float, own[part])) for part in Profile._fields))
        for name, own in index["profiles"].items()
    }
    kind = str(index["visibility_kind"])
    if (index["format_version"], kind) == (1, "2pct"):  # It was the default then, and no choice.
        kind = "auto"
    return Project(
        str(index["name"]),
        tuple(rows),
        {name: records[member] for name, member in index["weather"].items()},
        profiles,
        Link(**index["link"]),
        index["radio"] and Radio(**index["radio"]),
        float(index["target_pct"]),
        bool(index["rain_peaks"]),
        Models(**index["models"]),
        kind,
        skips_bad_rows=bool(index.get("skips_bad_rows")),
        rate_gbps=index.get("rate_gbps") and RATE.check(index["rate_gbps"]),
        targets=TARGETS.check(index.get("targets")),
        catalogue=catalogue_from(index.get("equipment", {})),
    )
