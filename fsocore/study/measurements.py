"""A user's log as a data set to train on."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from fsocore.errors import TableError, quote
from fsocore.learn.inputs import Inputs, Rows
from fsocore.link.settings import Link
from fsocore.quantities import SEASON, WEATHER
from fsocore.study.datasets import ATTENUATION, Dataset, checked_split, one_hot
from fsocore.study.log_roles import choose_inputs, guess_kind, guess_target, is_received_power
from fsocore.study.logs import Log, read_log, read_log_table
from fsocore.study.paper_set import is_replica
from fsocore.study.received_power import attenuation_from_power
from fsocore.study.regimes import regime_by_loss
from fsocore.study.settings import LEAST_ROWS, MOST_INPUTS, TrainSettings
from fsocore.tables.read import Source
from fsocore.tables.remarks import Remarks


def measurements(source: Source, settings: TrainSettings) -> Dataset:
    table = read_log_table(source, settings)
    try:
        return log_dataset(read_log(table, settings), settings)
    except TableError as error:
        raise TableError(f"{quote(table.name)}: {error}") from error


def log_dataset(log: Log, settings: TrainSettings) -> Dataset:
    target_name = log.find(settings.target) if settings.target else guess_target(log)
    if target_name is None:
        raise TableError(f"Name the column to predict with --target: one of {', '.join(map(quote, log.columns))}.")
    header, notes = log.header_of[target_name], list(log.notes)
    kind = settings.target_kind or guess_kind(target_name)
    if kind == "received-power" and (settings.link is None or settings.log_target):
        raise TableError("Received power needs the link's length (--length-km or --link), and no --log-target.")
    if settings.target_kind is None and is_received_power(target_name):
        notes.append("To learn attenuation from this power, pass --target-kind received-power and the link.")
    rows = _usable_rows(log, target_name, kind != "other", settings.log_target, notes)

    link = settings.link or Link()
    weather = _inputs(log, [name for name in log.columns if name in WEATHER], rows, link)
    split, target = checked_split(weather, settings), log.columns[target_name][rows]
    if np.ptp(target[split.train]) == 0:
        raise TableError(
            f"The target {quote(header)} is constant ({target[0]:g}) in the training rows: nothing to learn."
        )
    names = choose_inputs(log, target_name, kind, settings.features, rows[split.train], notes)
    if len(names) > MOST_INPUTS:
        raise TableError(f"It has {len(names)} inputs. The limit is {MOST_INPUTS}: name some with --features.")
    inputs = replace(_inputs(log, names, rows, link), strata=weather.strata)

    offset_db = None
    if kind == "received-power":
        target, offset_db, remarks = attenuation_from_power(target, weather, split.train, link)
        notes += remarks
    if not log.is_ordered:
        notes.append("With no time column the split is random, which flatters every model if rows follow each other.")
    if kind != "other" and "visibility_km" not in names:
        notes.append("There is no physics to compare with: that needs a visibility with a unit, such as visibility_km.")
    return Dataset(
        log.table.name,
        "paper" if kind != "other" and is_replica(log.columns, log.columns[target_name], log.regimes) else "log",
        inputs,
        np.log10(target) if settings.log_target else target,
        split,
        header if kind == "other" else ATTENUATION,
        kind != "other",
        settings.log_target,
        log.times is not None,
        notes,
        offset_db,
    )


def _usable_rows(log: Log, target_name: str, needs_weather: bool, log_target: bool, notes: list[str]) -> Rows:
    """In time order, if there are times."""
    target = log.columns[target_name]
    dropped = Remarks(len(target))
    dropped.extend(log.is_faulty)
    dropped.add(np.isnan(target), "no target")
    dropped.add((target <= 0) & log_target, "a target of 0 or less, which has no logarithm")
    if needs_weather and "visibility_km" in log.columns:
        dropped.extend(log.weather_faults)
    reasons = [f"{count:,} rows were left out: {text}." for text, count in dropped.counts(once_a_row=True).items()]
    rows = np.flatnonzero(~dropped.any)
    if len(rows) < LEAST_ROWS:
        raise TableError(
            " ".join([f"Too few rows: {len(rows)} can be used, and training needs {LEAST_ROWS}.", *reasons])
        )
    notes += reasons
    return rows if log.times is None else rows[np.argsort(log.times.to_numpy()[rows], kind="stable")]


def _inputs(log: Log, names: list[str], rows: Rows, link: Link) -> Inputs:
    columns = {name: log.columns[name][rows] for name in names if name != "season"}
    for name in columns.keys() & {"rain_mm_h", "snow_mm_h", "dust_mg_m3"}:
        columns[name] = np.nan_to_num(columns[name])
    if "season" in names:
        flags = one_hot(log.columns["season"][rows]).T
        columns |= {f"season_{season}": flag for season, flag in zip(SEASON.options, flags, strict=True)}
    values = np.array(list(columns.values())).reshape(len(columns), len(rows)).T
    inputs = Inputs(tuple(columns), values, link.wavelength_nm, _times(log, rows))
    if log.regimes is not None:
        return replace(inputs, strata=log.regimes[rows])
    return replace(inputs, strata=regime_by_loss(*inputs.weather())) if "visibility_km" in names else inputs


def _times(log: Log, rows: Rows) -> NDArray[np.datetime64] | None:
    if log.times is not None:
        return np.asarray(log.times.to_numpy()[rows], "datetime64[us]")
    # Only their order is known.
    return rows.astype("datetime64[s]") if log.is_ordered else None
