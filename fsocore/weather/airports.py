"""Airports, from the airportsdata package: by code, by nearness, and their time zones."""

import re
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from fsocore.core.arrays import Floats, Numbers
from fsocore.core.errors import DownloadError, quote

_DEGREES = r"([-+−]?\d{1,3}(?:[.,]\d+)?)\s*°?\s*"
_COORDINATES = re.compile(rf"\(?{_DEGREES}([NS]?)(?:\s*[,;/]\s*|\s+){_DEGREES}([EW]?)\)?")
_COLUMNS = ("icao", "iata", "name", "city", "country", "lat", "lon", "tz", "elevation")


@dataclass(frozen=True)
class Airport:
    icao: str
    iata: str
    name: str
    city: str
    country: str
    latitude: float
    longitude: float
    zone: str
    elevation_ft: float

    @property
    def place(self) -> tuple[float, float]:
        return self.latitude, self.longitude

    @property
    def label(self) -> str:
        return f"{self.name} ({self.icao})"


@cache
def _table() -> pa.Table:
    # The package's own loader takes ten times as long, which every command would pay.
    with files("airportsdata").joinpath("airports.csv").open("rb") as file:
        return pa.csv.read_csv(file, convert_options=pa.csv.ConvertOptions(include_columns=list(_COLUMNS)))


def _airport(row: int) -> Airport:
    return Airport(*_table().slice(row, 1).to_pylist()[0].values())


def find_airport(code: str, column: str = "icao") -> Airport | None:
    row = pc.index(_table()[column], code.upper()).as_py() if code else -1
    return None if row < 0 else _airport(row)


def iem_airport(code: str) -> Airport | None:
    """By an ICAO code, or by a US code without its K. Those of three letters are never IATA codes."""
    code = code.strip()
    return find_airport("K" + code if len(code) == 3 else code)


def airport_of(code: str) -> Airport | None:
    """By its ICAO code, its IATA code, or a US code without the K."""
    code = code.strip()
    return find_airport(code) or find_airport(code, "iata") or find_airport("K" + code)


def locate(place: str) -> tuple[float, float]:
    """The latitude and longitude of an airport code, or of coordinates such as `33.3, 44.4` or `33.3N 44.4E`."""
    if match := _COORDINATES.fullmatch(place.strip().upper()):
        latitude, longitude = (
            float(number.replace(",", ".").replace("−", "-")) * (-1 if side in ("S", "W") else 1)
            for number, side in (match.group(1, 2), match.group(3, 4))
        )
        if abs(latitude) > 90 or abs(longitude) > 180:
            raise DownloadError(f"{quote(place)} is off the map. Latitude comes first, to ±90; longitude runs to ±180.")
        return latitude, longitude
    if airport := airport_of(place):
        return airport.place
    raise DownloadError(
        f"{quote(place)} is not a known airport. Give a code such as EGLL or LHR, or coordinates such as 51.5, -0.1."
    )


def nearest_airports(place: str, count: int = 8) -> list[tuple[Airport, float]]:
    """To a code or coordinates as they are typed."""
    return airports_near(locate(place), count, airport_of(place))


def airports_near(place: tuple[float, float], count: int, asked: Airport | None = None) -> list[tuple[Airport, float]]:
    """Each with its distance in km. Airstrips (no IATA code) seldom report weather, so count only if `asked` for."""
    table = _table()
    wanted = pc.and_(pc.not_equal(table["iata"], ""), pc.match_substring_regex(table["icao"], "^[A-Z]{4}$"))
    rows = np.flatnonzero(np.asarray(wanted) | np.asarray(pc.equal(table["icao"], asked.icao if asked else "")))
    distances_km = distance_km(*place, np.asarray(table["lat"])[rows], np.asarray(table["lon"])[rows])
    return [(_airport(rows[index]), float(distances_km[index])) for index in np.argsort(distances_km)[:count]]


def distance_km(latitude: Numbers, longitude: Numbers, to_latitude: Numbers, to_longitude: Numbers) -> Floats:
    ends = np.array(np.broadcast_arrays(longitude, latitude, to_longitude, to_latitude), float)
    return np.asarray(ellipsoid().inv(*ends)[2] / 1000)


@cache
def ellipsoid() -> Any:
    """WGS 84, as a `pyproj.Geod`."""
    from pyproj import Geod

    return Geod(ellps="WGS84")


def zone_at(latitude: float, longitude: float) -> str:
    from tzfpy import get_tz

    return get_tz(longitude, latitude)
