"""Links from the lines of a KML, KMZ or GeoJSON file."""

import io
import json
import zipfile
from collections.abc import Iterator
from itertools import pairwise
from typing import Any, NamedTuple
from xml.etree import ElementTree

from fsocore.errors import TableError, quote
from fsocore.network.link_table import check_count, columns_of, tidy
from fsocore.network.project import Row
from fsocore.network.sites import SiteFinder
from fsocore.quantities import counted
from fsocore.tables.text import decode

MAX_BYTES = 100_000_000
_WGS84_NAMES = ("CRS84", "4326")


class _Feature(NamedTuple):
    """A line's points, or a place's one, each as longitude, latitude and perhaps a height above the ground."""

    properties: dict[str, Any]
    points: list[list[Any]]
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
        raise TableError("Its coordinates are not longitudes and latitudes. Export it in WGS 84 (EPSG:4326).")
    kind = node["type"]
    if kind in ("FeatureCollection", "GeometryCollection"):
        for part in node["features" if kind == "FeatureCollection" else "geometries"]:
            yield from _geojson(part, properties)
    elif kind == "Feature":
        yield from _geojson(node["geometry"] or {"type": "LineString", "coordinates": []}, node.get("properties") or {})
    elif kind in ("LineString", "MultiLineString"):
        # A third number is above the ellipsoid, which says nothing of the height above the ground.
        for line in [node["coordinates"]] if kind == "LineString" else node["coordinates"]:
            yield _Feature(properties, [point[:2] for point in line], True)
    else:
        yield _Feature(properties, [node["coordinates"][:2]] if kind == "Point" else [], False)


def _kml(text: str) -> Iterator[_Feature]:
    if "<!ENTITY" in text:
        raise TableError("It defines XML entities, which KML does not use.")
    for placemark in ElementTree.fromstring(text).iterfind(".//{*}Placemark"):
        properties = {own.get("name", ""): own.findtext("{*}value") for own in placemark.iterfind(".//{*}Data")}
        properties |= {own.get("name", ""): own.text for own in placemark.iterfind(".//{*}SimpleData")}
        if not any(key.lower() == "name" for key in properties):
            properties["name"] = placemark.findtext("{*}name")
        lines = placemark.findall(".//{*}LineString")
        for shape in lines or placemark.findall(".//{*}Point"):
            width = 3 if shape.findtext("{*}altitudeMode") == "relativeToGround" else 2
            tuples = shape.findtext("{*}coordinates", "").replace(", ", ",").split()
            yield _Feature(properties, [own.split(",")[:width] for own in tuples], bool(lines))
        if not lines and placemark.find(".//{*}Point") is None:
            yield _Feature(properties, [], placemark.find(".//{*}Polygon") is None)


def _rows(features: list[_Feature]) -> tuple[list[Row], list[str]]:
    lines = [feature for feature in features if feature.is_line]
    check_count(sum(max(len(line.points) - 1, 1) for line in lines))
    keys = dict.fromkeys(key for line in lines for key, value in line.properties.items() if value is not None)
    found, notes = columns_of(keys)
    places = SiteFinder()
    for properties, points, _ in (feature for feature in features if not feature.is_line and feature.points):
        if name := tidy("name", properties.get("name") or properties.get("Name")):
            places.add(name, float(points[0][1]), float(points[0][0]))
    rows: list[Row] = []
    for properties, points, _ in lines:
        own = {column: text for key, column in found.items() if (text := tidy(column, properties.get(key)))}
        name = own.get("name", f"Link {len(rows) + 1}")
        if points:
            # The line itself wins over a length noted beside it, and a bent line's parts have ends of their own.
            own = {key: own[key] for key in own if key != "length_km" and (len(points) == 2 or key[1] != "_")}
        for part, ends in enumerate(pairwise(points) if len(points) > 1 else [()], 1):
            cells = own | {"name": f"{name}, part {part}" if len(points) > 2 else name}
            for end, point in zip("ab", ends, strict=False):
                cells |= {
                    f"{end}_{key}": str(value) for key, value in zip(("lon", "lat", "height_m"), point, strict=False)
                }
                if site := places.named_near(point[1], point[0]):
                    cells.setdefault(f"{end}_site", site)
            rows.append(Row(len(rows) + 1, cells))
    if areas := sum(not feature.is_line and not feature.points for feature in features):
        notes.append(f"Left out: {counted(areas, 'shape')} of another kind than a line or a point.")
    return rows, notes
