"""A link's availability at a site, judged: the checks that it must pass, the verdict's reason, and its notes."""

from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from fsocore.core import numbers
from fsocore.core.assessment import PERIOD, Assessment, gravest_first
from fsocore.core.errors import LinkError
from fsocore.core.notes import Note, Severity, texts
from fsocore.core.quantities import PLACE, RAIN_PEAKS, RATE, TARGET, TARGETS, rate_pairs
from fsocore.core.result import Result
from fsocore.link.budget import Link
from fsocore.link.catalogue import Catalogue, whole
from fsocore.link.equipment import Equipment
from fsocore.link.itu import RainClimate, rain_climate
from fsocore.link.pointing import Pointing, pointing_of
from fsocore.link.radio import RAIN_CELL_KM, Radio
from fsocore.link.safety import Safety, laser_safety
from fsocore.link.state import link_notes
from fsocore.physics.attenuation import BASELINE, Models
from fsocore.physics.visibility import IN_CLOUD_KM, VISIBILITY_FLOOR_KM
from fsocore.planning.availability.capacity import Faults, faults_of
from fsocore.planning.availability.climate import Assumptions, climate_of
from fsocore.planning.availability.downtime import LEVEL_PCT, Downtime, Hop
from fsocore.planning.availability.figures import Figures, Reading
from fsocore.planning.judge import Judge, predictor
from fsocore.version import __version__
from fsocore.weather.archives.read import Sources, read_record
from fsocore.weather.record import Record

USUAL_TARGET_PCT = 99.9
_OF_THE_RECORD = ("not_a_year", "record_too_short", "model_output")
_AT_INTERVAL_END = Note("at_interval_end", level_pct=LEVEL_PCT)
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


class Target(NamedTuple):
    """A rate of 0 is any rate."""

    rate_gbps: float
    target_pct: float

    def __str__(self) -> str:
        return self.in_full if self.rate_gbps else numbers.target(self.target_pct)

    @property
    def in_full(self) -> str:
        return f"{numbers.rate(self.rate_gbps) if self.rate_gbps else 'any rate'} for {numbers.target(self.target_pct)}"


def targets_words(targets: Sequence[Target]) -> str:
    return " and ".join(own.in_full for own in targets) if targets[1:] else str(targets[0])


def targets_text(targets: Sequence[Target]) -> str:
    return TARGETS.check([(rate_gbps or "any", pct) for rate_gbps, pct in targets])


def targets_from(target_pct: object = None, rate_gbps: object = None, several: object = None) -> tuple[Target, ...]:
    """The `several`, and one more if a share or a rate is given beside them."""
    found = [Target(*pair) for pair in rate_pairs(TARGETS.check(several))]
    if target_pct is not None or rate_gbps is not None or not found:
        rate = 0.0 if rate_gbps is None else RATE.check(rate_gbps)
        found.append(Target(rate, USUAL_TARGET_PCT if target_pct is None else TARGET.check(target_pct)))
    return tuple(dict.fromkeys(found))


class Setting(NamedTuple):
    """What a link keeps whatever its equipment. `rain` is None where its place is not known.

    `wants_rain_peaks` is false only where the user has turned the heavy-rain statistics off. A radio always has them.
    `presets` are the names by which its equipment was chosen, which tell entries with the same figures apart.
    """

    rain: RainClimate | None
    wants_rain_peaks: bool
    catalogue: Catalogue
    presets: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False, repr=False)
class Availability(Result, Figures):
    """Its figures are for one target. `each` has a result for every target."""

    setting: Setting
    each: "list[Availability]"

    @classmethod
    def of(
        cls,
        record: Record,
        link: Link,
        radio: Radio | None,
        targets: Sequence[Target],
        assumed: Assumptions,
        setting: Setting,
    ) -> "Availability":
        losses = climate_of(record).losses(record, assumed)
        rain = setting.rain if radio or setting.wants_rain_peaks else None
        each: list[Availability] = []
        for rate_gbps, pct in targets:
            each.append(cls(record, Hop(link, radio, rain, rate_gbps), pct, assumed, losses, setting, each))
        return each[0]

    @property
    def deciding(self) -> "Availability":
        """The result for the target with the worst verdict."""
        return max(self.each, key=lambda own: (own.assessment.severity, own.overspend)) if self.each[1:] else self

    def with_equipment(self, link: Link, radio: Radio | None) -> "Availability":
        """The same question about other equipment."""
        assumed = self.assumed._replace(wavelength_nm=link.wavelength_nm)
        return self.of(self.record, link, radio, self.targets, assumed, self.setting)

    @property
    def target(self) -> Target:
        return Target(self.hop.rate_gbps, self.target_pct)

    @property
    def targets(self) -> list[Target]:
        return [own.target for own in self.each]

    @property
    def overspend(self) -> float:
        """Its downtime as a multiple of what its target allows."""
        return (100 - self.availability_pct) / (100 - self.target_pct)

    @cached_property
    def is_sufficient(self) -> bool:
        """Whether it passes every check that other equipment or a shorter link could help it pass."""
        return not any(note.severity and not _is_of_record(own, note) for own in self.each for note in _findings(own))

    @cached_property
    def longest_for_target_km(self) -> float:
        return self.downtime.longest_km(self.target_pct)

    @property
    def max_length_km(self) -> float:
        """For all of the targets."""
        return min(own.longest_for_target_km for own in self.each)

    @cached_property
    def equipment(self) -> Equipment:
        return Equipment.found(self.setting.catalogue, self.link, self.hop.radio, self.setting.presets)

    @property
    def safety(self) -> Safety | None:
        return laser_safety(self.link) if self.hop.has_terminals else None

    @cached_property
    def faults(self) -> Faults:
        return faults_of(self.downtime)

    @cached_property
    def pointing_weather_pct(self) -> float:
        """The pointing is for the worst weather that the target leaves the light to bear, or else for the median."""
        return self.target_pct if self.losses.expected.level_for(self.target_pct) <= self.bearable_db_km else 50.0

    @cached_property
    def pointing(self) -> Pointing | None:
        level_db_km = self.losses.expected.level_for(self.pointing_weather_pct)
        return pointing_of(self.light, level_db_km) if self.hop.has_terminals else None

    @cached_property
    def assessment(self) -> Assessment:
        findings = {check: tuple(notes) for check, notes in _checks(self, self.setting.wants_rain_peaks)}
        return Assessment(PERIOD, findings)

    @property
    def verdict(self) -> str:
        return self.assessment.verdict

    @property
    def reason(self) -> str:
        return explain(self)

    @property
    def service_pct(self) -> dict[str, float]:
        """The shares of the time at the full rate, at a slower one, and with no service."""
        full_pct, any_pct = self.capacity.full.availability_pct, self.capacity.by_rate[0].availability_pct
        return {"full_rate_pct": full_pct, "backup_pct": any_pct - full_pct, "down_pct": 100 - any_pct}

    @property
    def radio_figures(self) -> dict[str, Any] | None:
        """At the hop's rate, or at the radio's fastest if that is slower."""
        if not self.hop.radio:
            return None
        hop = self.hop.at(min(self.hop.rate_gbps, max(self.hop.radio.sensitivities_dbm)))
        limits = hop.limits(self.assumed.models.rain_model)
        assert hop.backup
        return self.hop.radio.settings() | {
            "rate_gbps": hop.backup.radio_rate_gbps,
            "margin_db": hop.backup.margin_db(self.link.length_km),
            "rain_outage_pct": limits.radio_rain_pct,
            "multipath_outage_pct": limits.multipath_pct,
            "availability_pct": self.up_pct(Downtime(hop, self.losses.expected).by_path(limits)[2]),
        }

    @cached_property
    def notes(self) -> list[Note]:
        """What a reader must know beside the verdict and its reason."""
        return gravest_first([*self.assessment.of_checks("link", "record", "rain"), *remarks(self)])

    @property
    def caveats(self) -> tuple[str, ...]:
        return tuple(texts(self.notes))

    @property
    def target_figures(self) -> dict[str, Any]:
        return {
            "rate_gbps": self.hop.rate_gbps or None,
            "target_pct": self.target_pct,
            "availability_pct": self.availability_pct,
            "verdict": self.verdict,
        }

    def as_dict(self) -> dict[str, Any]:
        """Plain values, as `fsocore availability --json` prints them."""
        quality, outages = self.quality, self.outages
        longest = outages.longest_first[:1]
        return {
            "verdict": self.verdict,
            "reason": self.reason,
            "assessment": self.assessment.as_dict(),
            "target_pct": self.target_pct,
            "rate_gbps": self.hop.rate_gbps or None,
            "availability_pct": self.availability_pct,
            "targets": [own.target_figures for own in self.each],
            **self.capacity.as_dict(),
            "faults": self.faults._asdict(),
            "equipment": self.equipment.as_dict(),
            "safety": self.safety and self.safety._asdict(),
            "pointing": (pointing := self.pointing) and pointing._asdict(),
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
            "link": self.link.as_dict(),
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
    target_pct: float | None = None,
    rate_gbps: float | None = None,
    targets: str | Sequence[tuple[float, float]] | None = None,
    visibility_kind: str = "auto",
    model: str = "",
    radio: Radio | None = None,
    rain_peaks: bool = True,
    latitude: float | None = None,
    longitude: float | None = None,
    catalogue: Catalogue | None = None,
    **answers: Any,
) -> Availability:
    """How much of the time a link is up in one station's weather.

    Args:
        weather: A record, or files as `read_record` takes them. Pass the same record to try many links quickly.
        link: The link. By default, `Link()`.
        models: The formula for each term of the loss.
        target_pct: The share of the time that the link must be up, in %. By default, 99.9.
        rate_gbps: The least rate that counts as up, in Gbit/s. By default, any rate.
        targets: Several pairs of a rate and a share, such as `[(10, 99), (1, 99.99)]`. All must be met.
        visibility_kind: The visibility convention: `auto`, `2pct`, `mor`, `asos` or `icao`.
        model: A stored model as RUN/NAME, such as `latest/best`, in place of the planner's forest.
        radio: A backup radio.
        rain_peaks: Whether heavy-rain statistics are counted. A radio always has them.
        latitude, longitude: The link's middle, in degrees north and east. By default, the station's.
        catalogue: Further equipment, from `load_catalogue`, by which the result names and prices the link's own.
        answers: The answers that `read_record` takes.

    Returns:
        A result with `verdict` (`meets`, `marginal`, `unproven` or `fails`), `reason`, `assessment`,
        `availability_pct`, `outage_hours`, `observed_hours`, `max_length_km`, `capacity`, `faults`, `safety` and
        `caveats`. With several targets, those are for the one that decides the verdict, and `each` has them all.
        `.as_dict()` is the command's JSON.

    References:
        ITU-R P.837 (heavy rain). docs/availability.md has the method.
    """
    judge = Judge(link or Link(), models, visibility_kind, model)
    wanted, rain_peaks, place = targets_from(target_pct, rate_gbps, targets), RAIN_PEAKS.check(rain_peaks), None
    if latitude is not None or longitude is not None:
        place = PLACE["latitude"].check(latitude), PLACE["longitude"].check(longitude)
    if not isinstance(weather, Record):
        with ThreadPoolExecutor(1) as meanwhile:
            meanwhile.submit(predictor, judge.model)
            weather = read_record(weather, **answers)
    place = place or weather.origin.place
    if radio and not place:
        raise LinkError("A radio's rain outage needs the link's latitude and longitude, which the record lacks.")
    setting = Setting(rain_climate(*place) if place else None, rain_peaks, whole(catalogue))
    return Availability.of(weather, judge.link, radio, wanted, Assumptions.of(judge), setting).deciding


def _checks(figures: Figures, wants_rain_peaks: bool) -> Iterator[tuple[str, Iterable[Note]]]:
    """Each check runs only when it is reached, so that a search can stop at the first that fails."""
    is_short = not figures.reaches_target(figures.outage_hours)
    yield "target", (Note("target_missed", target_pct=figures.target_pct),) if is_short else ()
    yield "record", _record_notes(figures, is_short)
    yield "link", _link_notes(figures)
    yield "rain", (_rain_note(figures, wants_rain_peaks, is_short),)
    if not is_short:
        yield "alternatives", _doubts(figures)


def _findings(result: Availability) -> Iterable[Note]:
    if "assessment" in vars(result):
        return result.assessment.notes
    return (note for _, notes in _checks(result, result.setting.wants_rain_peaks) for note in notes)


def _is_of_record(figures: Figures, note: Note) -> bool:
    """Whether only more or better weather could clear it."""
    if note.values.get("reading") == _AT_INTERVAL_END:
        return figures.observed_hours < figures.hours_needed(figures.target_pct)
    return note.code in _OF_THE_RECORD


def _link_notes(figures: Figures) -> tuple[Note, ...]:
    hop = figures.hop
    if not hop.has_terminals:
        return ()
    if not hop.radio:
        return link_notes(hop.link)
    at_slowest = Downtime(Hop(hop.link, None, hop.rain), figures.losses.expected)
    limits = at_slowest.limits() if hop.rate_gbps else figures.limits
    return (*link_notes(hop.link), *([] if at_slowest.reaches(50, limits) else [Note("light_mostly_down")]))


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
    hidden_h = gap_h + float((1 - figures.shares) @ figures.losses.doubted_hours)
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
    is_lit = figures.hop.light is not None
    hours = {
        Note("with_margin", db=figures.link.required_margin_db): figures.hours_short_of_margin,
        Note("with_equal_weights"): figures.balanced_hours,
        **{own.doubt: figures.hours_by(own.exceedance) for own in figures.losses.doubts if own.doubt and is_lit},
        _AT_INTERVAL_END: figures.interval_hours[1],
        **dict(_radio_doubts(figures)),
    }
    return [
        Note("misses_by_alternative", reading=reading, pct=figures.up_pct(down_h))
        for reading, down_h in sorted(hours.items(), key=lambda item: -item[1])
        if not figures.reaches_target(down_h)
    ]


def _radio_doubts(figures: Figures) -> Iterator[tuple[Note, float]]:
    hop, limits, downtime = figures.hop, figures.limits, figures.downtime
    if hop.backup:
        by_cell = replace(hop, by_rain_cell=True).limits(downtime.losses.rain_model)
        yield Note("by_rain_cell", km=RAIN_CELL_KM), downtime.hours(by_cell)
    if limits.multipath_pct and hop.light:
        # The still, damp nights that bring multipath also bring fog.
        down_h = downtime.hours(limits._replace(multipath_pct=0)) + limits.multipath_pct / 100 * figures.observed_hours
        yield Note("with_multipath_in_outages"), min(down_h, downtime.by_path(limits)[1])


def explain(result: Availability, mend: str | None = None) -> str:
    """`mend` takes the place of the longest link and the extra margin, which take a search."""
    others = [
        f"{own.target.in_full} ({numbers.percent(own.availability_pct)}, {own.verdict})"
        for own in result.each
        if own is not result
    ]
    beside = f"Its other target{'s are' if others[1:] else ' is'} {' and '.join(others)}." if others else ""
    return " ".join(filter(None, [_verdict_words(result, mend), _rate_words(result), beside]))


def _verdict_words(result: Availability, mend: str | None) -> str:
    hop, assessment = result.hop, result.assessment
    target, yearly_h = numbers.target(result.target_pct), result.a_year(result.outage_hours)
    kind = "link" if not hop.radio else "link with its radio" if hop.has_terminals else "radio link"
    subject = f"The {result.link.length_km:.3g} km {kind}"
    if hop.rate_gbps > hop.rates_gbps[-1]:
        fastest = f"{subject} never carries {numbers.rate(hop.rate_gbps)}: its full rate is"
        return f"{fastest} {numbers.rate(hop.rates_gbps[-1])}. {mend or 'It needs faster equipment.'}"
    rate_gbps = hop.rate_gbps or hop.rates_gbps[0]
    lead = f"{subject} is up {numbers.percent(result.availability_pct)} of the time"
    lead += f"{' observed' if yearly_h is None else ''} at {numbers.rate(rate_gbps)}"
    lead += " or more" if rate_gbps < hop.rates_gbps[-1] else ""
    lead += "" if yearly_h is None else f", down {numbers.hours(yearly_h)} a year"
    gravest = texts(note for note in assessment.notes if note.severity == assessment.severity)
    if assessment.severity == Severity.FAILING:
        return f"{lead}, short of {target}. {_mend(result) if mend is None else mend}"
    if assessment.severity == Severity.BLOCKING:
        return f"{lead}, but that does not show {target}. {' '.join(gravest[:2])}"
    if assessment.severity == Severity.DOUBT:
        return f"{lead}. That meets {target}, but not for certain. {gravest[0]}"
    # Past the length of a rain cell, the radio's alternative is no test of its own model.
    is_tested = not hop.backup or result.link.length_km <= RAIN_CELL_KM
    models = "" if is_tested else " of the optical path"
    held = f"{lead}. It meets {target} with {LEVEL_PCT}% confidence"
    margin = f"with {result.link.required_margin_db:g} dB in hand"
    return (
        f"{held}, {margin}, and by every alternative model{models}."
        if is_tested or hop.light
        else f"{held} and {margin}."
    )


def _rate_words(result: Availability) -> str:
    hop = result.hop
    if (hop.rate_gbps or hop.rates_gbps[0]) >= hop.rates_gbps[-1]:
        return ""
    rate_gbps, pct, *_ = result.capacity.full
    return f"It has its full rate of {numbers.rate(rate_gbps)} for {numbers.percent(pct)} of the time."


def _mend(result: Availability) -> str:
    if not (length_km := result.max_length_km):
        return "No length reaches it with this equipment."
    extra_db = max(own.downtime.extra_margin_db(own.target_pct) for own in result.each)
    or_margin = f", or {numbers.margin(extra_db)} margin" if 0 < extra_db <= _FEASIBLE_DB else ""
    return f"That needs a link of at most {numbers.length(length_km)}{or_margin}."


def remarks(figures: Availability) -> Iterator[Note]:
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
    if figures.limits.multipath_pct:
        yield Note("multipath_counted", pct=figures.limits.multipath_pct)
    if figures.availability_pct >= figures.target_pct > figures.faults.with_weather_pct:
        yield Note("faults_miss_target", pct=figures.faults.with_weather_pct)
    if figures.hop.backup and not 0.001 <= figures.limits.radio_rain_pct <= 1:
        yield Note("radio_rain_extrapolated")
    yield from (Note("for_some_hours", hours=hours, note=note) for note, hours in figures.losses.note_hours.items())
    yield from figures.losses.path.conventions
    yield from origin.notes
