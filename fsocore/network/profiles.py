"""Terrain and obstacle profiles, from a table."""

import re

import numpy as np

from fsocore.errors import TableError, quote
from fsocore.network.link_table import tidy
from fsocore.network.project import Profile
from fsocore.physics.arrays import Floats
from fsocore.tables.header import squash
from fsocore.tables.numbers import read_numbers
from fsocore.tables.read import Source, Table, read_table, reading

MAX_POINTS = 1_000_000
_HEADER = re.compile(
    r"(distance|ground|elevation|terrain|altitude|obstacle|clutter|building|height)(?:height)?(km|m|ft|mi|)"
)
_METRES = {"km": 1000.0, "m": 1.0, "ft": 0.3048, "mi": 1609.344}
_ROLE_OF = dict.fromkeys(["elevation", "terrain", "altitude"], "ground") | dict.fromkeys(
    ["clutter", "building"], "obstacle"
)
_ALLOWED_M = {"distance": (0, 200_000), "ground": (-500, 9000), "height": (-500, 9000), "obstacle": (0, 2000)}


def read_profiles(source: Source, name: str, link: str, decimal: str | None = None) -> dict[str, Profile]:
    """By the names in its `link` column. Without one, the whole table is for `link`."""
    table = read_table(source, lambda header: bool(_HEADER.fullmatch(squash(header))), name)
    with reading(name):
        if len(table) > MAX_POINTS:
            raise TableError(f"It has {len(table):,} points. Allowed: up to {MAX_POINTS:,}.")
        metres = _columns(table, decimal)
        if "distance" not in metres or len(metres) < 2:
            raise TableError("A profile needs distance_km, and ground_m or obstacle_m or both.")
        if np.isnan(metres["distance"]).any():
            raise TableError(f"Line {table.lines[np.argmax(np.isnan(metres['distance']))]} has no distance.")
    headers = [header for header in table.cells.columns if squash(header) in ("link", "linkname")]
    rows_of: dict[str, list[int]] = {}
    for row, cell in enumerate(table.cells[headers[0]].tolist() if headers else [link] * len(table)):
        rows_of.setdefault(tidy("name", cell), []).append(row)
    return {own: _profile({role: values[rows] for role, values in metres.items()}) for own, rows in rows_of.items()}


def _columns(table: Table, decimal: str | None) -> dict[str, Floats]:
    metres = {}
    for header in map(str, table.cells.columns):
        if match := _HEADER.fullmatch(squash(header)):
            role, unit = _ROLE_OF.get(match[1], match[1]), match[2]
            if not unit or role in metres:
                raise TableError(
                    f"Column {quote(header)} is repeated or names no unit. End its name with _km, _m or _ft."
                )
            (low, high), scale = _ALLOWED_M[role], _METRES[unit]
            values, unreadable = read_numbers(table, header, decimal, [unit], high / scale)
            if (is_bad := unreadable | (values * scale < low) | (values * scale > high)).any():
                row = int(np.argmax(is_bad))
                raise TableError(
                    f"Line {table.lines[row]}: {quote(header)} is {quote(table.cells[header].iloc[row])}. "
                    f"Allowed: {low / scale:g} to {high / scale:g}."
                )
            metres[role] = values * scale
    return metres


def _profile(metres: dict[str, Floats]) -> Profile:
    distance_km = metres["distance"] / 1000
    if "height" in metres:
        # Heights that start at the first end are the ground's; others stand on it.
        metres.setdefault(
            "ground" if "ground" not in metres and distance_km.min() == 0 else "obstacle", metres["height"]
        )
    parts: list[tuple[float, ...]] = []
    for role in ("ground", "obstacle"):
        heights_m = metres.get(role, np.full(len(distance_km), np.nan))
        order = np.lexsort([heights_m, distance_km])
        order = order[~np.isnan(heights_m[order])]
        parts += [tuple(distance_km[order].tolist()), tuple(heights_m[order].tolist())]
    return Profile(*parts)
