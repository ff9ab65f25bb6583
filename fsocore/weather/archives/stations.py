"""Which station each row is from, and whether two files are from the same one."""

from collections import Counter

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fsocore.core.arrays import Flags
from fsocore.core.errors import TableError
from fsocore.tables.columns import MISSING_WORDS
from fsocore.weather.archives.layout import Layout, Station
from fsocore.weather.metar import Metar

MAX_STATIONS = 2000
_SAMPLE_ROWS = 500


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

    where = map(usual, (layout.names, layout.latitudes, layout.longitudes, layout.elevations))
    return Station.of(usual(layout.stations), usual(metars.station) if metars else "", *where)
