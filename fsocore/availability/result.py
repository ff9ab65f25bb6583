"""A link's availability at a site: its figures, judged."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from fsocore.availability.caveats import remarks
from fsocore.availability.climate import Assumptions, climate_of
from fsocore.availability.figures import Figures, Reading
from fsocore.availability.hop import Hop
from fsocore.availability.verdict import assess, explain
from fsocore.core.assessment import Assessment, gravest_first
from fsocore.core.notes import Note, texts
from fsocore.errors import LinkError
from fsocore.link.itu import rain_climate
from fsocore.link.radio import Radio
from fsocore.link.settings import Link
from fsocore.physics.attenuation import BASELINE, Models
from fsocore.quantities import PLACE, RAIN_PEAKS, TARGET
from fsocore.version import __version__
from fsocore.weather.archives.read import Sources, read_record
from fsocore.weather.record import Record
from fsocore.whatif.judge import Judge, predictor


@dataclass(frozen=True, eq=False)
class Availability(Figures):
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
    **answers: str | None,
) -> Availability:
    """For a record, or for files and `answers` as `read_record` takes them. A record is quicker the second time.

    Heavy-rain statistics are those of the link's coordinates, or else the station's. A radio always has them.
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
