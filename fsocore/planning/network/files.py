"""Opening a network from a table, from KML or GeoJSON, or from a saved project, which is a zip of JSON and weather."""

import io
import json
import re
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby, pairwise
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree import ElementTree

from fsocore.core.errors import FsoError, TableError, quote
from fsocore.core.quantities import counted, squash
from fsocore.link.budget import Link
from fsocore.link.radio import Radio
from fsocore.physics.attenuation import Models
from fsocore.planning.network.links import SiteFinder, missing
from fsocore.planning.network.project import COLUMNS, Project, Row, check_count, columns_of, read_link_table, tidy
from fsocore.tables.files import decode
from fsocore.tables.limits import check_bytes
from fsocore.tables.read import reading, unpacked
from fsocore.terrain.sight import Profile
from fsocore.version import __version__
from fsocore.weather import sites
from fsocore.weather.archives.read import read_record
from fsocore.weather.record import Record
from fsocore.weather.storage import DAMAGE, record_bytes, stored_record

FORMAT_VERSION = 2
_INDEX = "project.json"

MAX_BYTES = 100_000_000
# NAD 83 and ETRS 89 are within two metres of WGS 84.
_WGS84_NAMES = ("CRS84", "4326", "4269", "4258")
# How a line is drawn, and a length that the line itself gives.
_NOT_INPUTS = re.compile("stroke.*|(shape)?len.*")


def project_from_bytes(data: bytes, name: str, decimal: str | None = None) -> Project:
    """Reads no other file, whatever its rows say, so it is safe for an upload."""
    with reading(name):
        data = unpacked(data)
        if project := stored_project(data):
            return project
        rows, notes = read_map(data) or read_link_table(data, name, decimal)
    return Project(name, tuple(rows), notes=tuple(notes))


def open_network(path: str | Path, weather: Iterable[str | Path] = (), **answers: str | None) -> Project:
    """Open a network, with the weather files that its rows name.

    Args:
        path: A table of links, a KML, KMZ or GeoJSON file, or a `.fsonet` project. Its weather files are relative to
            it.
        weather: More weather files, for nearby links that name none.
        answers: The answers that `read_record` takes.

    Returns:
        A frozen project. Change its `link`, `radio`, `target_pct`, `rain_peaks`, `models`, `model` or
        `visibility_kind` with `dataclasses.replace`.

    References:
        docs/network.md describes the table.
    """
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


class _Feature(NamedTuple):
    """A feature's lines, or a place as one line of one point.

    A point is a longitude, a latitude and perhaps a height above the ground.
    """

    properties: dict[str, Any]
    lines: list[list[list[Any]]]
    is_line: bool


def read_map(data: bytes) -> tuple[list[Row], list[str]] | None:
    """None if it is neither kind of file. A line with bends gives one link for each straight part."""
    if zipfile.is_zipfile(io.BytesIO(data)):
        archive = zipfile.ZipFile(io.BytesIO(data))
        if not (inside := [name for name in archive.namelist() if name.lower().endswith(".kml")]):
            return None
        data = archive.open(inside[0]).read(MAX_BYTES + 1)
    opening = decode(data[:2000]).lstrip()
    if not (opening.startswith("{") or (opening.startswith("<") and ("<kml" in opening or "<?xml" in opening))):
        return None
    if len(data) > MAX_BYTES:
        raise TableError(f"It is past the limit of {MAX_BYTES // 10**6} MB for a map file.")
    try:
        text = decode(data).strip()
        return _rows(list(_geojson(json.loads(text), {}) if opening.startswith("{") else _kml(text)))
    except (
        ValueError,
        TypeError,
        KeyError,
        IndexError,
        AttributeError,
        RecursionError,
        ElementTree.ParseError,
    ) as error:
        raise TableError(f"It is not valid KML or GeoJSON ({quote(error, 100)}). Export it again.") from error


def _geojson(node: dict[str, Any], properties: dict[str, Any]) -> Iterator[_Feature]:
    if node.get("crs") and not any(name in str(node["crs"]) for name in _WGS84_NAMES):
        raise TableError("It is in another coordinate system. Export it in WGS 84 (EPSG:4326).")
    kind = node["type"]
    if kind in ("FeatureCollection", "GeometryCollection"):
        for part in node["features" if kind == "FeatureCollection" else "geometries"]:
            yield from _geojson(part, properties)
    elif kind == "Feature":
        yield from _geojson(node["geometry"] or {"type": "LineString", "coordinates": []}, node.get("properties") or {})
    elif kind in ("LineString", "MultiLineString"):
        # A third number is above the ellipsoid, which says nothing of the height above the ground.
        lines = [node["coordinates"]] if kind == "LineString" else node["coordinates"]
        yield _Feature(properties, [[point[:2] for point in line] for line in lines], True)
    else:
        yield _Feature(properties, [[node["coordinates"][:2]]] if kind == "Point" else [], False)


def _kml(text: str) -> Iterator[_Feature]:
    if "<!ENTITY" in text:
        raise TableError("It defines XML entities, which KML does not use.")
    for placemark in ElementTree.fromstring(text).iterfind(".//{*}Placemark"):
        properties = {own.get("name", ""): own.findtext("{*}value") for own in placemark.iterfind(".//{*}Data")}
        properties |= {own.get("name", ""): own.text for own in placemark.iterfind(".//{*}SimpleData")}
        if not any(key.lower() == "name" for key in properties):
            properties["name"] = placemark.findtext("{*}name")
        lines, pins = (placemark.findall(f".//{{*}}{shape}") for shape in ("LineString", "Point"))
        is_line = bool(lines) or not (pins or placemark.findall(".//{*}Polygon"))
        yield _Feature(properties, list(map(_kml_points, lines or pins)), is_line)


def _kml_points(shape: ElementTree.Element) -> list[list[Any]]:
    width = 3 if shape.findtext("{*}altitudeMode") == "relativeToGround" else 2
    return [point.split(",")[:width] for point in shape.findtext("{*}coordinates", "").replace(", ", ",").split()]


def _rows(features: list[_Feature]) -> tuple[list[Row], list[str]]:
    links = [(_inputs(feature), _straight_parts(feature)) for feature in features if feature.is_line]
    check_count(sum(len(parts) for _, parts in links))
    found, notes = columns_of(dict.fromkeys(key for properties, _ in links for key in properties))
    places, rows = _named_places(features), list[Row]()
    for properties, parts in links:
        own = {column: text for key, column in found.items() if (text := tidy(column, properties.get(key)))}
        name = own.get("name", f"Link {len(rows) + 1}")
        for part, ends in enumerate(parts, 1):
            # What is said of an end holds only for the line's own two ends.
            inner = (("a_",) if part > 1 else ()) + (("b_",) if part < len(parts) else ())
            cells = {key: text for key, text in own.items() if not key.startswith(inner)}
            cells["name"] = f"{name}, part {part}" if len(parts) > 1 else name
            for end, point in zip("ab", ends, strict=False):
                cells |= dict(zip((f"{end}_lon", f"{end}_lat", f"{end}_height_m"), map(str, point), strict=False))
                if site := places.named_near(point[1], point[0]):
                    cells.setdefault(f"{end}_site", site)
            rows.append(Row(len(rows) + 1, cells))
    if areas := sum(not feature.is_line and not feature.lines for feature in features):
        notes.append(f"Left out: {counted(areas, 'shape')} of another kind than a line or a point.")
    return rows, notes


def _inputs(feature: _Feature) -> dict[str, Any]:
    given = {key.lower(): value for key, value in feature.properties.items() if value is not None}
    is_drawn = any(feature.lines)
    return {
        key: given[key]
        for key in given
        if not _NOT_INPUTS.fullmatch(squash(key)) or (key == "length_km" and not is_drawn)
    }


def _straight_parts(feature: _Feature) -> list[tuple[list[Any], ...]]:
    """At least one, so that a line without two points is reported. A double click repeats a point."""
    parts: list[tuple[list[Any], ...]] = []
    for line in feature.lines:
        parts += pairwise(
            [next(alike) for _, alike in groupby(line, lambda point: point[:2])] if len(line) > 2 else line
        )
    return parts or [()]


def _named_places(features: list[_Feature]) -> SiteFinder:
    """A name on several pins, such as "Untitled Placemark", does not make them one site."""
    pins = [
        (tidy("name", _inputs(own).get("name")), own.lines[0][0]) for own in features if own.lines and not own.is_line
    ]
    places, counts = SiteFinder(), Counter(name for name, _ in pins)
    for name, point in pins:
        if name and counts[name] == 1:
            places.add(name, float(point[1]), float(point[0]))
    return places
