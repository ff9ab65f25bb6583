"""Any sensor table as an hourly record, or the reason why it cannot be one."""

import re
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from fsocore.core.arrays import Flags, Floats
from fsocore.core.errors import AirError, QuestionError, TableError, quote
from fsocore.core.notes import texts
from fsocore.core.quantities import counted, squash
from fsocore.ml.backtest import TRAIN_SHARE
from fsocore.operations.air.hourly import Hourly, kind_of
from fsocore.tables.columns import column_numbers, counts_rows, find_header_named, is_missing, not_numbers
from fsocore.tables.formats import unique_names
from fsocore.tables.importing import IGNORE, TIME, Answers, FileKind, Import
from fsocore.tables.read import Source, Table, read_table, reading, text_of
from fsocore.tables.times import FoundTimes, find_times, misdated_at_end
from fsocore.weather.columns import recognise
from fsocore.weather.mapping import meaning_of, offer_times

LEAST_TRAINING_HOURS, LEAST_TEST_HOURS = 14 * 24, 48
MOST_HOURS, MOST_COLUMNS = 30 * 8766, 200
# A rarer value of a text column is more likely a slip than a category.
_LEAST_SHARE = 0.02
_POLLUTANT = re.compile(r"(pm\d|dust|tsp|co|no2|nox|o3|so2|year|day|hour)")
_MASSES = {"pm25": "PM2.5", "pm10": "PM10", "dust": "Dust"}
_DEGREES = {"c": "°C", "f": "°F", "k": "K"}
NUMBER = "number"
AIR_FILE = FileKind(
    "air",
    {
        TIME: "Time",
        NUMBER: "A reading, in its own unit",
        **{
            f"{kind}_{unit}_m3": f"{label}, {sign}/m³"
            for kind, label in _MASSES.items()
            for unit, sign in (("ug", "µg"), ("mg", "mg"))
        },
        "humidity_pct": "Relative humidity, %",
        **{f"temperature_{unit}": f"Air temperature, {sign}" for unit, sign in _DEGREES.items()},
        **{f"dew_point_{unit}": f"Dew point, {sign}" for unit, sign in _DEGREES.items()},
    },
)
_UNITS = ("ugm3", "μgm3", "mgm3", "ppm", "ppb")


@dataclass(frozen=True, eq=False)
class Sensors:
    """A table's columns by their headers. A column that was given a meaning goes by it, as `names` says."""

    table: Table
    times: "pd.Series[pd.Timestamp]"
    time_headers: list[str]
    is_sound: Flags
    numbers: dict[str, Floats]
    labels: dict[str, np.ndarray]
    names: dict[str, str]
    notes: dict[str, list[str]]
    file_notes: list[str]


def read_sensors(source: Source, given: Answers, target: str = "", name: str = "") -> Sensors:
    named = set(map(squash, (target, *given.columns)))

    def knows(header: str) -> bool:
        own = squash(header)
        return bool(own and (own in named or _POLLUTANT.match(own) or recognise(header)))

    table = read_table(source, knows, name)
    with reading(table.name):
        if table.cells.shape[1] > MOST_COLUMNS:
            raise TableError(f"It has {table.cells.shape[1]:,} columns, and the limit is {MOST_COLUMNS}. Remove some.")
        step = given.start(table, AIR_FILE)
        given.check_all_used()
        chosen = step.answers.columns
        times, time_headers = _times(table, step)
        is_sound = times.notna().to_numpy() & ~table.has_extra_cells
        dated = times[is_sound].drop_duplicates().sort_values()
        if len(dated) and (slips := misdated_at_end(dated.to_numpy().astype("datetime64[s]").astype(np.int64))):
            is_sound &= (times < dated.iloc[-slips]).to_numpy()
        is_early = (times.rank(pct=True, method="min") <= TRAIN_SHARE).to_numpy()
        notes: dict[str, list[str]] = {}
        columns = {
            header: column_numbers(table, header, step.answers.decimal, notes.setdefault(header, []), _UNITS, is_early)
            for header in step.rows
            if header not in time_headers and chosen.get(header) != IGNORE
        }
    numbers = {header: own for header, own in columns.items() if own is not None and not counts_rows(header, own)}
    labels: dict[str, np.ndarray] = {}
    for header in (header for header, own in columns.items() if own is None):
        if levels := _levels(text_of(table.cells[header]), is_early):
            labels |= levels
            step.take([header], "A category")
    meant = [header if chosen.get(header, NUMBER) == NUMBER else chosen[header] for header in numbers]
    names = dict(zip(numbers, unique_names(meant), strict=True))
    step.taken |= {header: _meaning(header) for header in numbers if header not in chosen}
    return Sensors(table, times, time_headers, is_sound, numbers, labels, names, notes, texts(step.notes))


def _times(table: Table, step: Import) -> FoundTimes:
    free = [header for header in step.rows if header not in step.answers.columns]
    offer_times(step, free)
    found = step.chosen_times(table) or find_times(replace(table, cells=table.cells[free]), step.answers.date_order)
    if not found:
        raise QuestionError("It has no column of dates that can be read. To name one", "time_column", free)
    step.take(found.headers, TIME)
    return found


def _meaning(header: str) -> str:
    """What its name shows."""
    if kind := kind_of(header):
        is_known = kind != "dust" or "gm3" in squash(header)
        return (
            f"{kind}_{'mg' if 'mgm3' in squash(header) else 'ug'}_m3"
            if is_known
            else "Dust, in a unit that is not known"
        )
    column = recognise(header)
    return meaning if column and (meaning := meaning_of(column)) in AIR_FILE.meanings else NUMBER


def read_hourly(source: Source, target: str | None, **answers: Any) -> Hourly:
    return hourly_of(read_sensors(source, Answers.of(answers), target or ""), target)


def hourly_of(sensors: Sensors, target: str | None) -> Hourly:
    """From the target's first reading to its last. Readings within an hour are averaged."""
    table, times, is_sound, time_headers = sensors.table, sensors.times, sensors.is_sound, sensors.time_headers
    numbers, notes, labels = dict(sensors.numbers), dict(sensors.notes), sensors.labels
    with reading(table.name):
        if not target:
            raise QuestionError("Which column to forecast is not known", "target", list(numbers))
        header = next((own for own, name in sensors.names.items() if name == target), None) or find_header_named(
            table, target
        )
        if header in time_headers or header not in numbers:
            raise _unusable(table, header, header in time_headers)
        if np.isnan(numbers[header][is_sound]).all():
            raise _unusable(table, header, False)
        if kind_of(name := sensors.names[header]) and (negative := int((numbers[header] < 0).sum())):
            numbers[header] = np.where(numbers[header] < 0, np.nan, numbers[header])
            notes[header] = [*notes[header], f"A negative mass counts as missing, in {counted(negative, 'row')}."]
        columns = {sensors.names[own]: values for own, values in numbers.items()} | labels
        rows = pd.DataFrame(columns).set_axis(pd.DatetimeIndex(times))[is_sound]
        measured = _on_the_hour(rows, name)
    said = [*sensors.file_notes, *notes.pop(header)]
    if others := sum(map(bool, notes.values())):
        said.append(f"Codes or text for no reading count as missing in {counted(others, 'other column')}.")
    if (unread_h := (rows.index.max() - measured.index[-1]) // pd.Timedelta(hours=1)) > 0:
        said.append(f"The last reading of {quote(header)} is {counted(unread_h, 'hour')} before the table's end.")
    if not is_sound.all():
        line = table.lines[np.argmin(is_sound)]
        said.append(
            f"Left out {counted(int((~is_sound).sum()), 'row')} with no usable time or too many cells: see line {line}."
        )
    hourly = Hourly(table.name, measured, name, tuple(labels), tuple(said), unread_h=int(unread_h))
    check_length(hourly, 1)
    return hourly


def check_length(hourly: Hourly, horizon_h: int) -> None:
    is_long = len(hourly) > LEAST_TRAINING_HOURS
    train, test = map(len, hourly.forecast_hours(horizon_h)[:2]) if is_long else (0, 0)
    if train < LEAST_TRAINING_HOURS or test < LEAST_TEST_HOURS:
        raise AirError(
            f"{quote(hourly.name)} is too short: {quote(hourly.target)} has {np.isfinite(hourly.truth).sum():,} "
            f"readings in {counted(len(hourly), 'hour')}. It needs {LEAST_TRAINING_HOURS} pairs of readings "
            f"{horizon_h} h apart in the first 80%, and {LEAST_TEST_HOURS} in the rest. Three whole weeks are enough."
        )


def _unusable(table: Table, header: str, is_time: bool) -> TableError:
    if is_time:
        return TableError(f"Column {quote(header)} gives the time. Choose a column of readings.")
    if (
        pd.to_numeric(text_of(table.cells[header]).str.replace(",", "."), errors="coerce").notna().mean() > 0.5
        or is_missing(table.cells[header]).all()
    ):
        return TableError(
            f"Column {quote(header)} has no readings, only empty cells, row numbers or codes such as -200. "
            "Choose a column with three weeks of hourly values."
        )
    return not_numbers(table, header)


def _levels(written: "pd.Series[str]", is_early: Flags) -> dict[str, np.ndarray]:
    """A text column with a few values, such as a wind's direction, as one 0/1 column for each."""
    cells = written.str.strip().str.upper().mask(is_missing(written))
    shares = cells[is_early].value_counts(normalize=True)
    levels = sorted(shares.index[shares >= _LEAST_SHARE])
    if len(levels) < 2 or shares[levels].sum() <= 0.9:
        return {}
    return {f"{written.name} = {own}": np.where(cells.isin(levels), cells == own, np.nan) for own in levels}


def _on_the_hour(rows: pd.DataFrame, target: str) -> pd.DataFrame:
    known = rows[target].dropna().sort_index(kind="stable")
    times = pd.DatetimeIndex(known.index)
    differ = times.duplicated() & (known.diff() != 0).to_numpy()
    if differ.mean() > 0.1:
        raise TableError(
            f"It has several values of {quote(target)} for one time, such as {times[differ][0]:%Y-%m-%d %H:%M}. "
            "Keep one station's rows, and give each its hour."
        )
    step_h = times.unique().to_series().diff().median() / pd.Timedelta(hours=1)
    if step_h > 1.25:
        every = "a day" if step_h == 24 else f"{step_h:.3g} hours"
        raise TableError(
            f"Its readings of {quote(target)} are {every} apart. A forecast needs one at least every hour."
        )
    if (times[-1] - times[0]) > pd.Timedelta(hours=MOST_HOURS):
        raise TableError(f"It runs from {times[0]:%Y-%m-%d} to {times[-1]:%Y-%m-%d}, and the limit is 30 years.")
    # A logger's stamp may be a few seconds early.
    hours = (pd.DatetimeIndex(rows.index) + pd.Timedelta(seconds=30)).floor("h")
    first, last = (times[[0, -1]] + pd.Timedelta(seconds=30)).floor("h")
    return rows.groupby(hours).mean().reindex(pd.date_range(first, last, freq="h"))
