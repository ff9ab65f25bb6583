"""A user's log as a data set to train on, with attenuation or received power as its target."""

import re
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fsocore.core.arrays import Floats
from fsocore.core.errors import TableError, quote
from fsocore.core.notes import Note
from fsocore.core.quantities import SEASON, WEATHER, counted
from fsocore.link.budget import Link, bearable_db_km, budget
from fsocore.ml.inputs import Inputs, Rows, Split, regime_by_loss
from fsocore.ml.stored_model import Floor, find_floor
from fsocore.ml.study.datasets import ATTENUATION, Dataset, check_sizes, checked_split, is_replica, one_hot
from fsocore.ml.study.logs import (
    Log,
    answers_of,
    choose_inputs,
    guess_kind,
    guess_target,
    is_received_power,
    left_out,
    read_log,
    read_log_table,
)
from fsocore.ml.study.settings import LEAST_ROWS, MOST_INPUTS, TrainSettings
from fsocore.physics.attenuation import GAS_DB_KM, losses
from fsocore.tables.read import Source, reading
from fsocore.tables.remarks import Remarks
from fsocore.weather.observation import AMOUNT_OF_CAUSE

_FOLLOWS_FROM = 0.5

_DBM_OF_UNIT = {"w": 30.0, "mw": 0.0, "uw": -30.0, "µw": -30.0, "μw": -30.0, "nw": -60.0}

_CLEAREST_SHARE = 0.1
# Where even the clearest rows lose more than this, weather and offset cannot be told apart.
_CLEAR_UP_TO_DB_KM = 2.0


def measurements(source: Source, settings: TrainSettings) -> Dataset:
    table = read_log_table(source, (settings.target or "", *settings.features, *settings.rename))
    with reading(table.name):
        return log_dataset(read_log(table, answers_of(settings), settings.visibility_kind), settings)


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
    values = checked_target(log.as_written(target_name), header, kind)
    uses_visibility = not settings.features or "visibility_km" in map(log.find, settings.features)
    rows = _usable_rows(log, values, kind != "other" and uses_visibility, settings.log_target, notes)
    if kind != "other" and np.isnan(values).any():
        notes.append("If the rows with no target are outages, the models have not seen the worst loss.")

    link, target = _link(log, settings), values[rows]
    times = _times(log, rows, target, notes)
    weather = _inputs(log, [name for name in log.columns if name in WEATHER], rows, link, times)
    split = checked_split(weather, settings)
    if np.ptp(target[split.train]) == 0:
        raise TableError(
            f"The target {quote(header)} is constant ({target[0]:g}) in the training rows: nothing to learn."
        )
    names = choose_inputs(log, target_name, kind, settings.features, rows[split.train], notes)
    if len(names) > MOST_INPUTS:
        raise TableError(f"It has {len(names)} inputs. The limit is {MOST_INPUTS}: name some with --features.")
    inputs = replace(_inputs(log, names, rows, link, times), strata=weather.strata)

    offset_db, floor, down_from_db_km = None, None, 0.0
    if kind == "received-power":
        target, offset_db, remarks = attenuation_from_power(target, weather, split.train, link)
        down_from_db_km = float(bearable_db_km(link, offset_db))
        notes += remarks
    is_paper = kind != "other" and is_replica(log.columns, values)
    if kind != "other" and not is_paper and (floor := find_floor(target, weather, split.train, down_from_db_km)):
        inputs, target, split = _above_floor(floor, inputs, target, split, settings, notes)
    if kind != "other" and "visibility_km" not in names:
        notes.append("There is no physics to compare with: no column is taken as visibility, with a unit.")
    return Dataset(
        log.table.name,
        "paper" if is_paper else "log",
        inputs,
        np.log10(target) if settings.log_target else target,
        split,
        header if kind == "other" else ATTENUATION,
        kind != "other",
        settings.log_target,
        log.times is not None,
        notes,
        offset_db,
        floor,
    )


def _above_floor(
    floor: Floor, inputs: Inputs, target: Floats, split: Split, settings: TrainSettings, notes: list[str]
) -> tuple[Inputs, Floats, Split]:
    """The rows whose loss was measured. Each stays on its side of the split."""
    kept = np.flatnonzero(target < floor.from_db_km)
    is_test = np.isin(kept, split.test)
    notes.append(
        f"In {counted(len(target) - len(kept), 'row')} the receiver was at its floor, so the loss was at least "
        f"{floor.db_km:.3g} dB/km. Those rows are not learned or scored as true values. In such weather the planner "
        "takes at least that loss."
    )
    inputs = inputs.take(kept)
    return inputs, target[kept], check_sizes(Split(np.flatnonzero(~is_test), np.flatnonzero(is_test)), inputs, settings)


def _usable_rows(log: Log, target: Floats, needs_weather: bool, log_target: bool, notes: list[str]) -> Rows:
    """In time order, if there are times."""
    dropped = Remarks(len(target))
    dropped.extend(log.is_faulty)
    dropped.add(np.isnan(target), Note("no_target"))
    dropped.add((target <= 0) & log_target, Note("no_logarithm"))
    if needs_weather and "visibility_km" in log.columns:
        dropped.extend(log.weather_faults)
    reasons = left_out(dropped)
    rows = np.flatnonzero(~dropped.any)
    if len(rows) < LEAST_ROWS:
        raise TableError(
            " ".join([f"Too few rows: {len(rows)} can be used, and training needs {LEAST_ROWS}.", *reasons])
        )
    notes += reasons
    if log.times is None:
        return rows[::-1] if log.runs_backwards else rows
    return rows[np.argsort(log.times.to_numpy()[rows], kind="stable")]


def _link(log: Log, settings: TrainSettings) -> Link:
    """The log's own wavelength wins, if it states just one."""
    link, stated = settings.link or Link(), log.columns.get("wavelength_nm", np.zeros(0))
    distinct = np.unique(stated[~np.isnan(stated)])
    return link.changed(wavelength_nm=distinct[0]) if len(distinct) == 1 else link


def _inputs(log: Log, names: list[str], rows: Rows, link: Link, times: NDArray[np.datetime64] | None) -> Inputs:
    columns = {name: log.columns[name][rows] for name in names if name != "season"}
    for name in columns.keys() & set(AMOUNT_OF_CAUSE.values()):
        columns[name] = np.nan_to_num(columns[name])
    if "season" in names:
        flags = one_hot(log.columns["season"][rows]).T
        columns |= {f"season_{season}": flag for season, flag in zip(SEASON.options, flags, strict=True)}
    values = np.array(list(columns.values())).reshape(len(columns), len(rows)).T
    inputs = Inputs(tuple(columns), values, link.wavelength_nm, times)
    if log.regimes is not None:
        return replace(inputs, strata=log.regimes[rows])
    return replace(inputs, strata=regime_by_loss(*inputs.weather())) if "visibility_km" in names else inputs


def _times(log: Log, rows: Rows, target: Floats, notes: list[str]) -> NDArray[np.datetime64] | None:
    """Real times, or stand-ins where only the order is known, or None for rows that are independent."""
    if log.times is not None:
        return np.asarray(log.times.to_numpy()[rows], "datetime64[us]")
    if not log.time_headers:
        mend = "If a column holds the time, take it as the time."
        if not _follow_each_other(log, rows, target):
            notes.append(f"With no time column the split is random. {mend}")
            return None
        notes.append(f"No time was found, but each row resembles the one before, so the last rows are the test. {mend}")
    return np.arange(len(rows)).astype("datetime64[s]")


def _follow_each_other(log: Log, rows: Rows, target: Floats) -> bool:
    """A table that is merely sorted, by the target or by the weather, does not count."""
    sortable = [target, *(log.columns[name][rows] for name in log.columns if name in WEATHER)]
    if any(
        own.nunique() > 12 and (own.is_monotonic_increasing or own.is_monotonic_decreasing)
        for own in map(pd.Series, sortable)
    ):
        return False
    ranks = pd.Series(target).rank()
    return bool(ranks[1:].nunique() > 1 and ranks[:-1].nunique() > 1 and ranks.autocorr() > _FOLLOWS_FROM)


def checked_target(values: Floats, header: str, kind: str) -> Floats:
    """Power in watts becomes dBm. A loss that the header or its sign shows not to be in dB/km is refused."""
    words = re.findall(r"[^\W_]+", header.lower())
    if kind == "received-power" and words and words[-1] in _DBM_OF_UNIT:
        return np.asarray(10 * np.log10(np.where(values > 0, values, np.nan)) + _DBM_OF_UNIT[words[-1]])
    if kind == "attenuation":
        if words[-1:] == ["db"] or words[-2:] == ["db", "m"]:
            raise TableError(f"{quote(header)} is not in dB/km. Convert it, or train on it with --target-kind other.")
        if np.count_nonzero(values < 0) > 0.9 * np.count_nonzero(~np.isnan(values)):
            raise TableError(f"{quote(header)} is nearly always negative. Write a loss as a positive number.")
    return values


class Converted(NamedTuple):
    attenuation_db_km: Floats
    offset_db: float
    notes: list[str]


def attenuation_from_power(received_dbm: Floats, inputs: Inputs, train: Rows, link: Link) -> Converted:
    """The budget misses a real link by a constant, which is fitted on the clearest training rows."""
    lost_db = float(budget(link, 0.0).expected_level_dbm) - received_dbm
    if "visibility_km" in inputs.names:
        physics_db_km = losses(*inputs.take(train).weather()).total_db_km
        is_clear = physics_db_km <= np.nanquantile(physics_db_km, _CLEAREST_SHARE)
        offset_db = float(np.median((lost_db[train] - physics_db_km * link.length_km)[is_clear]))
        basis = "the clearest tenth of the training rows"
        if np.median(physics_db_km[is_clear]) > _CLEAR_UP_TO_DB_KM:
            basis += ", which are not clear, so it leans on the physics"
    else:
        offset_db = float(np.quantile(lost_db[train], _CLEAREST_SHARE / 2)) - GAS_DB_KM * link.length_km
        basis = "the strongest tenth of the training rows, as there is no visibility"
    if np.median(received_dbm) > link.power_dbm:
        raise TableError(
            f"The received power is mostly above the {link.power_dbm:g} dBm that is sent. Give it in dBm, "
            "and check power_dbm."
        )
    notes = [
        f"Received power became attenuation over {link.length_km:g} km. In clear air the link gets "
        f"{abs(offset_db):.1f} dB {'less' if offset_db >= 0 else 'more'} than its budget, fitted on {basis}."
    ]
    if offset_db < 0:
        notes.append("The planner does not count on that gain.")
    return Converted((lost_db - offset_db) / link.length_km, offset_db, notes)
