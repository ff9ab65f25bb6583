"""Any sensor table as an hourly record, or the reason why it cannot be one."""

import re

import numpy as np
import pandas as pd

from fsocore.core.arrays import Flags
from fsocore.core.errors import AirError, QuestionError, TableError, quote
from fsocore.core.quantities import counted, squash
from fsocore.ml.backtest import TRAIN_SHARE
from fsocore.operations.air.hourly import Hourly, kind_of
from fsocore.tables.columns import column_numbers, counts_rows, find_header_named, is_missing, not_numbers
from fsocore.tables.read import Source, Table, read_table, reading
from fsocore.tables.times import find_times, misdated_at_end
from fsocore.weather.columns import recognise

LEAST_TRAINING_HOURS, LEAST_TEST_HOURS = 14 * 24, 48
MOST_HOURS, MOST_COLUMNS = 30 * 8766, 200
# A rarer value of a text column is more likely a slip than a category.
_LEAST_SHARE = 0.02
_POLLUTANT = re.compile(r"(pm\d|dust|tsp|co|no2|nox|o3|so2|year|day|hour)")
_UNITS = ("ugm3", "μgm3", "mgm3", "ppm", "ppb")


def air_table(source: Source, target: str = "", name: str = "") -> Table:
    def knows(header: str) -> bool:
        own = squash(header)
        return bool(own and (own == squash(target) or _POLLUTANT.match(own) or recognise(header)))

    return read_table(source, knows, name)


def read_hourly(
    source: Source | Table, target: str | None, date_order: str | None = None, decimal: str | None = None
) -> Hourly:
    """From the target's first reading to its last. Readings within an hour are averaged."""
    table = source if isinstance(source, Table) else air_table(source, target or "")
    with reading(table.name):
        if table.cells.shape[1] > MOST_COLUMNS:
            raise TableError(f"It has {table.cells.shape[1]:,} columns, and the limit is {MOST_COLUMNS}. Remove some.")
        times, time_headers = find_times(table, date_order) or (None, [])
        if times is None:
            raise TableError("It has no column of dates. Give each row a date and an hour, in a column named time.")
        is_sound = times.notna().to_numpy() & ~table.has_extra_cells
        dated = times[is_sound].drop_duplicates().sort_values()
        if len(dated) and (slips := misdated_at_end(dated.to_numpy().astype("datetime64[s]").astype(np.int64))):
            is_sound &= (times < dated.iloc[-slips]).to_numpy()
        is_early = (times.rank(pct=True, method="min") <= TRAIN_SHARE).to_numpy()
        notes: dict[str, list[str]] = {}
        columns = {
            header: column_numbers(table, header, decimal, notes.setdefault(header, []), _UNITS, is_early)
            for header in map(str, table.cells.columns)
            if header not in time_headers
        }
        numbers = {name: own for name, own in columns.items() if own is not None and not counts_rows(name, own)}
        if not target:
            raise QuestionError("Which column to forecast is not known", "target", list(numbers))
        header = find_header_named(table, target)
        if header in time_headers or header not in numbers:
            raise _unusable(table, header, header in time_headers)
        if np.isnan(numbers[header][is_sound]).all():
            raise _unusable(table, header, False)
        if kind_of(header) and (negative := int((numbers[header] < 0).sum())):
            numbers[header] = np.where(numbers[header] < 0, np.nan, numbers[header])
            notes[header].append(f"A negative mass counts as missing, in {counted(negative, 'row')}.")
        labels = _labels(table, [name for name, own in columns.items() if own is None], is_early)
        rows = pd.DataFrame(numbers | labels).set_axis(pd.DatetimeIndex(times))[is_sound]
        measured = _on_the_hour(rows, header)
    said = notes[header] + [
        f"Codes or text for no reading count as missing in {counted(others, 'other column')}."
        for others in [sum(bool(own) for name, own in notes.items() if name != header)]
        if others
    ]
    if (unread_h := (rows.index.max() - measured.index[-1]) // pd.Timedelta(hours=1)) > 0:
        said.append(f"The last reading of {quote(header)} is {counted(unread_h, 'hour')} before the table's end.")
    if not is_sound.all():
        line = table.lines[np.argmin(is_sound)]
        said.append(
            f"Left out {counted(int((~is_sound).sum()), 'row')} with no usable time or too many cells: see line {line}."
        )
    hourly = Hourly(table.name, measured, header, tuple(labels), tuple(said), unread_h=int(unread_h))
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
        pd.to_numeric(table.cells[header].str.replace(",", "."), errors="coerce").notna().mean() > 0.5
        or is_missing(table.cells[header]).all()
    ):
        return TableError(
            f"Column {quote(header)} has no readings, only empty cells, row numbers or codes such as -200. "
            "Choose a column with three weeks of hourly values."
        )
    return not_numbers(table, header)


def _labels(table: Table, headers: list[str], is_early: Flags) -> dict[str, np.ndarray]:
    """A text column with a few values, such as a wind's direction, as one 0/1 column for each."""
    found: dict[str, np.ndarray] = {}
    for header in headers:
        cells = table.cells[header].str.strip().str.upper().mask(is_missing(table.cells[header]))
        shares = cells[is_early].value_counts(normalize=True)
        levels = sorted(shares.index[shares >= _LEAST_SHARE])
        if len(levels) > 1 and shares[levels].sum() > 0.9:
            found |= {f"{header} = {own}": np.where(cells.isin(levels), cells == own, np.nan) for own in levels}
    return found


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
