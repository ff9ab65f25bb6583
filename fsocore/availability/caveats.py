"""What a reader must know before relying on an availability, beside what its checks have found."""

from collections.abc import Iterator

from fsocore.availability.figures import Figures
from fsocore.core.notes import Note

DEMONSTRATION = Note("synthetic_record")
_WELL_COVERED_PCT = 99
_MATTERS_FROM = 1.1


def remarks(figures: Figures) -> Iterator[Note]:
    origin, quality = figures.record.origin, figures.quality
    if not quality.shortfall and figures.balanced_hours > _MATTERS_FROM * figures.outage_hours:
        yield Note("record_unbalanced", hours=figures.a_year(figures.balanced_hours) or 0)
    if not origin.shows_dust:
        yield Note("cannot_show_dust")
    if figures.undecided_hours:
        yield Note("bounds_count_as_down", hours=figures.undecided_hours)
    if figures.ceiling_hours:
        yield Note("needs_past_highest", km=quality.ceiling_km, hours=figures.ceiling_hours)
    if quality.coverage_pct < _WELL_COVERED_PCT:
        worst_pct = 100 * (figures.observed_hours - figures.outage_hours) / quality.period_hours
        yield Note("partly_unobserved", hours=quality.period_hours - quality.observed_hours, pct=worst_pct)
    if figures.hop.radio and not 0.001 <= figures.limits.radio_rain_pct <= 1:
        yield Note("radio_rain_extrapolated")
    yield from (Note("for_some_hours", hours=hours, note=note) for note, hours in figures.losses.note_hours.items())
    yield from figures.losses.path.conventions
    yield from origin.notes
