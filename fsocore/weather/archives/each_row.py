"""A table of weather whose rows each stand alone, as `predict` takes them, and need not make a record."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from fsocore.core.errors import QuestionError, quote
from fsocore.core.notes import Note
from fsocore.core.quantities import VISIBILITY_UNIT, squash
from fsocore.physics.conditions import Cause
from fsocore.tables.columns import is_missing
from fsocore.tables.importing import TIME, Answers, Import
from fsocore.tables.read import Source, Table, first_lines_of, read_table, reading
from fsocore.tables.times import read_times
from fsocore.weather.archives import providers
from fsocore.weather.archives.one_file import layout_rows
from fsocore.weather.codes import believe_fog_code, denies_own_fog
from fsocore.weather.columns import UNITS, WMO_4377, Column, recognise
from fsocore.weather.mapping import (
    VISIBILITY,
    WEATHER_FILE,
    find_columns,
    passed_over,
    read_visibility,
    require_visibility,
)
from fsocore.weather.rows import WeatherRows, add_totals, as_meant, weather_rows


def read_weather(source: Source, **answers: Any) -> WeatherRows:
    """Each row stands alone here, so a header's unit is taken at its word, and none is ever guessed."""
    given = Answers.of(answers)
    named = {squash(name) for name in (*given.columns, given.visibility_column, given.time_column) if name}
    named |= {*providers.HEADERS}
    table = read_table(source, lambda header: squash(header) in named or recognise(header) is not None)
    with reading(table.name):
        step = given.start(table, WEATHER_FILE)
        given.check_all_used()
        if provider := providers.provider_of(table):
            return _provider_rows(source, table, provider, step)
        columns = find_columns(table, step)
        require_visibility(table, step, columns)
        if VISIBILITY in columns:
            columns[VISIBILITY] = _with_stated_unit(read_visibility(table, step, columns[VISIBILITY], True), step)
        times, caveats = _times(table, step, columns)
        caveats += [*step.notes, *passed_over(table, step, columns, by_name=True)]
        rows = weather_rows(table, columns, step.answers.decimal, times)
        add_totals(rows, times)
    if rows.metars:
        is_denied = denies_own_fog(rows.conditions) & (rows.metars.causes & int(Cause.UNDER_1_KM) > 0)
        believe_fog_code(rows.conditions, is_denied)
        rows.notes.add(is_denied, Note("fog_code_believed"))
    if times is not None:
        # Among dated rows, one without a date is a total or a stray line, not an observation.
        cells = table.cells[columns[TIME].header]
        rows.skipped.add(
            times.isna().to_numpy() & ~is_missing(cells) & ~rows.skipped.any, Note("time_not_a_date"), cells
        )
    return replace(rows, conditions=as_meant(rows, times), caveats=[*caveats, *rows.caveats])


def _provider_rows(source: Source, table: Table, provider: providers.Provider, step: Import) -> WeatherRows:
    opening = [] if isinstance(source, pd.DataFrame) else first_lines_of(source)
    # A copy, because a reader respells its provider's codes, and the cells are passed on as they were written.
    layout = provider(replace(table, cells=table.cells.copy(deep=False)), opening, step)
    rows = layout_rows(layout, step, is_only_file=True)
    month = np.asarray(layout.times.dt.month, float)
    return replace(rows, table=table, conditions=replace(rows.conditions, month=month), caveats=layout.notes)


def _with_stated_unit(column: Column, step: Import) -> Column:
    unit = step.answers.visibility_unit
    if column.conversion and (unit != WMO_4377 or column.header in step.answers.columns):
        return column
    if not unit:
        doubt = f"Column {quote(column.header)} names no known unit"
        raise QuestionError(doubt, VISIBILITY_UNIT.name, VISIBILITY_UNIT.options)
    return replace(column, conversion=UNITS[VISIBILITY][unit])


def _times(
    table: Table, step: Import, columns: dict[str, Column]
) -> "tuple[pd.Series[pd.Timestamp] | None, list[Note]]":
    """A time column that cannot be read costs only the month."""
    if chosen := step.chosen_times(table):
        columns[TIME] = Column(chosen.headers[0], TIME)
        return chosen.times, []
    if TIME not in columns:
        return None, []
    cells = table.cells[columns[TIME].header]
    try:
        times = read_times(cells, step.answers.date_order)
    except QuestionError as error:
        return None, [Note("dates_in_doubt", doubt=str(error))]
    if np.count_nonzero(times.isna().to_numpy() & ~is_missing(cells)) > times.count():
        return None, [Note("column_not_dates", header=str(cells.name))]
    return times, []
