"""Which station each row is from, and whether two files are from the same one."""

import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fsocore.core.arrays import Flags
from fsocore.core.errors import TableError
from fsocore.tables.columns import MISSING_WORDS
from fsocore.weather.airports import distance_km
from fsocore.weather.archives.layout import Layout
from fsocore.weather.metar import Metar

MAX_STATIONS = 2000
# Stations are moved about their airfields, and archives round their positions.
_SAME_SITE_KM = 5.0
_SAMPLE_ROWS = 500


@dataclass(frozen=True)
class Station:
    """`code` is as the file writes it, and `icao` as its METARs do. Any part may be unknown."""

    code: str = ""
    icao: str = ""
    name: str = ""
    place: tuple[float, float] | None = None
    elevation_m: float | None = None

    @property
    def label(self) -> str:
        return self.code or self.icao or (f"{self.place[0]:g} {self.place[1]:g}" if self.place else "")

    @property
    def aliases(self) -> set[str]:
        return aliases_of(self.code) | aliases_of(self.icao)

    def differs_from(self, other: "Station") -> bool:
        if self.aliases and other.aliases and not self.aliases & other.aliases:
            return True
        if not self.place or not other.place or self.place == other.place:
            return False
        return bool(distance_km(*self.place, *other.place) > _SAME_SITE_KM)


def aliases_of(code: str) -> set[str]:
    """The forms in which archives write one station's code, also after a spreadsheet drops its leading zeros."""
    code = code.strip().upper()
    if re.fullmatch(r"[A\d]?\d{9,10}", code):
        air_force, navy = code.zfill(11)[:6], code[-5:]
        return {air_force.lstrip("0"), f"WBAN {navy}"} - {"999999", "WBAN 99999"}
    if re.fullmatch(r"[A-Z]{2}W\d{8}", code):
        return {f"WBAN {code[-5:]}"}
    code = re.sub(r"^[A-Z]{2}I0000(?=[A-Z]{4}$)", "", code)
    return {code[1:] if re.fullmatch(r"K[A-Z0-9]{3}", code) else code.lstrip("0") or code} - {""}


def stations_in(layout: Layout, metars: Metar | None, is_dated: Flags) -> list[tuple[Station, NDArray[np.intp]]]:
    """Each station with its rows: by the station column, or else the METARs, or else the coordinates."""
    rows = np.flatnonzero(is_dated)
    if not len(rows):
        return []
    by_code = _has_any(layout.stations)
    labels = layout.stations if by_code else pd.Series(metars.station) if metars else ""
    if isinstance(labels, str) and not isinstance(layout.latitudes, str) and _has_any(layout.latitudes):
        labels = layout.latitudes + " " + layout.longitudes
    if isinstance(labels, str):
        return [(_station(layout, metars, rows), rows)]
    codes, _ = pd.factorize(labels)
    if np.count_nonzero(np.bincount(codes := codes[rows])) > MAX_STATIONS:
        raise TableError(f"It holds more than {MAX_STATIONS:,} stations or positions. Keep one in each file.")
    order = np.argsort(codes, kind="stable")
    groups = np.split(rows[order], np.flatnonzero(np.diff(codes[order])) + 1)
    return [(_station(layout, metars, own), own) for own in groups]


def _has_any(cells: "pd.Series[str] | str") -> bool:
    return bool(cells if isinstance(cells, str) else (cells != "").any())


def _station(layout: Layout, metars: Metar | None, rows: NDArray[np.intp]) -> Station:
    sample = rows[:: 1 + len(rows) // _SAMPLE_ROWS]

    def usual(cells: "pd.Series[str] | NDArray[np.str_] | str") -> str:
        texts = [cells] if isinstance(cells, str) else cells.take(sample).tolist()
        counts = Counter(text.strip() for text in texts if text.strip().lower() not in MISSING_WORDS)
        return max(sorted(counts), key=counts.__getitem__, default="")

    degrees = [usual(cells).replace(",", ".") for cells in (layout.latitudes, layout.longitudes)]
    place = None
    with suppress(ValueError):
        latitude, longitude = map(float, degrees)
        is_real = abs(latitude) <= 90 and abs(longitude) <= 180 and (latitude or longitude)
        place = (latitude, longitude) if is_real else None
    elevation_m = None
    with suppress(ValueError):
        metres = float(usual(layout.elevations).replace(",", "."))
        elevation_m = metres if -500 < metres < 9000 else None
    icao = usual(metars.station) if metars else ""
    return Station(usual(layout.stations), icao, usual(layout.names), place, elevation_m)
