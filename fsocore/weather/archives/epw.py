"""EnergyPlus weather files: eight lines about the site, then an hour a line, most often of a typical year."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from fsocore.core.arrays import Floats
from fsocore.core.errors import TableError
from fsocore.physics.conditions import Cause
from fsocore.physics.visibility import ASOS
from fsocore.tables.columns import by_distinct
from fsocore.tables.formats import split_row
from fsocore.tables.importing import Answers
from fsocore.tables.read import Table, table_of
from fsocore.weather.archives.layout import Layout, numbers_named
from fsocore.weather.codes import epw_causes
from fsocore.weather.columns import TOTAL

_LOCATION = re.compile(r'\W*LOCATION"?([,;\t|])', re.IGNORECASE)
_FIELDS = {"year": 0, "month": 1, "day": 2, "hour": 3, "minute": 4, "temperature": 6, "humidity": 8, "pressure": 9}
_FIELDS |= {"wind": 21, "Visibility": 24, "ceiling": 25, "observed": 26, "codes": 27, "depth": 33, "hours": 34}
_WIDTH = 35
_ALSO_READ = {"ceiling": "ceiling_m", "hours": "Hours that the total is for"}
_ALSO_READ |= dict.fromkeys(["observed", "codes"], "Present weather, in EPW's codes")
# Any year serves for months taken from many, so long as it has the same days.
COMMON_YEAR, _LEAP_YEAR = 2001, 2004
NO_CEILING_M, _MISSING_CEILING_M, _MOST_ON_THE_GROUND = 22_000, 99_999, 0.25
_UNLIMITED = ("777.7", "777,7", "777.70")


def holds_epw(first_lines: list[str]) -> bool:
    return any(map(_LOCATION.match, first_lines)) and any("DATA PERIODS" in line.upper() for line in first_lines)


def epw_table(name: str, lines: "pd.Series[str]") -> Table:
    sites = lines[lines.str.match(_LOCATION.pattern, case=False)].drop_duplicates().tolist()
    if not sites:
        raise TableError("Its LOCATION line is damaged. Download it again.")
    if len(sites) > 1:
        raise TableError("It holds several sites, which are never merged. Keep one in each file.")
    separator = _LOCATION.match(sites[0])[1]  # type: ignore[index]
    rows = lines[lines.str.match(r'"?\d')].str.replace('"', "") + separator * _WIDTH
    if rows.empty:
        raise TableError("It has no rows of data.")
    fields = pc.split_pattern(pa.chunked_array(rows), separator, max_splits=_WIDTH)
    cells = pd.DataFrame({field: pc.list_element(fields, place).to_pandas() for field, place in _FIELDS.items()})
    return table_of(name, cells.set_index(rows.index))


def read_epw(table: Table, first_lines: list[str], answers: Answers) -> Layout:
    site = next([*split_row(line, match[1]), *[""] * 10] for line in first_lines if (match := _LOCATION.match(line)))
    number = {field: numbers_named(table, answers, field) for field in _FIELDS if field not in ("Visibility", "codes")}

    # Each hour is numbered by its end. Rows within one hour are told apart by their minutes.
    parts = pd.DataFrame({part: number[part] for part in ("year", "month", "day")})
    is_typical = len(parts.drop_duplicates()) == len(parts[["month", "day"]].drop_duplicates()) and (
        parts["year"].nunique() > 1 or bool(re.search("TMY|TRY|IWEC|CWEC|SWEC|SWERA|CSWD", site[4].upper()))
    )
    if is_typical:
        parts["year"] = _LEAP_YEAR if ((parts["month"] == 2) & (parts["day"] == 29)).any() else COMMON_YEAR
    hours = np.where((number["hour"] >= 1) & (number["hour"] <= 24), number["hour"] - 1, np.nan)
    minutes = np.clip(np.nan_to_num(number["minute"]), 0, 60)
    times = pd.to_datetime(parts, errors="coerce") + pd.to_timedelta(60 * hours + minutes - minutes.min(), "min")

    layout = Layout("EPW", table, times, clock="local standard time").use("visibility_km", "Visibility", "km")
    layout.also_read = dict.fromkeys(["year", "month", "day", "hour", "minute"], "time") | _ALSO_READ
    layout.kind = "typical year" if is_typical else "observed"
    layout.names, layout.stations, layout.latitudes, layout.longitudes = site[1], site[5] or site[1], site[6], site[7]
    layout.elevations = site[9]
    # The US typical years before TMY3 are from observers.
    if site[3].strip().upper() in ("USA", "US") and not re.fullmatch("TMY(2.*|-.*)?", site[4].strip().upper()):
        layout.conventions = ASOS
    ceiling_m = number["ceiling"]
    layout.ceiling_m = np.select(
        [ceiling_m < NO_CEILING_M, ceiling_m < _MISSING_CEILING_M], [ceiling_m, np.inf], np.nan
    )
    # Many files write 0 for a ceiling that was not observed.
    if np.mean(ceiling_m == 0) > _MOST_ON_THE_GROUND:
        layout.ceiling_m[ceiling_m == 0] = np.nan
    layout.on_standard_time(site[8])
    for quantity, field, unit in (
        ("temperature_c", "temperature", "c"),
        ("humidity_pct", "humidity", "pct"),
        ("pressure_hpa", "pressure", "pa"),
        ("wind_m_s", "wind", "ms"),
    ):
        layout.use(quantity, field, unit)
    table.cells["Visibility"] = _without_codes(table.cells["Visibility"], number["month"], site[4])
    causes = by_distinct(table.cells["codes"], lambda digits: epw_causes(digits) if digits else 0).astype(np.uint16)
    layout.causes = np.where(number["observed"] == 0, causes, 0).astype(np.uint16)
    # Many files code rain alone.
    layout.shows_dust = bool((layout.causes & (Cause.FOG | Cause.DUST)).any())
    is_total = (number["depth"] < 999) & (number["hours"] < 99)
    hourly_mm = np.where(is_total, number["depth"] / np.maximum(number["hours"], 1), np.nan)
    return layout.add(TOTAL, hourly_mm, "hourmm", "depth")


def _without_codes(cells: "pd.Series[str]", months: Floats, source: str) -> "pd.Series[str]":
    """777.7 means unlimited in the US typical years, and elsewhere fills in for no observation.

    9999 means missing, but in a file written in metres it is also a clear day. A whole month of it is not weather.
    """
    is_missing = cells.str.fullmatch(r"9999([.,]0*)?").groupby(months).transform("all").astype(bool)
    return cells.mask(is_missing, "").mask(
        cells.isin(_UNLIMITED), "160" if re.search("TMY[23]", source.upper()) else ""
    )
