"""Tables that are told by their headers, and whose provider's documents give the units.

They are KNMI's, DWD's, Météo-France's, rp5's, Visual Crossing's, NREL's TMY3, and the logs of airports' sensors.
"""

import re
from collections.abc import Callable, Mapping
from functools import partial

import numpy as np
import pandas as pd

from fsocore.core.errors import QuestionError, TableError
from fsocore.core.notes import Note
from fsocore.core.quantities import VISIBILITY_UNIT, squash
from fsocore.physics.visibility import ASOS
from fsocore.tables.columns import by_distinct, matching_header
from fsocore.tables.importing import TIME, Import
from fsocore.tables.read import Table, is_text, read_table
from fsocore.tables.times import FoundTimes, read_times
from fsocore.weather.airports import find_airport
from fsocore.weather.archives.any_table import mapped_layout, preamble_cells, tell_devices_apart
from fsocore.weather.archives.epw import COMMON_YEAR, NO_CEILING_M
from fsocore.weather.archives.layout import UTC, Layout, Station, cells_named, header_named, labels_named, numbers_named
from fsocore.weather.codes import word_causes
from fsocore.weather.columns import UNITS, humidity_pct
from fsocore.weather.conventions import airport_convention
from fsocore.weather.mapping import VISIBILITY

Provider = Callable[[Table, list[str], Import], Layout]

# They help to find a header below its legend.
HEADERS = ("stn", "yyyymmdd", "vv", "messdatum", "vvv", "numersta", "numposte", "hvism", "td", "ff", "mor1a")

# Each format's columns, as `squash` leaves their headers. Of two with one meaning, the first is used.
_KNMI = {"stn": "station", "vv": "visibility_wmo4377", "t": "temperature_tenths_c", "u": "humidity_pct"}
_KNMI |= {"ff": "wind_tenths_m_s", "fh": "wind_tenths_m_s", "p": "pressure_tenths_hpa"}
_KNMI |= {"rh": "precipitation_hour_tenths", "ww": "wmo_wawa"}
_DWD = {"stationsid": "station", "vvv": "visibility_m"}
_FRENCH = {"vv": "visibility_m", "u": "humidity_pct", "ff": "wind_m_s", "ww": "wmo_ww", "rr1": "precipitation_hour_mm"}
_SYNOP = _FRENCH | {"numersta": "station", "geoidwmo": "station", "t": "temperature_k", "pmer": "pressure_pa"}
_FRENCH_HOURLY = _FRENCH | {"numposte": "station", "t": "temperature_c", "pmer": "pressure_hpa"}
_RP5 = {"vv": "visibility_km", "t": "temperature_c", "u": "humidity_pct", "ff": "wind_m_s", "p": "pressure_mmhg"}
_CROSSING = {"name": "station", "address": "station", "visibility": "visibility_km", "conditions": "cause"}
_CROSSING |= {"humidity": "humidity_pct", "relativehumidity": "humidity_pct", "sealevelpressure": "pressure_hpa"}
_TMY3 = {"hvism": "visibility_m", "drybulbc": "temperature_c", "rhumpct": "humidity_pct", "wspdms": "wind_m_s"}
_TMY3 |= {"pressurembar": "pressure_hpa", "preswthmetarcode": "wmo_ww"}

_KNMI_STATION = re.compile(r"\W*(\d{3}):?\s+(-?\d+\.\d+)\s+(\d+\.\d+)\s+(-?\d+\.\d+)\s+([^,;\t\"]*)")
# By KNMI's IX, these reports are in the observers' code.
_KNMI_MANNED = (1, 4)
_RP5_STATION = re.compile(r"\W*(?:Weather station|Метеостанция)?\s*(.*?),?\s*(WMO_ID|METAR)=(\w+)")
_RUSSIAN = {"туман|дымка": "fog", "пыль|песч|песок": "dust", "снег|снеж|метель": "snow", "дожд": "rain"}
_RUSSIAN |= {"морось": "drizzle", "слаб": "light", "сильн": "heavy", "мгла|облак|неба": "haze"}
_ELSEWHERE_OR_EARLIER = re.compile("but not at|within sight|vicinity|at a distance|но не в срок|в поле зрения|вблизи")
# Averages over one minute are the finest. Of the same period, the sensor's own MOR comes before a derived visibility.
_SENSOR_AVERAGES = [
    re.compile(rf"(?<![a-z]){name}[\W_]*{period}([\W_]+m\W*)?$", re.IGNORECASE)
    for name in ("mor", "vis")
    for period in ("1a", "10a", "10")
    if (name, period) != ("vis", "10")
]
# So that one wild row, such as a total, decides nothing.
_WORST_MISFIT_PCT = 3
_TMY3_UNLIMITED_M, _TMY3_MISSING = (7777, 77777, 777_700), -9900


def provider_of(table: Table) -> Provider | None:
    names = set(map(squash, table.cells.columns))
    for needs, provider in _PROVIDERS:
        if all(names & set(choices.split("|")) for choices in needs.split()):
            return provider
    return _read_airport_sensor if _sensor_headers(table) else None


def _layout(
    format: str, table: Table, step: Import, meanings: Mapping[str, str], times: Callable[[], FoundTimes]
) -> Layout:
    usual = {header: meaning for name, meaning in meanings.items() if (header := header_named(table, name))}
    return mapped_layout(format, table, step, usual, times, by_name=False)


def _dates(table: Table, date_order: str | None, *names: str) -> FoundTimes:
    header = str(header_named(table, *names))
    return FoundTimes(read_times(table.cells[header], date_order), [header])


def _is_usual(layout: Layout, step: Import, quantity: str) -> bool:
    """Whether the format's own column is in use for it, and not one that the user has chosen."""
    return quantity in layout.columns and layout.columns[quantity].header not in step.answers.columns


def _free(table: Table, step: Import, *names: str) -> str | None:
    header = header_named(table, *names)
    return None if header in step.answers.columns else header


def _read_knmi(table: Table, first_lines: list[str], step: Import) -> Layout:
    def times() -> FoundTimes:
        days, header = _dates(table, None, "yyyymmdd"), str(header_named(table, "hh", "h"))
        hours = pd.Series(numbers_named(table, step.answers, header))
        return FoundTimes(days.times + pd.to_timedelta(hours.where(hours.between(0, 24)), "h"), [*days.headers, header])

    layout = _layout("KNMI hourly", table, step, _KNMI, times)
    layout.offsets = UTC
    for code, longitude, latitude, metres, name in (
        own.groups() for own in map(_KNMI_STATION.match, first_lines) if own
    ):
        layout.listed.append(
            Station(code, "", name.strip().title(), (float(latitude), float(longitude)), float(metres))
        )
    if _is_usual(layout, step, "wmo_wawa") and (header := _free(table, step, "ix")):
        codes, is_manned = cells_named(table, "ww"), np.isin(numbers_named(table, step.answers, header), _KNMI_MANNED)
        layout.add("wmo_ww", codes.where(is_manned, "")).add("wmo_wawa", codes.mask(is_manned, ""))
        layout.also_read |= {
            str(codes.name): "Present weather, in the WMO code that IX names",
            header: "Code table of WW",
        }
        layout.shows_dust = bool(is_manned.sum() > (codes.str.strip() != "").sum() / 2)
    return layout


def _read_dwd(table: Table, first_lines: list[str], step: Import) -> Layout:
    layout = _layout("DWD hourly", table, step, _DWD, lambda: _dates(table, step.answers.date_order, "messdatum"))
    layout.offsets = UTC
    if _is_usual(layout, step, VISIBILITY):
        layout.respell(VISIBILITY, {-999: np.nan})
    return layout


def dwd_stations(data: bytes) -> list[Station]:
    """From the file of places in DWD's zips, which lists a station's moves in order. Empty for any other file."""
    if "geogrbreite" not in squash(data[:500].decode("latin-1")):
        return []
    table = read_table(data, lambda header: squash(header) == "geogrbreite")
    columns = (
        cells_named(table, name)
        for name in ("stationsid", "stationsname", "geogrbreite", "geogrlaenge", "stationshoehe")
    )
    return list({code: Station.of(code, "", *rest) for code, *rest in zip(*columns, strict=True)}.values())


def _read_meteo_france(table: Table, first_lines: list[str], step: Import) -> Layout:
    is_synop = header_named(table, "numposte") is None
    layout = _layout(
        "Météo-France SYNOP" if is_synop else "Météo-France hourly",
        table,
        step,
        _SYNOP if is_synop else _FRENCH_HOURLY,
        lambda: _dates(table, step.answers.date_order, "validitytime", "date", "aaaammjjhh"),
    )
    layout.names = labels_named(table, "name", "nomusuel")
    layout.elevations = labels_named(table, "elevation", "elevationm", "alti")
    # The hourly files of the overseas departments, whose numbers start with 97 or 98, are in local time.
    if is_synop or not cells_named(table, "numposte")[:1].str.match(r" *9[78]\d{6}").any():
        layout.offsets = UTC
    return layout


def _read_rp5(table: Table, first_lines: list[str], step: Import) -> Layout:
    """Its time has the one long header, which is in the download's language."""
    layout = _layout(
        "rp5", table, step, _RP5, lambda: _dates(table, step.answers.date_order or "day-first", max(step.rows, key=len))
    )
    layout.clock, layout.says_thick_fog = "the station's local time", False
    if _is_usual(layout, step, VISIBILITY) and is_text(cells := table.cells[layout.columns[VISIBILITY].header]):
        # In any language, words before the number say "less than", and words after it "and more".
        cells = cells.str.strip().str.replace(r"^[^\d<>.,-]+ (\d)", r"<\1", regex=True)
        table.cells[cells.name] = cells.str.replace(r"(\d) \D+$", r"\1", regex=True)
    if header := _free(table, step, "ww"):
        causes = by_distinct(table.cells[header], _rp5_causes)
        layout.causes, layout.shows_dust = np.nan_to_num(causes).astype(np.uint16), bool((causes > 0).any())
        layout.also_read[header] = "cause"
    for name, archive, code in (own.groups() for own in map(_RP5_STATION.match, first_lines[:10]) if own):
        layout.names, layout.stations = name, code
        if archive == "METAR":
            layout.conventions = airport_convention(code)
            if airport := find_airport(code):
                layout.listed, layout.zone = [Station(code, code)], airport.zone
    return layout


def _rp5_causes(text: str) -> int | None:
    # Its "ANSI" download is Cyrillic, which has been read as Western letters.
    text = (
        text
        if text.isascii() or re.search("[а-я]", text)
        else text.encode("cp1252", "ignore").decode("cp1251", "ignore")
    ).lower()
    if _ELSEWHERE_OR_EARLIER.search(text):
        return None
    english = [word for stems, word in _RUSSIAN.items() if re.search(stems, text)]
    return word_causes(" ".join(english) or text.replace("slight", "light"))


def _read_visual_crossing(table: Table, first_lines: list[str], step: Import) -> Layout:
    """The file does not say which group of units it has. Its humidity shows the temperature's, and so most of them."""
    answers, meanings = step.answers, _CROSSING.copy()
    air, dew, humidity = (
        numbers_named(table, answers, *names)
        for names in (("temp", "temperature"), ("dew", "dewpoint"), ("humidity", "relativehumidity"))
    )
    misfits = {}
    for unit in "cfk":
        air_c, dew_c = (np.clip(UNITS["temperature_c"][unit].to_ours(own), -100, 100) for own in (air, dew))
        misfits[unit] = np.nansum(np.minimum(np.abs(humidity_pct(air_c, dew_c) - humidity), _WORST_MISFIT_PCT))
    best, second, _ = sorted(misfits, key=misfits.__getitem__)
    unit = best if misfits[second] > 2 * misfits[best] else ""
    if unit:
        meanings |= dict.fromkeys(["temp", "temperature"], f"temperature_{unit}")
        meanings |= dict.fromkeys(["precip", "precipitation"], "precipitation_step_" + ("in" if unit == "f" else "mm"))
    distance = {"f": "mi", "k": "km"}.get(unit) or answers.visibility_unit
    meanings |= {"visibility": f"visibility_{distance or 'km'}"}
    if unit and distance:
        meanings["windspeed"] = "wind_m_s" if unit == "k" else "wind_mph" if distance == "mi" else "wind_km_h"
    layout = _layout(
        "Visual Crossing",
        table,
        step,
        meanings,
        lambda: _dates(table, answers.date_order or _us_order(table), "datetime"),
    )
    if (layout.times.dropna().dt.hour == 0).all():
        raise TableError("It has one row for each day, and a day's mean visibility hides fog. Download it by the hour.")
    if _is_usual(layout, step, VISIBILITY) and not distance:
        step.take([layout.columns[VISIBILITY].header], "Visibility, in km or miles")
        doubt = "Visual Crossing gives visibility in km (metric units) or in miles (UK units), and does not say which"
        raise QuestionError(doubt, VISIBILITY_UNIT.name, ["km", "mi"])
    layout.clock, layout.shows_dust, layout.says_thick_fog = "the site's local time", False, False
    layout.asks_by_name = not unit
    layout.notes.append(Note("blended_stations"))
    return layout


def _us_order(table: Table) -> str | None:
    """The older download, which has the wind chill, writes the month first."""
    return "month-first" if header_named(table, "windchill") else None


def _read_tmy3(table: Table, first_lines: list[str], step: Import) -> Layout:
    def times() -> FoundTimes:
        """Each hour is numbered by its end, and the months are from many years."""
        (days, headers), clock = (
            _dates(table, step.answers.date_order or "month-first", "datemmddyyyy"),
            cells_named(table, "timehhmm"),
        )
        # A spreadsheet turns 24:00 into a day and 0:00.
        hours = (pd.to_numeric(clock.str.extract(r"(\d+):")[0], errors="coerce") - 1) % 24
        parts = pd.DataFrame({"year": COMMON_YEAR, "month": days.dt.month, "day": days.dt.day})
        return FoundTimes(
            pd.to_datetime(parts, errors="coerce") + pd.to_timedelta(hours, "h"), [*headers, str(clock.name)]
        )

    layout = _layout("TMY3", table, step, _TMY3, times)
    layout.kind, layout.clock, layout.conventions = "typical year", "local standard time", ASOS
    for site in (own for own in map(preamble_cells, first_lines[:10]) if own[6:] and re.fullmatch(r"\d{5,6}", own[0])):
        layout.stations, layout.names, _, ahead, layout.latitudes, layout.longitudes, layout.elevations = site[:7]
        layout.on_standard_time(ahead)
        break
    if _is_usual(layout, step, VISIBILITY):
        layout.respell(VISIBILITY, dict.fromkeys(_TMY3_UNLIMITED_M, 160_000.0) | {_TMY3_MISSING: np.nan})
    if header := _free(table, step, "ceilhgtm"):
        metres = numbers_named(table, step.answers, header)
        layout.ceiling_m = np.select([metres >= NO_CEILING_M, metres >= 0], [np.inf, metres], np.nan)
        layout.also_read[header] = "ceiling_m"
    if _free(table, step, "lprecipdepthmm"):
        layout.notes.append(Note("tmy3_depths_not_used"))
    return layout


def _sensor_headers(table: Table) -> list[str]:
    found = ([header for header in table.cells.columns if form.search(header.strip())] for form in _SENSOR_AVERAGES)
    return next(filter(None, found), [])


def _read_airport_sensor(table: Table, first_lines: list[str], step: Import) -> Layout:
    """Where a log has both clocks, CREATEDATE is UTC."""
    usual = dict.fromkeys(_sensor_headers(table), "visibility_m")
    utc_header = header_named(table, "createdate") if matching_header(step.rows, "localdate") else None
    times = partial(_dates, table, step.answers.date_order, "createdate") if utc_header else None
    layout = mapped_layout("airport sensor", table, step, usual, times)
    layout.offsets, layout.asks_by_name = UTC if step.taken.get(utc_header or "") == TIME else layout.offsets, True
    tell_devices_apart(layout, step)
    return layout


# The headers that tell each format, with a bar between alternatives.
_PROVIDERS: tuple[tuple[str, Provider], ...] = (
    ("stn yyyymmdd hh|h vv", _read_knmi),
    ("stationsid messdatum vvv", _read_dwd),
    ("numersta|geoidwmo|numposte date|validitytime|aaaammjjhh vv", _read_meteo_france),
    ("t po|p0 u dd ff ww vv td", _read_rp5),
    ("datetime visibility feelslike|windchill dew|dewpoint conditions|icon", _read_visual_crossing),
    ("datemmddyyyy timehhmm hvism", _read_tmy3),
)
