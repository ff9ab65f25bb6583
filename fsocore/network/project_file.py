"""A project as one file: a zip of its links and settings as JSON, and the weather that it uses."""

import io
import json
import zipfile
from typing import Any

from fsocore.errors import FsoError, TableError, quote
from fsocore.link.radio import Radio
from fsocore.link.settings import Link
from fsocore.network.link_table import check_count
from fsocore.network.project import COLUMNS, Profile, Project, Row
from fsocore.physics.attenuation import Models
from fsocore.tables.limits import check_bytes
from fsocore.version import __version__
from fsocore.weather import sites
from fsocore.weather.record import Record
from fsocore.weather.record_file import DAMAGE, record_bytes, stored_record

FORMAT_VERSION = 2
_INDEX = "project.json"


def project_bytes(project: Project, used: dict[str, Record]) -> bytes:
    """`used` adds the kept sites that its links take, so that it opens the same on another machine."""
    own = {name: record for name, record in project.records.items() if isinstance(record, Record)}
    records = own | {name: record for name, record in used.items() if not sites.is_built_in(record)}
    members = {record: f"weather/{place}.parquet" for place, record in enumerate(dict.fromkeys(records.values()))}
    index = {
        "format_version": FORMAT_VERSION,
        "saved_by": __version__,
        "name": project.name,
        "links": [dict(row.cells) for row in project.rows],
        "weather": {name: members[record] for name, record in records.items()},
        "profiles": {name: profile._asdict() for name, profile in project.profiles.items()},
        "link": project.link.settings(),
        "radio": project.radio and vars(project.radio),
        "models": vars(project.models),
        **{key: getattr(project, key) for key in ("target_pct", "rain_peaks", "visibility_kind")},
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
        if index["format_version"] not in (1, FORMAT_VERSION):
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
        Row(number, {key: str(cells[key]) for key in COLUMNS if key in cells})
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
    )
