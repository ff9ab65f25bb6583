"""Links and sites from KML and GeoJSON: lines are links, pins are sites, and their properties are columns."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby, pairwise
from typing import Any, NamedTuple
from xml.etree import ElementTree

import pandas as pd

from fsocore.core.errors import TableError, quote
from fsocore.core.quantities import counted, squash
from fsocore.planning.network.links import SiteFinder
from fsocore.planning.network.project import Row, check_count
from fsocore.planning.network.tables import Contents
from fsocore.tables.files import decode
from fsocore.tables.importing import Answers
from fsocore.tables.limits import check_shape
from fsocore.tables.read import table_of
from fsocore.tables.unpack import LARGE_BYTES

# NAD 83 and ETRS 89 are within two metres of WGS 84.
_WGS84_NAMES = ("CRS84", "4326", "4269", "4258")
# How a shape is drawn.
_STYLE = re.compile(
    "(stroke|fill|marker|icon|label|style|shapelen).+|stroke|fill|icon|tessellate|extrude|visibility|draworder"
)
_HEIGHT_OF_MODE = {"relativeToGround": "height_m", "absolute": "altitude_m"}
_UNTITLED = re.compile(r"untitled( \w+)?|", re.IGNORECASE)
Point = dict[str, str]


class _Feature(NamedTuple):
    """A feature's lines, or a place as one line of one point.

    A point has a `lon`, a `lat`, and perhaps a `height_m` above the ground or an `altitude_m` above the sea.
    """

    properties: dict[str, Any]
    lines: list[list[Point]]
    is_line: bool


def holds_map(data: bytes) -> bool:
    opening = decode(data[:2000]).lstrip()
    return opening.startswith("{") or (opening.startswith("<") and ("<kml" in opening or "<?xml" in opening))


def add_map(contents: Contents, name: str, data: bytes, answers: Answers) -> None:
    """A line with bends gives one link for each straight part."""
    features = _features(data)
    if areas := sum(not feature.is_line and not feature.lines for feature in features):
        contents.notes.append(f"Left out: {counted(areas, 'shape')} of another kind than a line or a point.")
    pins, lines = [own for own in features if own.lines and not own.is_line], [own for own in features if own.is_line]
    sites = []
    for row, pin in zip(_rows(contents, name, pins, answers, "pins"), pins, strict=True):
        point = next(iter(pin.lines[0]), {})
        where = {{"lat": "latitude", "lon": "longitude"}.get(key, key): text for key, text in point.items()}
        sites.append(row._replace(cells={**row.cells, **where}))
    if lines:
        # A name on several pins, such as "Untitled Placemark", does not make them one site.
        counts = Counter(site.cells.get("name", "").casefold() for site in sites)
        sites = [site for site in sites if counts[site.cells.get("name", "").casefold()] == 1]
        contents.add_links(name, _links(_rows(contents, name, lines, answers, "lines"), lines, sites))
    contents.sites += sites


def _rows(contents: Contents, name: str, features: list[_Feature], answers: Answers, shapes: str) -> list[Row]:
    if not features:
        return []
    check_count(len(features))
    properties = [{"name": ""} | _inputs(feature) for feature in features]
    check_shape(len(features), len(set().union(*properties)))
    cells = pd.DataFrame(properties, pd.RangeIndex(1, len(features) + 1), dtype="str").fillna("")
    return contents.rows_of(table_of(name, cells), answers, shapes)[0]


def _inputs(feature: _Feature) -> dict[str, str]:
    """A line that is drawn has its own length."""
    return {
        "name" if key.lower() == "name" else key: str(value)
        for key, value in feature.properties.items()
        if value is not None
        and not _STYLE.fullmatch(squash(key))
        and not (squash(key) == "lengthkm" and any(feature.lines))
    }


def _links(rows: list[Row], lines: list[_Feature], sites: list[Row]) -> list[Row]:
    places, links = SiteFinder(), list[Row]()
    for site in sites:
        with suppress(KeyError, ValueError, OverflowError):
            places.add(site.cells["name"], float(site.cells["latitude"]), float(site.cells["longitude"]))
    counts, seen = Counter(row.cells.get("name", "") for row in rows), Counter[str]()
    for row, line in zip(rows, lines, strict=True):
        title, parts = row.cells.get("name", ""), _straight_parts(line)
        seen[title] += 1
        name = f"{title or 'Link'} {seen[title]}" if counts[title] > 1 or not title else title
        for part, ends in enumerate(parts, 1):
            # What is said of an end holds only for the line's own two ends.
            inner = (("a_",) if part > 1 else ()) + (("b_",) if part < len(parts) else ())
            cells = {key: text for key, text in row.cells.items() if not key.startswith(inner)}
            cells["name"] = f"{name}, part {part}" if len(parts) > 1 else name
            for end, point in zip("ab", ends, strict=False):
                cells |= {f"{end}_{key}": text for key, text in point.items()}
                if pin := places.named_near(point.get("lat"), point.get("lon")):
                    cells.setdefault(f"{end}_site", pin)
            if _UNTITLED.fullmatch(title) and cells.keys() >= {"a_site", "b_site"}:
                del cells["name"]
            links.append(Row(len(links) + 1, cells, others=row.others))
    return links


def _point(numbers: list[Any], height: str | None = None) -> Point:
    return dict(zip(("lon", "lat", height) if height else ("lon", "lat"), map(str, numbers), strict=False))


def _features(data: bytes) -> list[_Feature]:
    if len(data) > LARGE_BYTES:
        raise TableError(f"It is past the limit of {LARGE_BYTES // 10**6} MB for a map file.")
    try:
        text = decode(data).strip()
        return list(_geojson(json.loads(text), {}) if text.startswith("{") else _kml(text))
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
        yield from _geojson(
            node["geometry"] or {"type": "LineString", "coordinates": []}, dict(node.get("properties") or {})
        )
    elif kind in ("LineString", "MultiLineString"):
        # A third number is above the ellipsoid, which says nothing of the height above the ground.
        lines = [node["coordinates"]] if kind == "LineString" else node["coordinates"]
        yield _Feature(properties, [list(map(_point, line)) for line in lines], True)
    else:
        yield _Feature(properties, [[_point(node["coordinates"])]] if kind == "Point" else [], False)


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


def _kml_points(shape: ElementTree.Element) -> list[Point]:
    height = _HEIGHT_OF_MODE.get(shape.findtext("{*}altitudeMode", "").strip())
    points = [_point(own.split(","), height) for own in shape.findtext("{*}coordinates", "").replace(", ", ",").split()]
    # A tool that knows no height writes 0.
    is_given = any(point.get(height or "", "0").strip("0.") for point in points)
    return points if is_given else [{key: text for key, text in point.items() if key != height} for point in points]


def _straight_parts(feature: _Feature) -> list[tuple[Point, ...]]:
    """At least one, so that a line without two points is reported. A double click repeats a point."""
    parts: list[tuple[Point, ...]] = []
    for line in feature.lines:
        parts += pairwise(
            [next(alike) for _, alike in groupby(line, lambda point: (point["lon"], point.get("lat")))]
            if len(line) > 2
            else line
        )
    return parts or [()]
