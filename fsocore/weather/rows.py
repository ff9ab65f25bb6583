"""A table's rows as weather in our units, each either usable or skipped with a reason."""

import unicodedata
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from fsocore.core.arrays import Flags, Floats
from fsocore.core.errors import FsoError, TableError, quote
from fsocore.core.notes import Note
from fsocore.core.quantities import CAUSE, SEASON, WEATHER, Quantity, squash
from fsocore.physics.conditions import ANY_RAIN, CAUSE_OF_WORD, Cause, Causes, Conditions, not_stated
from fsocore.physics.visibility import CONTRAST, resolve
from fsocore.tables.columns import by_distinct, is_missing, piled_code_rows, read_numbers
from fsocore.tables.read import Table, is_text, text_of
from fsocore.tables.remarks import Remarks
from fsocore.weather.airports import iem_airport
from fsocore.weather.codes import AUTOMATIC, MANNED, code_causes, text_causes, word_causes
from fsocore.weather.columns import CODED_BOUNDS, M_PER_FOOT, TOTAL, Column, Conversion
from fsocore.weather.conventions import airport_convention, in_daylight, sun_is_surely_up, with_observers
from fsocore.weather.mapping import NUMBERS, read_column
from fsocore.weather.metar import Metar, minute_of_month, parse_metars, unrounded_km
from fsocore.weather.observation import AMOUNT_OF_CAUSE

# Precipitation of unstated kind is snow up to this air temperature.
SNOW_UP_TO_C = 1.0
_NEEDED_FOR_LOSS = ("visibility_km", "precipitation_mm_h", *AMOUNT_OF_CAUSE.values(), "cause")
_UNDER = r"^\s*(?i:[<≤]|m ?\d|less than|under|below)"
# KNMI and Météo-France write this for a trace.
_TRACE_MM = -0.1


@dataclass(frozen=True)
class WeatherRows:
    """Every row of `table`, in order. `caveats` are about the file as a whole.

    `stations` has the code of the airport that reported each row, where there is one. `totals_mm` are for
    `add_totals`.
    """

    table: Table
    columns: dict[str, Column]
    conditions: Conditions
    times: "pd.Series[pd.Timestamp] | None"
    skipped: Remarks
    notes: Remarks
    caveats: list[Note]
    metars: Metar | None
    stations: NDArray[np.object_] | None
    totals_mm: Floats | None


def add_totals(rows: WeatherRows, times: "pd.Series[pd.Timestamp] | None") -> None:
    """A total stands for its mean rate, so it counts only where it is more than a reported intensity gives.

    Snow is only named: its visibility says more about its loss than a gauge does.
    """
    if (mean_mm_h := rows.totals_mm) is None:
        return
    column, conditions = rows.columns[TOTAL], rows.conditions
    if column.conversion and column.conversion.per_step:
        if times is None or pd.isna(step := times.drop_duplicates().sort_values().diff().median()):
            raise TableError(f"The totals in {quote(column.header)} need the time of each row, to become rates.")
        mean_mm_h = np.minimum(mean_mm_h / (step / pd.Timedelta(hours=1)), NUMBERS[TOTAL].high)
    is_snow = _falls_as_snow(conditions.causes, conditions.temperature_c)
    is_rain = ~is_snow & (mean_mm_h > 0)
    is_rain[is_rain] = mean_mm_h[is_rain] > resolve(conditions.take(is_rain), 1550.0).rain_mm_h
    conditions.causes[is_snow & (mean_mm_h > 0)] |= int(Cause.SNOW)
    conditions.causes[is_rain] |= int(Cause.RAIN)
    conditions.rain_mm_h[is_rain] = mean_mm_h[is_rain]


def as_meant(rows: WeatherRows, times: "pd.Series[pd.Timestamp] | None") -> Conditions:
    """The rows with daylight and observers told apart, for each airport among them, as in a record."""
    reported, metars = rows.conditions, rows.metars
    if rows.stations is None:
        return reported
    times_s, is_dated = np.zeros(len(reported), np.int64), np.zeros(len(reported), bool)
    if times is not None:
        # The table's clock may be in any zone, but a report's own time group is UTC.
        ahead_min = np.nan_to_num((minute_of_month(times) - metars.minute_of_month + 720) % 1440 - 720 if metars else 0)
        times_s = times.to_numpy().astype("datetime64[s]").astype(np.int64) - 60 * ahead_min.astype(np.int64)
        is_dated = times.dt.year.between(1900, 2100).to_numpy()
    convention, is_day = reported.convention.copy(), reported.is_day.copy()
    for code, group in pd.Series(np.arange(len(reported))).groupby(rows.stations):
        airport, places = iem_airport(str(code)), group.to_numpy()
        dated, undated = places[is_dated[places]], places[~is_dated[places]]
        found = in_daylight(reported.take(dated), times_s[dated], airport.place if airport else None)
        if metars:
            found = with_observers(found, times_s[dated], metars.runway_range_km[dated], metars.is_automatic[dated])
        if metars and airport and len(undated):
            is_day[undated] = sun_is_surely_up(metars.minute_of_month[undated], reported.month[undated], airport.place)
        convention[dated], is_day[dated] = found.convention, found.is_day
    return replace(reported, convention=convention, is_day=is_day)


def weather_rows(
    table: Table,
    columns: dict[str, Column],
    decimal: str | None = None,
    times: "pd.Series[pd.Timestamp] | None" = None,
    needed: Collection[str] = _NEEDED_FOR_LOSS,
    is_from_logger: bool = True,
) -> WeatherRows:
    """A bad value of a `needed` quantity skips its row. Any other is taken as not stated.

    A table that `is_from_logger`, and not from a published archive, may have a code of its own for no visibility.
    """
    return _Reader(table, columns, decimal, needed).read(times, is_from_logger)


class _Reader:
    def __init__(self, table: Table, columns: dict[str, Column], decimal: str | None, needed: Collection[str]) -> None:
        self.table, self.columns, self.decimal, self.needed = table, columns, decimal, needed
        self.skipped, self.notes = Remarks(len(table)), Remarks(len(table))
        self.caveats: list[Note] = []
        self.is_upper_bound = np.zeros(len(table), bool)

    def read(self, times: "pd.Series[pd.Timestamp] | None", is_from_logger: bool) -> WeatherRows:
        self.skipped.add(self.table.has_extra_cells, Note("extra_cells"))
        values = {name: self._numbers(quantity) for name, quantity in NUMBERS.items() if name != "month"}
        values["month"] = self._words("month", _month)
        values["season"] = self._words("season", _season)
        is_ours = "cause" in self.columns and squash(self.columns["cause"].header) == "cause"
        causes = np.zeros(len(self.table), np.uint16)
        for name, meaning in (
            ("cause", partial(_causes, is_ours)),
            ("wmo_ww", partial(code_causes, table=MANNED)),
            ("wmo_wawa", partial(code_causes, table=AUTOMATIC)),
        ):
            if name in self.columns:
                causes |= np.nan_to_num(self._words(name, meaning)).astype(np.uint16)
        is_upper_bound = self.is_upper_bound
        if "visibility_km" in self.columns:
            if is_text(cells := self._cells("visibility_km")):
                is_upper_bound |= np.asarray(pc.match_substring_regex(pa.chunked_array(cells), _UNDER))
            if is_from_logger:
                self._drop_codes(values["visibility_km"])
        metars = parse_metars(text_of(self._cells("metar"))) if "metar" in self.columns else None
        if metars:
            self._overlay(metars, values, causes, is_upper_bound)
        elif self._named("skyc1") is not None:
            values["ceiling_m"] = np.fmin(values["ceiling_m"], self._iem_ceiling_m())
        self.skipped.add(np.isnan(values["visibility_km"]) & ~self.skipped.any, Note("no_visibility"))
        if times is not None:
            values["month"] = np.where(np.isnan(values["month"]), times.dt.month, values["month"])
        totals_mm = values.pop(TOTAL)
        if "precipitation_mm_h" in self.columns:
            _split_precipitation(values, causes)
        del values["precipitation_mm_h"]
        if TOTAL in self.columns:
            values["rain_mm_h"] = values["rain_mm_h"].copy()
        stations, convention = self._stations(metars)
        conditions = Conditions.holding(causes=causes, is_upper_bound=is_upper_bound, convention=convention, **values)
        found = (
            times,
            self.skipped,
            self.notes,
            self.caveats,
            metars,
            stations,
            totals_mm if TOTAL in self.columns else None,
        )
        return WeatherRows(self.table, self.columns, conditions, *found)

    def _named(self, name: str) -> "pd.Series[str] | None":
        return next((text_of(cells) for header, cells in self.table.cells.items() if squash(str(header)) == name), None)

    def _stations(self, metars: Metar | None) -> tuple[NDArray[np.object_] | None, Floats | int]:
        """Each row's airport, and the convention that goes with it. IEM's `vsby` is decoded from METARs too."""
        iem_codes = self._named("station") if self._named("vsby") is not None else None
        if iem_codes is not None:
            return iem_codes.to_numpy(object), by_distinct(iem_codes, airport_convention)
        if not metars:
            return None, CONTRAST
        is_airport = (metars.station != "") | ~np.isnan(metars.visibility_km)
        return metars.station, np.where(is_airport, by_distinct(metars.station, airport_convention), CONTRAST)

    def _iem_ceiling_m(self) -> Floats:
        ceiling_m = np.full(len(self.table), np.nan)
        for layer in "1234":
            cover, feet = self._named(f"skyc{layer}"), self._named(f"skyl{layer}")
            if cover is not None and feet is not None:
                base_m = M_PER_FOOT * read_numbers(self.table, str(feet.name), self.decimal)[0]
                is_ceiling = cover.str.strip().isin(["BKN", "OVC", "VV"])
                ceiling_m = np.fmin(ceiling_m, np.select([is_ceiling, ~is_missing(cover)], [base_m, np.inf], np.nan))
        return ceiling_m

    def _drop_codes(self, visibility_km: Floats) -> None:
        column = self.columns["visibility_km"]
        if column.conversion and not column.conversion.is_code:
            is_code = piled_code_rows(visibility_km, column.conversion.scale)
            visibility_km[is_code] = np.nan
            note = Note("code_for_no_reading", quantity=column.quantity, header=column.header)
            self.skipped.add(is_code, note, self._cells(column.quantity))

    def _cells(self, name: str) -> "pd.Series[str]":
        return self.table.cells[self.columns[name].header]

    def _reject(self, name: str, rows: Flags, code: str, allowed: str) -> None:
        column = self.columns[name]
        fault = Note(code, quantity=name, header=column.header, allowed=allowed)
        if name in self.needed and not column.is_free_text:
            self.skipped.add(rows, fault, self._cells(name))
        else:
            self.notes.add(rows, Note("left_out", quantity=name, fault=fault), self._cells(name))

    def _numbers(self, quantity: Quantity) -> Floats:
        column = self.columns.get(quantity.name)
        if column is None or column.conversion is None:
            return not_stated(len(self.table))
        conversion = column.conversion
        # In the file's own unit, so that a message can be checked against the cell.
        low, high = map(conversion.from_ours, (quantity.low, quantity.high))
        written, unreadable = read_column(self.table, column, self.decimal)
        if quantity.name.endswith(("_mm_h", "_mg_m3")) and unreadable.any():
            unreadable &= ~text_of(self._cells(quantity.name)).str.strip().str.lower().isin(["t", "trace"]).to_numpy()
        values = conversion.to_ours(written)
        if conversion.is_code:
            self.is_upper_bound |= np.isin(written, CODED_BOUNDS)
        if quantity.name == TOTAL:
            values[(values < 0) & (values >= _TRACE_MM)] = 0
        out_of_range = (values < quantity.low) | (values > quantity.high)
        allowed = quantity.allowed if conversion == Conversion() else f"{low:g} to {high:g}"
        self._reject(quantity.name, unreadable, "not_a_number", allowed)
        self._reject(quantity.name, out_of_range, "out_of_range", allowed)
        values[out_of_range] = np.nan
        return values

    def _words(self, name: str, meaning: Callable[[str], float | None]) -> Floats:
        if name not in self.columns:
            return not_stated(len(self.table))
        cells = self._cells(name)
        values = by_distinct(cells, lambda word: meaning(unicodedata.normalize("NFKC", word).lower().strip(" .")))
        allowed = {"month": "1 to 12", "season": SEASON.allowed, "cause": f"{CAUSE.allowed}, METAR or WMO codes"}
        self._reject(name, np.isnan(values) & ~is_missing(cells), "word_not_known", allowed.get(name, "0 to 99"))
        return values

    def _overlay(self, reports: Metar, values: dict[str, Floats], causes: Causes, is_bound: Flags) -> None:
        """The report's own text wins over decoded visibility, which is rounded and sometimes invented."""
        decides = reports.visibility_km <= WEATHER["visibility_km"].high
        if not self.columns["metar"].is_remark:
            decides |= reports.denies_visibility
        visibility_km, is_reported_bound = reports.visibility_km.copy(), reports.is_upper_bound.copy()
        if (made := reports.is_generated & ~is_reported_bound).any():
            visibility_km[made], is_reported_bound[made] = unrounded_km(
                visibility_km[made], values["visibility_km"][made]
            )
            self.caveats.append(Note("generated_reports", count=int(made.sum())))
        values["visibility_km"] = np.where(decides, visibility_km, values["visibility_km"])
        self.skipped.withdraw(decides, lambda fault: fault.values.get("quantity") in ("visibility_km", "cause"))
        causes |= reports.causes
        is_bound[decides] = is_reported_bound[decides]
        values["surface_km"] = np.where(np.isnan(values["visibility_km"]), np.nan, reports.surface_km)
        values["ceiling_m"] = np.fmin(values["ceiling_m"], reports.ceiling_m)
        self.notes.add(~np.isnan(reports.lowest_visibility_km), Note("lower_in_one_direction"))
        for name in ("temperature_c", "humidity_pct", "wind_m_s", "pressure_hpa"):
            reported = getattr(reports, name)
            fills = np.isnan(values[name]) & (reported >= WEATHER[name].low) & (reported <= WEATHER[name].high)
            values[name] = np.where(fills, reported, values[name])
        unexplained = np.isnan(values["visibility_km"]) & ~self.skipped.any
        unexplained[unexplained] = ~is_missing(self._cells("metar")[unexplained])
        for problem in filter(None, dict.fromkeys(reports.problem[unexplained])):
            self.skipped.add(
                unexplained & (reports.problem == problem), Note("no_visibility_because", problem=Note(problem))
            )


def _falls_as_snow(causes: Causes, temperature_c: Floats) -> Flags:
    kind_is_named = causes & int(ANY_RAIN | Cause.SNOW) > 0
    return np.where(kind_is_named, causes & int(Cause.SNOW) > 0, temperature_c <= SNOW_UP_TO_C)


def _split_precipitation(values: dict[str, Floats], causes: Causes) -> None:
    """What a precipitation rate adds to the stated rain and snow goes to one of them, by cause or by cold."""
    stated = np.nan_to_num(values["rain_mm_h"]) + np.nan_to_num(values["snow_mm_h"])
    extra = values["precipitation_mm_h"] - stated
    is_snow = _falls_as_snow(causes, values["temperature_c"])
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


def _causes(is_ours: bool, word: str) -> int | None:
    """In our own column, the word fog stands for mist as well."""
    if is_ours and word in CAUSE_OF_WORD:
        return CAUSE_OF_WORD[word]
    readings = (word_causes(word), text_causes(word), code_causes(word, MANNED))
    return next((causes for causes in readings if causes is not None), None)
