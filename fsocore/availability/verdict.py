"""The checks that a link must pass to meet its target, and the reason for its verdict in plain words."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from fsocore.availability.climate import climate_of
from fsocore.availability.confidence import LEVEL_PCT
from fsocore.availability.downtime import Downtime
from fsocore.availability.figures import Figures
from fsocore.core import numbers
from fsocore.core.assessment import PERIOD, Assessment
from fsocore.core.notes import Note, Severity, texts
from fsocore.link.itu import RainClimate
from fsocore.link.validity import link_notes
from fsocore.physics.visibility import IN_CLOUD_KM, VISIBILITY_FLOOR_KM

# No change of terminal gains more than this.
_FEASIBLE_DB = 40
# The rate of the ITU's wettest rain zone, falling as it does on the Pacific coast of Colombia.
_WETTEST = RainClimate(145.0, (5, -77))
# Cloud lower than this is reported as fog at the ground too.
_CLOUD_FROM_M = 60.0
_NOTE_OF_KIND = {"synthetic": "synthetic_record", "typical year": "typical_year", "model output": "model_output"}


def assess(figures: Figures, wants_rain_peaks: bool) -> Assessment:
    is_short = not figures.reaches_target(figures.outage_hours)
    findings = {
        "link": link_notes(figures.link),
        "record": tuple(_record_notes(figures, is_short)),
        "rain": (_rain_note(figures, wants_rain_peaks, is_short),),
        "target": (Note("target_missed", target_pct=figures.target_pct),) if is_short else (),
    }
    return Assessment(PERIOD, findings if is_short else findings | {"alternatives": tuple(_doubts(figures))})


def _record_notes(figures: Figures, is_short: bool) -> Iterator[Note]:
    climate, height_m = climate_of(figures.record), figures.link.height_m
    if figures.quality.shortfall:
        yield Note("not_a_year", shortfall=figures.quality.shortfall)
    if defects := climate.defects:
        down_h, observed_h = (0.0, 1.0) if is_short else _with_defects_as_fog(figures)
        worst_pct = 100 * (1 - down_h / observed_h)
        for defect in defects:
            matters = worst_pct < figures.target_pct - 1e-9
            yield Note("defect_matters", defect=defect.note, pct=max(worst_pct, 0.0)) if matters else defect.note
    if code := _NOTE_OF_KIND.get(figures.record.origin.kind):
        yield Note(code)
    if figures.observed_hours < (needed_h := figures.hours_needed(figures.target_pct)):
        yield Note("record_too_short", target_pct=figures.target_pct, needed_h=needed_h, hours=figures.observed_hours)
    is_exposed = (height_m or 0) >= _CLOUD_FROM_M and figures.hop.is_down_in(figures.limits, IN_CLOUD_KM)
    if is_exposed and not climate.has_ceilings:
        yield Note("cloud_not_recorded")


def _with_defects_as_fog(figures: Figures) -> tuple[float, float]:
    """The hours down, and the hours in all."""
    climate = climate_of(figures.record)
    gap_h = sum(defect.gap_hours for defect in climate.defects)
    if not figures.hop.is_down_in(figures.limits, VISIBILITY_FLOOR_KM):
        return figures.outage_hours, figures.observed_hours + gap_h
    hidden_h = gap_h
    if doubted := [defect.rows for defect in climate.defects if defect.rows is not None]:
        rows = np.any(doubted, axis=0)
        hidden_h += float((1 - figures.shares[figures.states.of_row[rows]]) @ climate.timeline.row_hours[rows])
    return figures.outage_hours + hidden_h, figures.observed_hours + gap_h


def _rain_note(figures: Figures, is_wanted: bool, is_short: bool) -> Note:
    if rain := figures.hop.rain:
        return Note("rain_peaks_counted", rate_mm_h=rain.rate_mm_h)
    if not is_wanted:
        return Note("rain_peaks_off")
    if not is_short and not climate_of(figures.record).has_rain_rates:
        wettest = Downtime(replace(figures.hop, rain=_WETTEST), figures.losses.expected)
        if not figures.reaches_target(hours := wettest.hours(wettest.limits())):
            return Note("rain_needs_place", pct=figures.up_pct(hours))
    return Note("rain_peaks_without_place")


def _doubts(figures: Figures) -> list[Note]:
    """Each other reading under which the target is missed, the worst first."""
    hours = {
        Note("with_margin", db=figures.link.required_margin_db): figures.hours_short_of_margin,
        Note("with_equal_weights"): figures.balanced_hours,
        **{own.doubt: figures.hours_by(own.exceedance) for own in figures.losses.doubts if own.doubt},
        Note("at_interval_end", level_pct=LEVEL_PCT): figures.interval_hours[1],
    }
    return [
        Note("misses_by_alternative", reading=reading, pct=figures.up_pct(down_h))
        for reading, down_h in sorted(hours.items(), key=lambda item: -item[1])
        if not figures.reaches_target(down_h)
    ]


def explain(figures: Figures, assessment: Assessment, mend: str | None = None) -> str:
    """`mend` takes the place of the longest link and the extra margin, which take a search."""
    target, yearly_h = numbers.target(figures.target_pct), figures.a_year(figures.outage_hours)
    subject = f"The {figures.link.length_km:.3g} km link{' with its radio' if figures.hop.radio else ''}"
    lead = f"{subject} is up {numbers.percent(figures.availability_pct)} of the "
    lead += "time observed" if yearly_h is None else f"time, down {numbers.hours(yearly_h)} a year"
    gravest = texts(note for note in assessment.notes if note.severity == assessment.severity)
    if assessment.severity == Severity.FAILING:
        return f"{lead}, short of {target}. {_mend(figures) if mend is None else mend}"
    if assessment.severity == Severity.BLOCKING:
        return f"{lead}, but that does not show {target}. {' '.join(gravest[:2])}"
    if assessment.severity == Severity.DOUBT:
        return f"{lead}. That meets {target}, but not for certain. {gravest[0]}"
    return (
        f"{lead}. It meets {target} with {LEVEL_PCT}% confidence, with {figures.link.required_margin_db:g} dB in hand, "
        f"and by every alternative model{' of the optical path' if figures.hop.radio else ''}."
    )


def _mend(figures: Figures) -> str:
    goal = figures.goal(figures.target_pct)
    if not goal.max_length_km:
        return "No length reaches it with this equipment."
    or_margin = f", or {numbers.margin(goal.extra_margin_db)} margin" if goal.extra_margin_db <= _FEASIBLE_DB else ""
    return f"That needs a link of at most {numbers.length(goal.max_length_km)}{or_margin}."
