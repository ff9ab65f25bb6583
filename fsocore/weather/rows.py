"""A table's rows as weather in our units, each either usable or skipped with a reason."""

import unicodedata
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fsocore.errors import FsoError, TableError, quote
from fsocore.physics.arrays import Flags, Floats
from fsocore.physics.conditions import ANY_RAIN, Cause, Conditions
from fsocore.quantities import CAUSE, SEASON, WEATHER, Quantity
from fsocore.tables.numbers import is_missing, read_numbers
from fsocore.tables.read import Source, Table, read_table
from fsocore.tables.remarks import Remarks
from fsocore.tables.times import AmbiguousDatesError, read_times
from fsocore.weather.columns import Column, find_columns, recognise, unused_caveats
from fsocore.weather.metar import Metar, parse_metar
from fsocore.weather.observation import AMOUNT_OF_CAUSE
from fsocore.weather.present_weather import text_causes, word_causes
from fsocore.weather.units import UNITS, Conversion

# Precipitation of unstated kind is snow up to this air temperature.
_SNOW_UP_TO_C = 1.0
_NUMBERS = WEATHER | {"precipitation_mm_h": replace(WEATHER["rain_mm_h"], name="precipitation_mm_h")}
_NEEDED_FOR_LOSS = ("visibility_km", "precipitation_mm_h", *AMOUNT_OF_CAUSE.values(), "cause")
# Loggers write these for "no reading". Taken as numbers they would be very clear air.
_MISSING_VISIBILITY_CODES = (99.9, 99.99, 99.999, 99999)


@dataclass(frozen=True)
class WeatherRows:
    """Every row of `table`, in order. `caveats` are about the file as a whole."""

    table: Table
    columns: dict[str, Column]
    conditions: Conditions
    is_upper_bound: Flags
    times: "pd.Series[pd.Timestamp] | None"
    skipped: Remarks
    notes: Remarks
    caveats: list[str]


def read_weather(
    source: Source,
    visibility_unit: str | None = None,
    decimal: str | None = None,
    date_order: str | None = None,
) -> WeatherRows:
    table = read_table(source, knows_header=lambda header: recognise(header) is not None)
    try:
        return weather_rows(table, find_columns(list(table.cells.columns), visibility_unit), decimal, date_order)
    except TableError as error:
        raise TableError(f"{quote(table.name)}: {error}") from error


def weather_rows(
    table: Table, columns: dict[str, Column], decimal: str | None = None, date_order: str | None = None
) -> WeatherRows:
    return _Reader(table, columns, decimal).read(date_order)


class _Reader:
    def __init__(self, table: Table, columns: dict[str, Column], decimal: str | None) -> None:
        self.table, self.columns, self.decimal = table, columns, decimal
        self.skipped, self.notes = Remarks(len(table)), Remarks(len(table))
        self.caveats = unused_caveats(list(table.cells.columns), columns)

    def read(self, date_order: str | None) -> WeatherRows:
        self.skipped.add(self.table.has_extra_cells, "the row has more cells than the header")
        values = {name: self._numbers(quantity) for name, quantity in _NUMBERS.items() if name != "month"}
        values["month"] = self._words("month", _month)
        values["season"] = self._words("season", _season)
        causes = np.nan_to_num(self._words("cause", _causes)).astype(np.uint8)
        is_upper_bound = np.zeros(len(self.table), bool)
        if "visibility_km" in self.columns:
            is_upper_bound |= self._cells("visibility_km").str.lstrip().str.startswith(("<", "≤")).to_numpy()
        if "metar" in self.columns:
            self._overlay_metars(values, causes, is_upper_bound)
        self.skipped.add(np.isnan(values["visibility_km"]) & ~self.skipped.any, "no visibility")
        times = self._times(date_order)
        if times is not None:
            values["month"] = np.where(np.isnan(values["month"]), times.dt.month, values["month"])
        _split_precipitation(values, causes)
        conditions = Conditions.of(causes, **values)
        return WeatherRows(
            self.table,
            self.columns,
            conditions,
            is_upper_bound,
            times,
            self.skipped,
            self.notes,
            self.caveats,
        )

    def _cells(self, name: str) -> "pd.Series[str]":
        return self.table.cells[self.columns[name].header]

    def _reject(self, name: str, rows: Flags, problem: str, allowed: str) -> None:
        """A bad value that the loss depends on skips its row. Any other is taken as not stated."""
        column = self.columns[name]
        message = f"{column.header} {problem} (allowed: {allowed})"
        if name in _NEEDED_FOR_LOSS and not column.is_free_text:
            self.skipped.add(rows, message, self._cells(name))
        else:
            self.notes.add(rows, f"{message} and was left out", self._cells(name))

    def _numbers(self, quantity: Quantity) -> Floats:
        column = self.columns.get(quantity.name)
        if column is None or column.conversion is None:
            return np.full(len(self.table), np.nan)
        conversion, is_visibility = column.conversion, quantity.name == "visibility_km"
        # In the file's own unit, so that a message can be checked against the cell.
        low, high = (bound / conversion.scale + conversion.zero for bound in (quantity.low, quantity.high))
        written, unreadable = read_numbers(
            self.table,
            column.header,
            self.decimal,
            units=[unit for unit, other in UNITS[quantity.name].items() if other == conversion],
            largest=high,
            prefixes="<>≤≥" if is_visibility else "",
        )
        if is_visibility:
            written[np.isin(written, _MISSING_VISIBILITY_CODES)] = np.nan
        elif quantity.name in _NEEDED_FOR_LOSS and unreadable.any():
            unreadable &= ~self._cells(quantity.name).str.strip().str.lower().isin(["t", "trace"]).to_numpy()
        values = conversion.to_ours(written)
        out_of_range = (values < quantity.low) | (values > quantity.high)
        allowed = quantity.allowed if conversion == Conversion() else f"{low:g} to {high:g}"
        self._reject(quantity.name, unreadable, "is not a number", allowed)
        self._reject(quantity.name, out_of_range, "is out of range", allowed)
        return np.where(out_of_range, np.nan, values)

    def _words(self, name: str, meaning: Callable[[str], float]) -> Floats:
        if name not in self.columns:
            return np.full(len(self.table), np.nan)
        codes, words = pd.factorize(self._cells(name))
        values = np.array([meaning(unicodedata.normalize("NFKC", word).lower().strip(" .")) for word in words], float)[
            codes
        ]
        allowed = {"month": "1 to 12", "season": SEASON.allowed, "cause": f"{CAUSE.allowed}, METAR codes"}
        self._reject(name, np.isnan(values) & ~is_missing(self._cells(name)), "is not known", allowed[name])
        return values

    def _overlay_metars(self, values: dict[str, Floats], causes: NDArray[np.uint8], is_bound: Flags) -> None:
        """The report's own text wins over decoded visibility, which is rounded and sometimes invented."""
        texts = self._cells("metar")
        reports = pd.DataFrame(map(parse_metar, texts.tolist()), columns=Metar._fields)
        visibility_km = reports["visibility_km"].to_numpy(float)
        decides = (visibility_km <= WEATHER["visibility_km"].high) | reports["denies_visibility"].to_numpy()
        values["visibility_km"] = np.where(decides, visibility_km, values["visibility_km"])
        overruled = [self.columns[name].header for name in ("visibility_km", "cause") if name in self.columns]
        self.skipped.withdraw(decides, tuple(overruled))
        causes |= reports["causes"].to_numpy(np.uint8)
        is_bound[decides] = reports["is_upper_bound"].to_numpy(bool)[decides]
        self.notes.add(reports["lowest_visibility_km"].notna().to_numpy(), "Visibility is lower in one direction.")
        for name in ("temperature_c", "humidity_pct", "wind_m_s", "pressure_hpa"):
            reported = reports[name].where(reports[name].between(WEATHER[name].low, WEATHER[name].high))
            values[name] = np.where(np.isnan(values[name]), reported, values[name])
        unexplained = np.isnan(values["visibility_km"]) & ~is_missing(texts) & ~self.skipped.any
        for problem in filter(None, reports["problem"].unique()):
            self.skipped.add(unexplained & (reports["problem"] == problem).to_numpy(), f"no visibility: {problem}")

    def _times(self, date_order: str | None) -> "pd.Series[pd.Timestamp] | None":
        """Each row stands alone here, so a time column that cannot be read costs only the month."""
        if "time" not in self.columns:
            return None
        cells = self._cells("time")
        try:
            times = read_times(cells, date_order)
        except AmbiguousDatesError as error:
            self.caveats.append(f"{error} The month was left out, which does not change the physics.")
            return None
        unreadable = times.isna().to_numpy() & ~is_missing(cells)
        if np.count_nonzero(unreadable) > times.count():
            self.caveats.append(f"Column {quote(cells.name)} does not hold dates and was not used.")
            return None
        # Among dated rows, one without a date is a total or a stray line, not an observation.
        self.skipped.add(unreadable & ~self.skipped.any, "time is not a date", cells)
        return times


def _split_precipitation(values: dict[str, Floats], causes: NDArray[np.uint8]) -> None:
    """What a precipitation rate adds to the stated rain and snow goes to one of them, by cause or by cold."""
    stated = np.nan_to_num(values["rain_mm_h"]) + np.nan_to_num(values["snow_mm_h"])
    extra = values.pop("precipitation_mm_h") - stated
    kind_is_named = causes & (ANY_RAIN | Cause.SNOW) > 0
    is_snow = np.where(kind_is_named, causes & Cause.SNOW > 0, values["temperature_c"] <= _SNOW_UP_TO_C)
    for name, flag, rows in (("snow_mm_h", Cause.SNOW, is_snow), ("rain_mm_h", Cause.RAIN, ~is_snow)):
        falling = rows & (extra > 0)
        values[name] = np.where(falling, np.nan_to_num(values[name]) + extra, values[name])
        causes[falling] |= int(flag)


def _month(word: str) -> float:
    names = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
    try:
        return names.index(word[:3]) + 1 if word[:3] in names else WEATHER["month"].check(word.replace(",", "."))
    except FsoError:
        return np.nan


def _season(word: str) -> float:
    word = "autumn" if word == "fall" else word
    return SEASON.options.index(word) if word in SEASON.options else np.nan


def _causes(word: str) -> float:
    causes = word_causes(word)
    causes = text_causes(word) if causes is None else causes
    return np.nan if causes is None else int(causes)
