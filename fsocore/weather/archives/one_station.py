"""Choosing one station's reports from all that the files hold."""

from collections.abc import Iterable

from fsocore.errors import QuestionError, quote
from fsocore.weather.archives.one_file import Reports
from fsocore.weather.archives.stations import aliases_of
from fsocore.weather.record import ANOTHER_STATION, Skipped

_STRAY_SHARE = 0.01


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
