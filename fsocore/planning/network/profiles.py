"""Terrain and obstacle profiles, from a table."""

import re
from collections.abc import Mapping

import numpy as np

from fsocore.core.arrays import Floats
from fsocore.core.errors import TableError, quote
from fsocore.core.quantities import squash
from fsocore.planning.network.project import tidy
from fsocore.tables.columns import read_numbers
from fsocore.tables.read import Source, Table, read_table, reading, text_of
from fsocore.terrain.sight import Profile

MAX_POINTS = 1_000_000
_HEADER = re.compile(
    r"(distance|ground|elevation|terrain|altitude|obstacle|clutter|building|tree|height)s?(?:height)?(km|m|ft|mi|)"
)
_HOLDS_A_HEIGHT = re.compile(r"height|obst|elev|[\W_](m|ft)\W*$", re.IGNORECASE)
_METRES = {"km": 1000.0, "m": 1.0, "ft": 0.3048, "mi": 1609.344}
_ROLE_OF = dict.fromkeys(["elevation", "terrain", "altitude"], "ground") | dict.fromkeys(
    ["clutter", "building", "tree"], "obstacle"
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
    for row, cell in enumerate(text_of(table.cells[headers[0]]).tolist() if headers else [link] * len(table)):
        rows_of.setdefault(tidy("name", cell), []).append(row)
    return {own: _profile({role: values[rows] for role, values in metres.items()}) for own, rows in rows_of.items()}


def with_profiles(earlier: Mapping[str, Profile], added: Mapping[str, Profile]) -> dict[str, Profile]:
    """Ground and obstacles may come from separate files, and no obstacle is ever lost."""
    profiles = dict(earlier)
    for name, new in added.items():
        old = profiles.get(name, new)
        if old.ground_m and new.ground_m and old[:2] != new[:2]:
            raise TableError(f"There are two different grounds for {quote(name)}. Remove one.")
        obstacles = sorted({*zip(*old[2:], strict=True), *zip(*new[2:], strict=True)})
        ground = new if new.ground_m else old
        profiles[name] = Profile(
            ground.ground_km, ground.ground_m, *(tuple(own[at] for own in obstacles) for at in (0, 1))
        )
    return profiles


def _columns(table: Table, decimal: str | None) -> dict[str, Floats]:
    metres: dict[str, Floats] = {}
    for header in map(str, table.cells.columns):
        if not (match := _HEADER.fullmatch(squash(header))):
            if _HOLDS_A_HEIGHT.search(header):
                raise TableError(f"Column {quote(header)} is not known. Name it ground_m or obstacle_m, or remove it.")
            continue
        role, unit = _ROLE_OF.get(match[1], match[1]), match[2]
        if not unit or (role in metres and role != "obstacle"):
            raise TableError(f"Column {quote(header)} is repeated or names no unit. End its name with _km, _m or _ft.")
        (low, high), scale = _ALLOWED_M[role], _METRES[unit]
        values, unreadable = read_numbers(table, header, decimal, [unit], high / scale)
        unreadable |= text_of(table.cells[header]).str.startswith("#").to_numpy()
        if (is_bad := unreadable | (values * scale < low) | (values * scale > high)).any():
            row = int(np.argmax(is_bad))
            raise TableError(
                f"Line {table.lines[row]}: {quote(header)} is {quote(table.cells[header].iloc[row])}. "
                f"Allowed: {low / scale:g} to {high / scale:g}."
            )
        metres[role] = np.fmax(values * scale, metres.get(role, np.nan))
    return metres


def _profile(metres: dict[str, Floats]) -> Profile:
    distance_km = metres["distance"] / 1000
    if "height" in metres:
        # Heights that start at the first end are the ground's; others stand on it.
        role = "ground" if "ground" not in metres and distance_km.min() == 0 else "obstacle"
        metres[role] = np.fmax(metres["height"], metres.get(role, np.nan))
    parts: list[tuple[float, ...]] = []
    for role in ("ground", "obstacle"):
        heights_m = metres.get(role, np.full(len(distance_km), np.nan))
        order = np.lexsort([heights_m, distance_km])
        order = order[~np.isnan(heights_m[order])]
        parts += [tuple(distance_km[order].tolist()), tuple(heights_m[order].tolist())]
    return Profile(*parts)
