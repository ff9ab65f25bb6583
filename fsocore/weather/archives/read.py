"""Reading archives into one record: one station, in time order, with one report for each time."""

import hashlib
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import astuple, fields, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fsocore.core.errors import NoTableError, QuestionError, TableError, quote, quote_first
from fsocore.core.notes import Note
from fsocore.core.quantities import counted
from fsocore.jobs.machine import give_memory_back
from fsocore.physics.conditions import Conditions, is_not_stated, not_stated, take
from fsocore.tables import limits
from fsocore.tables.importing import Answers, Import
from fsocore.tables.read import Source, name_of, reading
from fsocore.tables.unpack import is_zip, members, unpacked
from fsocore.weather.airports import find_airport, iem_airport, zone_at
from fsocore.weather.archives.layout import Station, aliases_of
from fsocore.weather.archives.one_file import FileReading, Reports, read_layout, read_reports
from fsocore.weather.archives.providers import dwd_stations
from fsocore.weather.columns import M_PER_FOOT
from fsocore.weather.conventions import in_daylight, with_observers
from fsocore.weather.mapping import NoVisibilityError
from fsocore.weather.record import ANOTHER_STATION, DAY_S, Origin, Record, Skipped, SourceFile, local_clock

Sources = Source | Iterable[Source] | Mapping[str, bytes]

_STRAY_SHARE = 0.01
_MOST_NAMED = 5

# Past both of these, repeated times that disagree are not corrections but another site.
_MOST_CONFLICTS, _MOST_CONFLICT_SHARE = 100, 0.25


def read_record(sources: Sources, **answers: Any) -> Record:
    """Read one station's weather archives into a record.

    Args:
        sources: Paths, files' bytes, DataFrames, or a mapping of file names to bytes. A zip stands for the files in it.
        answers: For a file that reads in more than one way: `columns`, `station`, `visibility_column`,
            `visibility_unit`, `time_column`, `time_format`, `time_zone`, `date_order` and `decimal`. The error names
            the one that is needed. `columns` gives meanings by header, such as `{"Regen": "rain_mm_h"}`.
            `saved_mapping=False` reads a file without the mapping that is saved for its layout.

    Returns:
        A record, for `site_availability`, `sweep`, `keep_site` and the nowcasts.

    References:
        docs/archives.md lists the formats.
    """
    given = Answers.of(answers)
    record = record_from(sources, given)
    given.check_all_used()
    return record


def record_from(sources: Sources, answers: Answers) -> Record:
    listed = [sources] if isinstance(sources, str | Path | bytes | pd.DataFrame) else sources
    named: list[tuple[str, Source]] = (
        list(listed.items()) if isinstance(listed, Mapping) else [(name_of(source), source) for source in listed]
    )
    if not 1 <= len(named) <= limits.MAX_FILES:
        raise TableError(f"There are {len(named):,} weather files. Allowed: 1 to {limits.MAX_FILES:,}.")
    _check_total(sum(_size_on_disk(source) for _, source in named), 0, named[-1][0])
    batch = _Batch(answers)
    for name, source in named:
        with reading(name):
            # In a list, so that the reader can let go of the bytes once they are a table.
            content = [source if isinstance(source, pd.DataFrame) else unpacked(source)]
            if isinstance(content[0], bytes) and is_zip(content[0]):
                batch.add_zip(name, content[0])
            else:
                batch.add(name, content.pop(), is_only_file=len(named) == 1)
    if not batch.readings:
        raise TableError(f"{quote(named[0][0])} only says where a station is. Give its reports as well.")
    record = merge(batch)
    del batch
    give_memory_back(len(record))
    return record


class _Batch:
    """The files that have been read so far. `listed` are stations that any of them describes."""

    def __init__(self, answers: Answers) -> None:
        self.answers, self._size, self._rows = answers, 0, 0
        self.readings: list[FileReading] = []
        self.files: list[SourceFile] = []
        self.listed: list[Station] = []
        self.notes: list[Note] = []

    def add(self, name: str, content: bytes | pd.DataFrame, is_only_file: bool) -> None:
        if isinstance(content, bytes):
            self._size += len(content)
            _check_total(self._size, self._rows, name)
            if described := dwd_stations(content):
                self.listed += described
                return
        with ThreadPoolExecutor(1) as beside:
            hashed = beside.submit(hashlib.sha256, content) if isinstance(content, bytes) else None
            layout, step = read_layout(name, content, self.answers)
        del content
        give_memory_back(len(layout.table))
        self._rows += len(layout.table)
        _check_total(self._size, self._rows, name)
        self.readings.append(read_reports(layout, step, is_only_file))
        self.files.append(SourceFile(name, layout.format, hashed.result().hexdigest() if hashed else ""))
        self.listed += layout.listed

    def add_zip(self, name: str, data: bytes) -> None:
        """A file in it that has no visibility, such as a description, is left out and named."""
        before, left_out = len(self.readings), list[tuple[int, str, TableError, list[Import]]]()
        for own, content in members(name, data):
            count = len(self.answers.imports)
            try:
                with reading(own):
                    self.add(own, content, is_only_file=False)
            except (NoVisibilityError, NoTableError) as error:
                left_out.append((len(content), own, error, self.answers.imports[count:]))
                del self.answers.imports[count:]
        if left_out and len(self.readings) == before:
            _, _, largest, imports = max(left_out, key=lambda own: own[0])
            self.answers.imports.extend(imports)
            raise largest
        # DWD's descriptions of its instruments come with every zip.
        if names := [quote(own) for _, own, _, _ in left_out if not Path(own).name.startswith("Metadaten_")]:
            self.notes.append(
                Note("members_left_out", file=name, members=", ".join(names[:_MOST_NAMED]), count=len(names))
            )


def _size_on_disk(source: Source) -> int:
    with reading(name_of(source)):
        return Path(source).stat().st_size if isinstance(source, str | Path) else 0


def _check_total(size: int, rows: int, name: str) -> None:
    if size > limits.MAX_BYTES or rows > limits.MAX_ROWS:
        raise TableError(
            f"With {quote(name)}, the record is past its limit of {limits.MAX_BYTES // 10**6:,} MB unpacked "
            f"and {limits.MAX_ROWS:,} rows. Use fewer years, or only the columns that matter."
        )


def report_count(parts: Iterable[Reports]) -> int:
    return sum(len(reports.times_s) for reports in parts)


def one_station(found: list[Reports], wanted: str | None, files: str) -> tuple[list[Reports], list[Reports]]:
    """The reports to keep, and the others. Rows that name no station join the only one there is."""
    groups: list[list[Reports]] = []
    for reports in sorted((own for own in found if own.station.label), key=lambda own: -len(own.times_s)):
        alike = (group for group in groups if not all(own.station.differs_from(reports.station) for own in group))
        if group := next(alike, None):
            group.append(reports)
        else:
            groups.append([reports])
    labels = sorted(group[0].station.label for group in groups)
    if wanted and groups:
        named = [
            group
            for group in groups
            if any(aliases_of(wanted) & own.station.aliases or wanted == own.station.label for own in group)
        ]
        if not named:
            raise QuestionError(f"{files}: There are no reports from {quote(wanted)}", "station", labels)
        main = named[0]
    else:
        main = max(groups, key=report_count, default=[])
        strays = [own for group in groups if group is not main for own in group if len(own.times_s)]
        # A few mistyped codes are no second station, but a file of its own is.
        if report_count(strays) > _STRAY_SHARE * report_count(main) or {own.file for own in strays} - {
            own.file for own in main
        }:
            doubt = f"{files}: The reports are from {len(groups)} stations, which are never merged"
            raise QuestionError(doubt, "station", labels)
    unnamed = [own for own in found if not own.station.label]
    kept = main + (unnamed if report_count(main) >= (1 - _STRAY_SHARE) * sum(map(report_count, groups)) else [])
    chosen, filled = set(kept), [own for own in found if len(own.times_s)]
    return [own for own in filled if own in chosen], [own for own in filled if own not in chosen]


def as_skipped(others: list[Reports]) -> list[Skipped]:
    entries = []
    for file in dict.fromkeys(reports.file for reports in others):
        own = [reports for reports in others if reports.file == file]
        lines = sorted(line for reports in own for line in reports.lines)[:5]
        entries.append(Skipped(file, ANOTHER_STATION, report_count(own), tuple(lines)))
    return entries


def merge(batch: _Batch) -> Record:
    readings, answers = batch.readings, batch.answers
    skipped = [entry for reading in readings for entry in reading.skipped]
    found = [reports for reading in readings for reports in reading.reports]
    kept, others = one_station(found, answers.station, _listed(readings))
    skipped += as_skipped(others)
    if report_count(kept) < 2:
        raise _too_few(readings, skipped)
    readings = [reading for reading in readings if set(reading.reports) & set(kept)]
    _check_alike(readings)

    stations = [reports.station for reports in kept]
    aliases = set().union(*(station.aliases for station in stations))
    station = _described([*stations, *(station for station in batch.listed if station.aliases & aliases)])
    times_s, is_correction = (_joined([getattr(own, name) for own in kept]) for name in ("times_s", "is_correction"))
    columns = {
        field.name: _joined([getattr(own.conditions, field.name) for own in kept]) for field in fields(Conditions)
    }
    extras = sorted({name for own in kept for name in own.extras})
    for name in extras:
        columns[name] = _joined([own.extras.get(name, np.full(len(own.times_s), np.nan)) for own in kept])
    rows, conflicts = _one_at_each_time(times_s, columns, is_correction)
    repeats = len(times_s) - len(rows)
    # Official archives do give two reports for one time, a coded and a decoded one.
    is_own_table = any(reading.format == "table" for reading in readings)
    is_by_day = len(set(times_s[rows[:_MOST_CONFLICTS]] % DAY_S)) == 1 and repeats > len(rows)
    if conflicts > _MOST_CONFLICT_SHARE * len(rows) and (is_by_day or (is_own_table and conflicts > _MOST_CONFLICTS)):
        raise TableError(
            f"{_listed(readings)}: {counted(conflicts, 'time')} with more than one visibility. The rows seem to come "
            "from several stations, or their time of day was not found. Add a station column, or write the date and "
            "time in one column, as in 2024-01-31 15:00."
        )
    if len(rows) < 2:
        raise _too_few(readings, skipped)
    if repeats or (np.diff(rows) < 0).any():
        times_s = times_s[rows]
        for name in columns:
            columns[name] = take(columns[name], rows)
    if not columns["visibility_km"].any():
        raise TableError(f"{_listed(readings)} has no visibility: every value is 0, as from a sensor that is off.")

    origin = _origin(readings, station, batch, skipped, repeats)
    columns["month"] = np.asarray(local_clock(times_s, origin.zone).month, float)
    more = {name: columns.pop(name) for name in extras}
    reported = in_daylight(Conditions(**columns), times_s if origin.zone else None, origin.place)
    runway_range_km, is_automatic = more.pop("runway_range_km", None), more.pop("is_automatic", None)
    if runway_range_km is not None:
        assert is_automatic is not None
        reported = with_observers(reported, times_s, runway_range_km, is_automatic == 1)
    if (reported.convention != columns["convention"]).any():
        origin = replace(origin, notes=(*origin.notes, Note("observers_found")))
    return Record(times_s, reported, origin, more)


def _joined(parts: list[NDArray[np.generic]]) -> np.ndarray:
    if len(parts) == 1:
        return parts[0]
    return not_stated(sum(map(len, parts))) if all(map(is_not_stated, parts)) else np.concatenate(parts)


def _listed(readings: list[FileReading]) -> str:
    return quote_first([reading.name for reading in readings], 3)


def _too_few(readings: list[FileReading], skipped: list[Skipped]) -> TableError:
    main = max(skipped, key=lambda entry: entry.count, default=None)
    why = f" Skipped: {main.count:,}, from line {main.first_lines[0]}, because of: {main.reason}." if main else ""
    return TableError(f"{_listed(readings)} has fewer than two rows with both a time and a visibility.{why}")


def _check_alike(readings: list[FileReading]) -> None:
    first = readings[0]
    for other in readings:
        if other.kind != first.kind:
            raise TableError(
                f"{quote(first.name)} ({first.kind}) and {quote(other.name)} ({other.kind}) cannot be merged. "
                "Use one at a time."
            )
        if other.is_utc != first.is_utc:
            unplaced, placed = (first, other) if other.is_utc else (other, first)
            raise QuestionError(
                f"{quote(placed.name)} has a time zone and {quote(unplaced.name)} has none", "time_zone"
            )


def _described(stations: list[Station]) -> Station:
    """Whatever any file knows, whichever order they come in."""
    parts = zip(*map(astuple, stations), strict=True)
    return Station(*(max(filter(None, known), default=known[0]) for known in parts))


def _one_at_each_time(
    times_s: np.ndarray, columns: dict[str, np.ndarray], is_correction: np.ndarray
) -> tuple[NDArray[np.intp], int]:
    """The rows to keep, in order, and how many times had visibilities that disagree.

    A correction wins, then the lower visibility. The other values break ties, so the rows' order never matters.
    """
    order = np.argsort(times_s, kind="stable")
    is_repeat = np.diff(times_s[order], prepend=times_s.min() - 1) == 0
    shares_time = is_repeat | np.roll(is_repeat, -1)
    rivals, visibility_km = order[shares_time], columns["visibility_km"]
    ties = [-values[rivals].astype(float) for values in reversed(columns.values())]
    ranks = (*ties, ~columns["is_upper_bound"][rivals], visibility_km[rivals], ~is_correction[rivals], times_s[rivals])
    order[shares_time] = rivals = rivals[np.lexsort(ranks)]
    disagrees = is_repeat[shares_time] & (np.diff(visibility_km[rivals], prepend=0) != 0)
    return order[~is_repeat], len(np.unique(times_s[rivals[disagrees]]))


def _origin(
    readings: list[FileReading],
    station: Station,
    batch: _Batch,
    skipped: list[Skipped],
    repeats: int,
) -> Origin:
    first = readings[0]
    airport = find_airport(station.icao) or (iem_airport(station.code) if first.format == "IEM" else None)
    place = station.place or (airport.place if airport else None)
    zone = ""
    if first.is_utc:
        zone = (
            batch.answers.time_zone or first.zone or (airport.zone if airport else zone_at(*place) if place else "UTC")
        )
    notes = [*(note for reading in readings for note in reading.notes), *batch.notes]
    if len(readings) > 1 and not station.label:
        notes.append(Note("files_name_no_station"))
    name = airport.label if airport else station.name or station.label or first.name
    return Origin(
        name,
        first.kind,
        zone,
        first.clock,
        place[0] if place else None,
        place[1] if place else None,
        all(reading.shows_dust for reading in readings),
        tuple(batch.files),
        tuple(skipped),
        repeats,
        tuple(dict.fromkeys(notes)),
        M_PER_FOOT * airport.elevation_ft if airport else station.elevation_m,
    )
