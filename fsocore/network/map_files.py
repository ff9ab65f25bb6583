"""Links from the lines of a KML, KMZ or GeoJSON file."""

import io
import json
import re
import zipfile
from collections import Counter
from collections.abc import Iterator
from itertools import groupby, pairwise
from typing import Any, NamedTuple
from xml.etree import ElementTree

from fsocore.errors import TableError, quote
from fsocore.network.link_table import check_count, columns_of, tidy
from fsocore.network.project import Row
from fsocore.network.sites import SiteFinder
from fsocore.quantities import counted
from fsocore.tables.header import squash
from fsocore.tables.text import decode

MAX_BYTES = 100_000_000
# NAD 83 and ETRS 89 are within two metres of WGS 84.
_WGS84_NAMES = ("CRS84", "4326", "4269", "4258")
# How a line is drawn, and a length that the line itself gives.
_NOT_INPUTS = re.compile("stroke.*|(shape)?len.*")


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
            inner = ("a_",) * (part > 1) + ("b_",) * (part < len(parts))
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
