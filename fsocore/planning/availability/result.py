"""A link's availability at a site, judged: the checks that it must pass, the verdict's reason, and its notes."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from fsocore.core import numbers
from fsocore.core.assessment import PERIOD, Assessment, gravest_first
from fsocore.core.errors import LinkError
from fsocore.core.notes import Note, Severity, texts
from fsocore.core.quantities import PLACE, RAIN_PEAKS, TARGET
from fsocore.core.result import Result
from fsocore.link.budget import Link
from fsocore.link.itu import RainClimate, rain_climate
from fsocore.link.radio import Radio
from fsocore.link.state import link_notes
from fsocore.physics.attenuation import BASELINE, Models
from fsocore.physics.visibility import IN_CLOUD_KM, VISIBILITY_FLOOR_KM
from fsocore.planning.availability.climate import Assumptions, climate_of
from fsocore.planning.availability.downtime import LEVEL_PCT, Downtime, Hop
from fsocore.planning.availability.figures import Figures, Reading
from fsocore.planning.judge import Judge, predictor
from fsocore.version import __version__
from fsocore.weather.archives.read import Sources, read_record
from fsocore.weather.record import Record

# No change of terminal gains more than this.
_FEASIBLE_DB = 40
# The rate of the ITU's wettest rain zone, falling as it does on the Pacific coast of Colombia.
_WETTEST = RainClimate(145.0, (5, -77))
# Cloud lower than this is reported as fog at the ground too.
_CLOUD_FROM_M = 60.0
_NOTE_OF_KIND = {"synthetic": "synthetic_record", "typical year": "typical_year", "model output": "model_output"}

DEMONSTRATION = Note("synthetic_record")
_WELL_COVERED_PCT = 99
_MATTERS_FROM = 1.1


@dataclass(frozen=True, eq=False, repr=False)
class Availability(Result, Figures):
    """`wants_rain_peaks` is false only where the user has turned the heavy-rain statistics off."""

    wants_rain_peaks: bool

    @classmethod
    def of(cls, record: Record, hop: Hop, target_pct: float, assumed: Assumptions, wants_rain_peaks: bool) -> Self:
        return cls(record, hop, target_pct, assumed, climate_of(record).losses(record, assumed), wants_rain_peaks)

    @cached_property
    def assessment(self) -> Assessment:
        return assess(self, self.wants_rain_peaks)

    @property
    def verdict(self) -> str:
        return self.assessment.verdict

    @property
    def reason(self) -> str:
        return explain(self, self.assessment)

    @property
    def service_pct(self) -> dict[str, float]:
        """The shares of the time on the light, on the radio and on neither."""
        full_pct = self.up_pct(self.light_outage_hours)
        return {
            "full_rate_pct": full_pct,
            "backup_pct": self.availability_pct - full_pct,
            "down_pct": 100 - self.availability_pct,
        }

    @property
    def radio_figures(self) -> dict[str, Any] | None:
        if not (radio := self.hop.radio):
            return None
        return vars(radio) | {
            "margin_db": float(radio.margin_db(self.link.length_km)),
            "rain_outage_pct": self.limits.radio_rain_pct,
            "availability_pct": self.up_pct(self.radio_outage_hours),
        }

    @cached_property
    def notes(self) -> list[Note]:
        """What a reader must know beside the verdict and its reason."""
        return gravest_first([*self.assessment.of_checks("link", "record", "rain"), *remarks(self)])

    @property
    def caveats(self) -> tuple[str, ...]:
        return tuple(texts(self.notes))

    def as_dict(self) -> dict[str, Any]:
        """Plain values, as `fsocore availability --json` prints them."""
        quality, outages = self.quality, self.outages
        longest = outages.longest_first[:1]
        return {
            "verdict": self.verdict,
            "reason": self.reason,
            "assessment": self.assessment.as_dict(),
            "target_pct": self.target_pct,
            "availability_pct": self.availability_pct,
            "availability_interval_pct": list(self.interval_pct),
            "outage_hours": self.outage_hours,
            "observed_hours": self.observed_hours,
            "state_hours": self.state_hours,
            "undecided_hours": self.undecided_hours + self.ceiling_hours,
            "downtime_hours_a_year": self.a_year(self.outage_hours),
            "downtime_interval_hours_a_year": [self.a_year(hours) for hours in self.interval_hours],
            "worst_month": self.worst_month.name,
            "worst_month_pct": self.worst_month.availability_pct,
            "max_length_km": self.max_length_km,
            **self.service_pct,
            "radio": self.radio_figures,
            "rain_001_mm_h": self.hop.rain and self.hop.rain.rate_mm_h,
            "caveats": list(self.caveats),
            "model": {"name": self.assumed.model or "planner"} | _main_figures(self.by_model),
            "spread": [reading._asdict() for reading in self.spread],
            "goals": [goal._asdict() for goal in self.goals],
            "months": [month._asdict() for month in self.months],
            "years": [year._asdict() for year in self.years],
            "cause_hours": self.cause_hours,
            "outages": {
                "count": len(outages),
                "median_hours": float(np.median(outages.hours)) if len(outages) else None,
                "longest_hours": float(outages.hours.max(initial=0)),
                "longest_start": next(
                    (time.isoformat() for time in self.record.local(outages.starts_s[longest])), None
                ),
            },
            "record": self.record.origin.as_dict()
            | {name: value for name, value in vars(quality).items() if isinstance(value, int | float | str)}
            | {"first": quality.first.isoformat(), "last": quality.last.isoformat()},
            "link": self.link.settings(),
            "physics": vars(self.assumed.models)
            | {"visibility_kind": self.assumed.visibility_kind}
            | _main_figures(self.by_physics),
            "version": __version__,
        }


def _main_figures(reading: Reading) -> dict[str, float]:
    return {name: getattr(reading, name) for name in ("availability_pct", "outage_hours", "max_length_km")}


def site_availability(
    weather: Record | Sources,
    link: Link | None = None,
    models: Models = BASELINE,
    *,
    target_pct: float = 99.9,
    visibility_kind: str = "auto",
    model: str = "",
    radio: Radio | None = None,
    rain_peaks: bool = True,
    latitude: float | None = None,
    longitude: float | None = None,
    **answers: Any,
) -> Availability:
    """How much of the time a link is up in one station's weather.

    Args:
        weather: A record, or files as `read_record` takes them. Pass the same record to try many links quickly.
        link: The link. By default, `Link()`.
        models: The formula for each term of the loss.
        target_pct: The share of the time that the link must be up, in %.
        visibility_kind: The visibility convention: `auto`, `2pct`, `mor`, `asos` or `icao`.
        model: A stored model as RUN/NAME, such as `latest/best`, in place of the planner's forest.
        radio: A backup radio.
        rain_peaks: Whether heavy-rain statistics are counted. A radio always has them.
        latitude, longitude: The link's middle, in degrees north and east. By default, the station's.
        answers: The answers that `read_record` takes.

    Returns:
        A result with `verdict` (`meets`, `marginal`, `unproven` or `fails`), `reason`, `assessment`,
        `availability_pct`, `outage_hours`, `observed_hours`, `max_length_km` and `caveats`. `.as_dict()` is the
        command's JSON.

    References:
        ITU-R P.837 (heavy rain). docs/availability.md has the method.
    """
    judge = Judge(link or Link(), models, visibility_kind, model)
    target_pct, rain_peaks, place = TARGET.check(target_pct), RAIN_PEAKS.check(rain_peaks), None
    if latitude is not None or longitude is not None:
        place = PLACE["latitude"].check(latitude), PLACE["longitude"].check(longitude)
    if not isinstance(weather, Record):
        with ThreadPoolExecutor(1) as meanwhile:
            meanwhile.submit(predictor, judge.model)
            weather = read_record(weather, **answers)
    place = place or weather.origin.place
    if radio and not place:
        raise LinkError("A radio's rain outage needs the link's latitude and longitude, which the record lacks.")
    rain = rain_climate(*place) if place and (rain_peaks or radio) else None
    return Availability.of(weather, Hop(judge.link, radio, rain), target_pct, Assumptions.of(judge), rain_peaks)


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
