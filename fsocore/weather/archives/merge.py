"""Files' reports into one record: one station, in time order, with one report at each time."""

from dataclasses import astuple, fields, replace

import numpy as np
from numpy.typing import NDArray

from fsocore.core.notes import Note
from fsocore.errors import QuestionError, TableError, quote
from fsocore.physics.conditions import Conditions
from fsocore.quantities import counted
from fsocore.weather.airports import find_airport, iem_airport, zone_at
from fsocore.weather.archives.layout import Answers
from fsocore.weather.archives.one_file import FileReading
from fsocore.weather.archives.one_station import as_skipped, one_station, report_count
from fsocore.weather.archives.stations import Station
from fsocore.weather.conventions import in_daylight, with_observers
from fsocore.weather.record import DAY_S, Origin, Record, Skipped, SourceFile, local_clock
from fsocore.weather.units import M_PER_FOOT

# Past both of these, repeated times that disagree are not corrections but another site.
_MOST_CONFLICTS, _MOST_CONFLICT_SHARE = 100, 0.25


def merge(readings: list[FileReading], files: list[SourceFile], answers: Answers) -> Record:
    skipped = [entry for reading in readings for entry in reading.skipped]
    found = [reports for reading in readings for reports in reading.reports]
    kept, others = one_station(found, answers.station, _listed(readings))
    skipped += as_skipped(others)
    if report_count(kept) < 2:
        raise _too_few(readings, skipped)
    readings = [reading for reading in readings if set(reading.reports) & set(kept)]
    _check_alike(readings)

    station = _described([reports.station for reports in kept])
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
            columns[name] = columns[name][rows]
    if not columns["visibility_km"].any():
        raise TableError(f"{_listed(readings)} has no visibility: every value is 0, as from a sensor that is off.")

    origin = _origin(readings, station, answers, files, skipped, repeats)
    columns["month"][:] = local_clock(times_s, origin.zone).month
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
    return parts[0] if len(parts) == 1 else np.concatenate(parts)


def _listed(readings: list[FileReading]) -> str:
    return ", ".join(quote(reading.name) for reading in readings[:3]) + ", …" * (len(readings) > 3)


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
    answers: Answers,
    files: list[SourceFile],
    skipped: list[Skipped],
    repeats: int,
) -> Origin:
    first = readings[0]
    airport = find_airport(station.icao) or (iem_airport(station.code) if first.format == "IEM" else None)
    place = station.place or (airport.place if airport else None)
    zone = ""
    if first.is_utc:
        zone = answers.time_zone or first.zone or (airport.zone if airport else zone_at(*place) if place else "UTC")
    notes = [note for reading in readings for note in reading.notes]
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
        tuple(files),
        tuple(skipped),
        repeats,
        tuple(dict.fromkeys(notes)),
        M_PER_FOOT * airport.elevation_ft if airport else station.elevation_m,
    )
