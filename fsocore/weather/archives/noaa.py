"""NOAA's archives: the Integrated Surface Database, Local Climatological Data and GHCN hourly."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from fsocore.core.errors import TableError
from fsocore.core.notes import Note
from fsocore.core.quantities import squash
from fsocore.physics.conditions import Causes
from fsocore.physics.visibility import ASOS, CONTRAST, ICAO
from fsocore.tables.columns import by_distinct, is_missing
from fsocore.tables.importing import Answers
from fsocore.tables.read import Table, table_of, text_of
from fsocore.tables.times import FoundTimes, find_times, read_times
from fsocore.weather.archives.layout import UTC, Layout, Reader, cells_named, header_named, numbers_named
from fsocore.weather.codes import AUTOMATIC, MANNED, code_causes, text_causes
from fsocore.weather.columns import humidity_pct
from fsocore.weather.metar import REPORT_START, classify, minute_of_month

HEADERS = ("station", "stationid", "reporttype", "hourlyvisibility", "wnd", "rem", "visibilityqualitycode")
_ISD_LINE = re.compile(r'"?\d{4}[0-9A-Z]{6}\d{17}.[-+]\d{5}[-+]\d{6}')
# Where each field starts and ends on a fixed-width line, counted from 0.
_ISD_FIELDS = {"STATION": (4, 15), "DATE": (15, 27), "LATITUDE": (28, 34), "LONGITUDE": (34, 41), "WND": (60, 70)}
_ISD_FIELDS |= {"CIG": (70, 78), "VIS": (78, 87), "TMP": (87, 93), "DEW": (93, 99), "SLP": (99, 105)}
_ISD_FIELDS |= {"REPORT_TYPE": (41, 46), "ELEVATION": (46, 51)}
_ISD_DOUBTED = ("2", "3", "6", "7")
_GHCNH_ERRORS = ("3", "7")
_NO_CEILING_M = 22_000
# By its GHCN code, or by the first digits of its Air Force number.
_US_STATION = r"US[A-Z]\w{8}|(?:69|70|72|74|99|A\d)\d{9}"
_STAMP_WITHIN_MIN = 60


def holds_isd_lines(first_lines: list[str]) -> bool:
    return any(map(_ISD_LINE.match, first_lines))


def isd_table(name: str, lines: "pd.Series[str]") -> Table:
    """Cut into the columns of the same archive's CSV form."""
    lines = lines.str.lstrip('"')
    cells = pd.DataFrame({field: lines.str.slice(*place) for field, place in _ISD_FIELDS.items()})
    cells["STATION"] = cells["STATION"].where(lines.str.match(_ISD_LINE.pattern), "")
    for field in ("LATITUDE", "LONGITUDE"):
        cells[field] = cells[field].str.replace(r"(\d{3})$", r".\1", regex=True)
    rest = lines.str.slice(105)
    cells["REM"], added = _part(rest, "REM(?P<part>.*)"), rest.str.replace("(REM|EQD|QNN).*", "", regex=True)
    for field in (f"{kind}{number}" for kind in ("MW", "AW") for number in (1, 2, 3, 4)):
        cells[field] = _part(added, rf"{field}(?P<part>\d\d)")
    return table_of(name, cells)


def read_isd_lines(table: Table, first_lines: list[str], answers: Answers) -> Layout:
    return replace(_read_isd(table, first_lines, answers), format="NOAA ISD, fixed width")


def reader_of(table: Table) -> Reader | None:
    if header_named(table, "hourlyvisibility"):
        return _read_lcd
    if header_named(table, "visibilityqualitycode", "visibilitymeasurementcode") and header_named(table, "visibility"):
        return _read_ghcnh
    if (header := header_named(table, "vis")) and text_of(table.cells[header][:50]).str.fullmatch(r"\d{6},.,.,.").any():
        return _read_isd
    return None


def _read_isd(table: Table, first_lines: list[str], answers: Answers) -> Layout:
    def field(name: str) -> "pd.Series[str]":
        return cells_named(table, name).str.replace(",", "")

    def tenths(name: str, start: int, end: int) -> "pd.Series[float]":
        digits = field(name).str.slice(start, end)
        is_number = digits.str.fullmatch(r"[-+]?\d+") & ~digits.str.fullmatch(r"\+?9+")
        return digits.where(is_number).astype(float) / 10

    layout = _located("NOAA ISD", table, answers)
    layout.offsets, visibility = UTC, field("vis")
    metres = visibility.str.slice(0, 6)
    metres = metres.mask(metres == "999999", "").mask((metres == "999999") & field("cig").str.endswith("Y"), "10000")
    layout.add("visibility_km", metres, "m")
    layout.also_read[header_named(table, "cig") or ""] = "ceiling_m"
    if doubted := visibility.str.slice(6, 7).isin(_ISD_DOUBTED).sum():
        layout.notes.append(Note("doubted_by_noaa", count=int(doubted)))
    ceiling_m = 10 * np.asarray(tenths("cig", 0, 5))
    layout.ceiling_m = np.where(ceiling_m >= _NO_CEILING_M, np.inf, ceiling_m)
    air_c = tenths("tmp", 0, 5)
    layout.add("temperature_c", air_c, "c").add("wind_m_s", tenths("wnd", 5, 9), "ms")
    layout.add(
        "humidity_pct",
        humidity_pct(np.asarray(air_c), np.asarray(tenths("dew", 0, 5))),
        "pct",
        header_named(table, "dew"),
    )
    layout.add("pressure_hpa", tenths("slp", 0, 5), "hpa")
    _add_codes(layout, r"(mw|aw)\d", lambda text: text[:2])
    return _add_remarks(layout, cells_named(table, "rem"))


def _read_lcd(table: Table, first_lines: list[str], answers: Answers) -> Layout:
    """Both versions share their headers, so the size of the pressure tells which units a file has."""
    layout = _located("NOAA LCD", table, answers)
    layout.clock = "local standard time"
    layout.conventions = np.where(_is_in_us(table), ASOS, layout.conventions)

    def bare(name: str) -> "pd.Series[str]":
        """Without the letters for variable and suspect."""
        return cells_named(table, name).str.strip().str.rstrip("Vs*")

    pressures = numbers_named(table, answers, "hourlyaltimetersetting", "hourlystationpressure")
    pressures = np.fmax(pressures, numbers_named(table, answers, "hourlystationpressure"))
    unit = ""
    if np.isfinite(pressures).any():
        is_metric = np.nanmedian(pressures) > 100
        unit, layout.format = ("km", "NOAA LCD, metric") if is_metric else ("mi", "NOAA LCD, US units")
        layout.add("temperature_c", bare("hourlydrybulbtemperature"), "c" if is_metric else "f")
        layout.add("wind_m_s", bare("hourlywindspeed"), "ms" if is_metric else "mph")
        layout.add("pressure_hpa", bare("hourlysealevelpressure"), "hpa" if is_metric else "inhg")
    layout.add("humidity_pct", bare("hourlyrelativehumidity"), "pct")
    header = str(header_named(table, "hourlyvisibility"))
    layout.use("visibility_km", header, unit).table.cells[header] = bare(header)
    weather = cells_named(table, "hourlypresentweathertype", "hourlyprsentweathertype")
    layout.causes, layout.also_read[str(weather.name)] = _causes(weather, _lcd_causes), "cause"
    layout.shows_dust = bool((weather != "").any()) or None
    return _add_remarks(layout, cells_named(table, "rem"))


def _lcd_causes(text: str) -> int | None:
    """The same weather stands in up to three codings, of which the first keeps the intensity."""
    codings = (text_causes(re.sub(r":\w*|[*s]", "", coding)) for coding in text.split("|"))
    return next((causes for causes in codings if causes is not None), None)


def _read_ghcnh(table: Table, first_lines: list[str], answers: Answers) -> Layout:
    layout = _located("NOAA GHCNh", table, answers)
    layout.offsets = UTC
    layout.use("visibility_km", header_named(table, "visibility"), "km")
    layout.respell("visibility_km", {9999: np.nan, -9999: np.nan})
    is_error = cells_named(table, "visibilityqualitycode").str.strip().str.removesuffix(".0").isin(_GHCNH_ERRORS)
    layout.not_reports[Note("marked_as_error")] = is_error.to_numpy()
    for quantity, name, unit in (
        ("temperature_c", "temperature", "c"),
        ("humidity_pct", "relativehumidity", "pct"),
        ("wind_m_s", "windspeed", "ms"),
        ("pressure_hpa", "sealevelpressure", "hpa"),
    ):
        layout.use(quantity, header_named(table, name), unit)
    _add_codes(layout, r"preswx(mw|aw)\d", lambda text: text.rpartition(":")[2])
    for header in (header for header in table.cells.columns if re.fullmatch(r"preswxau\d", squash(header))):
        layout.causes = layout.causes | _causes(table.cells[header], _lcd_causes)  # type: ignore[operator]
        layout.also_read[header] = "cause"
    return _add_remarks(layout, cells_named(table, "remarks", "rem"))


def _located(format: str, table: Table, answers: Answers) -> Layout:
    parts = [header_named(table, name) for name in ("year", "month", "day", "hour", "minute")]
    if header := header_named(table, "date"):
        found: FoundTimes | None = FoundTimes(read_times(table.cells[header], answers.date_order), [header])
    else:
        found = find_times(replace(table, cells=table.cells[parts])) if all(parts) else None
    if found is None:
        raise TableError("It has no DATE column.")
    layout = Layout(format, table, found.times, stations=cells_named(table, "station", "stationid")).locate()
    layout.also_read = dict.fromkeys(found.headers, "time")
    layout.names = cells_named(table, "name", "stationname")
    kinds = cells_named(table, "reporttype", "visibilityreporttype").str.strip()
    layout.not_reports[Note("summary_row")] = kinds.isin(["SOD", "SOM"]).to_numpy()
    is_metar = kinds.str.contains("FM-?1[56]|SY-MT").to_numpy()
    layout.conventions = np.where(is_metar, np.where(_is_in_us(table), ASOS, ICAO), CONTRAST)
    return layout


def _is_in_us(table: Table) -> NDArray[np.bool_]:
    return by_distinct(cells_named(table, "station", "stationid"), lambda code: bool(re.match(_US_STATION, code))) > 0


def _add_codes(layout: Layout, header_form: str, code_in: Callable[[str], str]) -> None:
    def meaning(text: str, table: list[int]) -> int | None:
        return code_causes(code_in(text), table)

    layout.causes = np.zeros(len(layout.table), np.uint16)
    for header, cells in layout.table.cells.items():
        if match := re.fullmatch(header_form, squash(str(header))):
            layout.causes |= _causes(cells, partial(meaning, table=MANNED if match[1] == "mw" else AUTOMATIC))
            layout.also_read[str(header)] = "wmo_ww" if match[1] == "mw" else "wmo_wawa"
            if match[1] == "mw" and not is_missing(cells).all():
                layout.shows_dust = True


def _causes(cells: "pd.Series[str]", meaning: Callable[[str], int | None]) -> Causes:
    return np.nan_to_num(by_distinct(cells, meaning)).astype(np.uint16)


def _add_remarks(layout: Layout, remarks: "pd.Series[str]") -> Layout:
    """The METAR that a row was decoded from keeps what decoding loses: bounds, intensities and corrections."""
    reports = _part(remarks.str.replace("(;|EQD|QNN).*", "", regex=True), rf"(?P<part>(?:COR )?{REPORT_START}.*)")
    if layout.offsets == UTC:
        stamps = by_distinct(_part(reports, r"(?P<part>\d{6}Z)"), _stamp_minutes)
        reports = reports.mask(np.abs(stamps - minute_of_month(layout.times)) > _STAMP_WITHIN_MIN, "")
    if (reports != "").any():
        layout.add("metar", reports, source=str(remarks.name))
        layout.columns["metar"] = replace(layout.columns["metar"], is_remark=True)
    return layout


def _stamp_minutes(stamp: str) -> float | None:
    return classify(stamp)[1] if stamp else None


def _part(texts: "pd.Series[str]", pattern: str) -> "pd.Series[str]":
    found = pc.struct_field(pc.extract_regex(pa.chunked_array(texts), pattern), "part")
    return pd.Series(pc.fill_null(found, ""), index=texts.index, dtype="str")
