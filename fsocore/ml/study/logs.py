"""A user's log as columns of numbers, and which of them are the target and the inputs."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fsocore.core.arrays import Floats
from fsocore.core.errors import TableError, quote
from fsocore.core.notes import Note, texts
from fsocore.core.quantities import WEATHER, counted, squash
from fsocore.ml.inputs import REGIMES, Rows
from fsocore.ml.study.settings import MOST_ROWS, TrainSettings
from fsocore.physics.conditions import Causes
from fsocore.physics.visibility import beam_visibility_km
from fsocore.tables.columns import column_numbers, counts_rows, find_header_named, not_numbers, read_numbers
from fsocore.tables.formats import unique_names
from fsocore.tables.importing import IGNORE, TIME, Answers, FileKind
from fsocore.tables.read import Source, Table, read_table, text_of
from fsocore.tables.remarks import Remarks
from fsocore.tables.times import find_counter, find_times
from fsocore.weather.columns import UNITS, Column, recognise
from fsocore.weather.mapping import VISIBILITY, WEATHER_FILE, chosen_columns, offer_times, read_visibility, show_taken
from fsocore.weather.observation import AMOUNT_OF_CAUSE
from fsocore.weather.rows import add_totals, as_meant, weather_rows

NUMBER = "number"
_NOT_LEARNED_FROM = ("wmo_ww", "wmo_wawa", "ceiling_m", "ceiling_ft", "station", "latitude", "longitude")
_WEATHER = {meaning: label for meaning, label in WEATHER_FILE.meanings.items() if meaning not in _NOT_LEARNED_FROM}
_OF_THE_LINK = {
    "attenuation_db_km": "Attenuation, dB/km",
    "rx_dbm": "Received power, dBm",
    "wavelength_nm": "Wavelength, nm",
}
LOG_FILE = FileKind("log", {NUMBER: "A plain number, not weather", **_OF_THE_LINK, **_WEATHER}, takes_any_name=True)

_TARGET_UNITS = ("dbkm", "dbm", "db")

_ATTENUATION = re.compile(r"(?!model|physics|ifdust|rated).*db(per)?km1?")
_RECEIVED_POWER = re.compile(r"(rx|prx|rssi|rsl|rec).*(dbm|[munμ]w)|rssi")
# Columns of one family are computed from each other, or measure the same thing.
_FAMILIES = {
    "an outcome of the link": re.compile(
        r"(?!.*(?<![a-z])(tx|transmit(ted|ter)?|sent)(?![a-z])).*?(?<![a-z])(p?rx|rssi|rsl|received|snr|ber(?![a-z])|margin"
        r"|range km|atten|loss|extinction|transmi(tta|ssi)|fade|dbm?(?![a-z]))"
    ),
    "a measure of the same turbulence": re.compile(r".*?(?<![a-z])(c[nt](2|²)|r0|fried|rytov|scint|seeing)"),
}
_LEAST_FILLED = 0.2
_COPY_FROM, _NAMESAKE_FROM = 0.999, 0.95


@dataclass(frozen=True)
class Log:
    """`columns` holds every numeric column, and `header_of` the header that each was read from.

    `weather_faults` marks rows whose visibility, rain, snow or dust cannot be used. With no `times`,
    `time_headers` may name a column that only counts.
    """

    table: Table
    columns: dict[str, Floats]
    header_of: dict[str, str]
    times: "pd.Series[pd.Timestamp] | None"
    time_headers: list[str]
    runs_backwards: bool
    regimes: NDArray[np.int8] | None
    causes: Causes
    is_faulty: Remarks
    weather_faults: Remarks
    notes: list[str]
    decimal: str | None

    def as_written(self, name: str) -> Floats:
        """A column in the file's own unit, as a target must be for its scores to mean what they say."""
        values, header = self.columns[name], self.header_of[name]
        if name in WEATHER and header in self.table.cells:
            written = read_numbers(self.table, header, self.decimal)[0]
            return np.where(np.isnan(values), np.nan, written) if not np.isnan(written).all() else values
        return values

    def find(self, wanted: str) -> str:
        """The name in `columns` for a header or name, in any case or spacing."""
        if wanted in self.columns:
            return wanted
        header = find_header_named(self.table, wanted, list(self.columns))
        name = next((name for name, own in self.header_of.items() if own == header), header)
        if name not in self.columns:
            raise not_numbers(self.table, header)
        return name


def left_out(reasons: Remarks) -> list[str]:
    return [f"Left out {counted(count, 'row')}: {text}." for text, count in reasons.counts(once_a_row=True).items()]


def answers_of(settings: TrainSettings) -> Answers:
    names = "visibility_unit", "decimal", "date_order", "time_format", "saved_mapping"
    return Answers(settings.rename, **{name: getattr(settings, name) for name in names})


def read_log_table(source: Source, names: Iterable[str] = (), name: str = "") -> Table:
    """`names` are columns that it is known to have."""
    named = set(map(squash, names)) - {""}

    def knows(header: str) -> bool:
        return squash(header) in named or squash(header).endswith(_TARGET_UNITS) or recognise(header) is not None

    table = read_table(source, knows, name)
    if len(table) > MOST_ROWS:
        raise TableError(f"{quote(table.name)} has {len(table):,} rows. The limit is {MOST_ROWS:,}: thin or split it.")
    return table


def read_log(table: Table, given: Answers, visibility_kind: str = "auto") -> Log:
    step = given.start(table, LOG_FILE)
    given.check_all_used()
    answers, chosen = step.answers, step.answers.columns
    new_names = {old: new for old, new in chosen.items() if new not in (IGNORE, NUMBER, *_WEATHER)}
    original = [header for header in step.rows if chosen.get(header) != IGNORE]
    headers = unique_names([new_names.get(header, header) for header in original])
    renamed = replace(table, cells=table.cells[original].set_axis(headers, axis="columns"))
    written = dict(zip(headers, original, strict=True))

    faults, notes = Remarks(len(table)), texts(step.notes)
    faults.add(table.has_extra_cells, Note("extra_cells"))
    free = replace(renamed, cells=renamed.cells[[header for header in headers if written[header] not in chosen]])
    offer_times(step, free.cells.columns)
    times, time_headers = step.chosen_times(table) or find_times(free, answers.date_order) or (None, [])
    runs_backwards = False
    if times is not None:
        faults.add(times.isna().to_numpy(), Note("no_time"))
    elif counter := find_counter(free):
        time_headers, runs_backwards = [counter[0]], counter[1]
        notes.append(f"Column {quote(counter[0])} holds no dates, so it gives only the rows' order.")

    step.take(time_headers, TIME)
    known = chosen_columns(step)
    by_name = (own for own in headers if own not in time_headers and chosen.get(own) not in (NUMBER, *_WEATHER))
    for column in _weather_columns(sorted(by_name, key=lambda own: written[own] not in new_names), answers):
        known.setdefault(column.quantity, column)
    show_taken(step, {name: replace(column, source=written[column.header]) for name, column in known.items()})
    if VISIBILITY in known:
        known[VISIBILITY] = read_visibility(renamed, step, known[VISIBILITY], known[VISIBILITY].header in step.rows)
    regimes = _regimes(renamed.cells[known["cause"].header]) if "cause" in known else None
    # A label must not even decide whether a row's precipitation is rain or snow.
    observed = {name: column for name, column in known.items() if name != "cause" or regimes is None}
    weather = weather_rows(renamed, observed, answers.decimal)
    add_totals(weather, times)
    stated = {name: getattr(weather.conditions, name) for name in (*WEATHER, "season")}
    columns = {name: values for name, values in stated.items() if not np.isnan(values).all()}
    if "visibility_km" in columns:
        columns["visibility_km"] = beam_visibility_km(as_meant(weather, times), visibility_kind, None)
    header_of = {name: written[known[name].header] if name in known else name for name in columns}
    notes += [
        str(Note("in_some_rows", count=count, fault=note))
        for note, count in weather.notes.counts().items()
        if note.code == "left_out"
    ]

    taken = {*time_headers, *(column.header for column in known.values())}
    for header in (header for header in headers if header not in taken):
        if (values := column_numbers(renamed, header, answers.decimal, notes, _TARGET_UNITS)) is not None:
            name = "wavelength_nm" if squash(header) == "wavelengthnm" else header.strip() or "(unnamed)"
            while name in columns or name in stated:
                name += "′"
            columns[name], header_of[name] = values, written[header]
            step.taken.setdefault(written[header], _plain_meaning(name))
    return Log(
        table,
        columns,
        header_of,
        times,
        [written[header] for header in time_headers],
        runs_backwards,
        regimes,
        weather.conditions.causes,
        faults,
        weather.skipped,
        notes,
        answers.decimal,
    )


def _weather_columns(headers: list[str], answers: Answers) -> Iterator[Column]:
    """A column whose unit is not known stays a plain number: any model can still learn from it."""
    for column in filter(None, map(recognise, headers)):
        if column.quantity == VISIBILITY and not column.conversion and answers.visibility_unit:
            column = replace(column, conversion=UNITS[VISIBILITY][answers.visibility_unit])
        if column.quantity not in (TIME, *_NOT_LEARNED_FROM) and (column.conversion or column.quantity not in UNITS):
            yield column


def _plain_meaning(name: str) -> str:
    if is_received_power(name):
        return "rx_dbm" if squash(name).endswith(("dbm", "rssi")) else "Received power, in the header's unit"
    return "attenuation_db_km" if guess_kind(name) == "attenuation" else name if name in _OF_THE_LINK else NUMBER


def _regimes(labels: "pd.Series[str]") -> NDArray[np.int8] | None:
    codes = pd.Index(REGIMES).get_indexer(pd.Index(text_of(labels).str.strip().str.lower()))
    return np.maximum(codes, 0).astype(np.int8) if np.mean(codes >= 0) > 0.99 else None


def guess_kind(header: str) -> str:
    return "attenuation" if _ATTENUATION.fullmatch(squash(header)) else "other"


def is_received_power(header: str) -> bool:
    return bool(_RECEIVED_POWER.fullmatch(squash(header)))


def spans_decades(values: Floats) -> bool:
    low, high = np.nanpercentile(values, [1, 99])
    return bool(0 < 100 * low < high)


def guess_target(log: Log) -> str | None:
    by_name = (name for name in log.columns if guess_kind(name) == "attenuation")
    return next(by_name, None) or next(filter(is_received_power, log.columns), None)


def unfit_inputs(log: Log, target: str, kind: str) -> dict[str, str]:
    """Columns that are no input unless asked for by name, each with the reason."""
    family = _family("attenuation" if kind != "other" else target)
    reasons = {}
    for name in (name for name in log.columns if name not in (target, *WEATHER)):
        if family and _family(name) == family:
            reasons[name] = f"it is {family}, and would give the target away"
        elif counts_rows(name, log.columns[name]):
            reasons[name] = "it only counts the rows"
    return reasons


def choose_inputs(log: Log, target: str, kind: str, asked: tuple[str, ...], train: Rows, notes: list[str]) -> list[str]:
    """Judged on the training rows alone."""
    names = list(dict.fromkeys(map(log.find, asked))) or [name for name in log.columns if name != target]
    if target in names:
        raise TableError(f"{quote(log.header_of[target])} is the target, so it cannot also be an input.")
    left_out = {} if asked else unfit_inputs(log, target, kind)
    varies = {name: pd.Series(log.columns[name][train]).nunique() > 1 for name in names}
    for name in (name for name in names if name not in left_out):
        values = log.columns[name][train]
        # The physics needs these, and a rate may be logged only while it rains.
        if name == "visibility_km" or name in AMOUNT_OF_CAUSE.values():
            continue
        likeness = _likeness(values, log.columns[target][train]) if varies[name] and name not in WEATHER else 0.0
        if np.mean(~np.isnan(values)) < _LEAST_FILLED:
            left_out[name] = "it is nearly empty"
        elif not varies[name]:
            left_out[name] = "it never changes"
        elif not asked and likeness > _NAMESAKE_FROM and _stem(target) in _words(name):
            left_out[name] = "it is the target in another form"
        elif likeness > _COPY_FROM:
            notes.append(f"{quote(name)} ranks the rows just as the target does. If it follows from it, leave it out.")
    reasons = [f"{quote(log.header_of[name])} is not an input: {reason}." for name, reason in left_out.items()]
    chosen = [name for name in names if name not in left_out]
    if not any(varies[name] for name in chosen):
        raise TableError(
            " ".join(
                [
                    "There is no usable feature: a model needs a numeric column that varies, beside the target.",
                    *reasons[:5],
                ]
            )
        )
    notes += reasons
    # In an order of our own, so that the file's order of columns does not change the models.
    return [name for name in WEATHER if name in chosen] + sorted(set(chosen) - set(WEATHER), key=_sort_key)


def _sort_key(name: str) -> tuple[str, str]:
    return squash(name), name


def _words(name: str) -> list[str]:
    return re.split(r"[\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z][a-z]{2})", " ", name).lower())


def _family(name: str) -> str | None:
    return next((family for family, pattern in _FAMILIES.items() if pattern.match(" ".join(_words(name)))), None)


def _stem(name: str) -> str:
    return max(_words(name), key=len)


def _likeness(values: Floats, target: Floats) -> float:
    every = 1 + len(values) // 5000
    pair = pd.DataFrame({"values": values[::every], "target": target[::every]})
    return float(abs(pair.corr("spearman").to_numpy()[0, 1]))
