"""A link's availability at a site: its figures, judged."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from functools import cached_property
from typing import Any

import numpy as np

from fsocore.availability.caveats import caveats
from fsocore.availability.climate import Assumptions
from fsocore.availability.figures import Figures
from fsocore.availability.hop import Hop
from fsocore.availability.verdict import Verdict, explain, judge
from fsocore.errors import LinkError
from fsocore.link.itu import rain_climate
from fsocore.link.radio import Radio
from fsocore.link.settings import Link
from fsocore.physics.attenuation import BASELINE, Models
from fsocore.quantities import PLACE, TARGET, VISIBILITY_KIND
from fsocore.version import __version__
from fsocore.weather.archives.read import Sources, read_record
from fsocore.weather.record import Record
from fsocore.whatif.estimate import predictor
from fsocore.whatif.scenario import Scenario


class Availability(Figures):
    @cached_property
    def verdict(self) -> Verdict:
        return judge(self)

    @property
    def reason(self) -> str:
        return explain(self, self.verdict)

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
    def caveats(self) -> tuple[str, ...]:
        return tuple(caveats(self))

    def as_dict(self) -> dict[str, Any]:
        """Plain values, as `fsocore availability --json` prints them."""
        quality, outages = self.quality, self.outages
        longest = outages.longest_first[:1]
        return {
            "verdict": self.verdict,
            "reason": self.reason,
            "target_pct": self.target_pct,
            "availability_pct": self.availability_pct,
            "availability_interval_pct": list(self.interval_pct),
            "outage_hours": self.outage_hours,
            "observed_hours": self.observed_hours,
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
            "model": {"name": self.assumed.model or "planner"}
            | {name: getattr(self.by_model, name) for name in ("availability_pct", "outage_hours", "max_length_km")},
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
            "record": asdict(self.record.origin)
            | {name: value for name, value in vars(quality).items() if isinstance(value, int | float | str)}
            | {"first": quality.first.isoformat(), "last": quality.last.isoformat()},
            "link": self.link.settings(),
            "physics": vars(self.assumed.models) | {"visibility_kind": self.assumed.visibility_kind},
            "version": __version__,
        }


def site_availability(
    weather: Record | Sources,
    link: Link | None = None,
    models: Models = BASELINE,
    *,
    target_pct: float = 99.9,
    visibility_kind: str = "2pct",
    model: str = "",
    radio: Radio | None = None,
    rain_peaks: bool = False,
    latitude: float | None = None,
    longitude: float | None = None,
    **answers: str | None,
) -> Availability:
    """For a record, or for files and `answers` as `read_record` takes them. A record is quicker the second time.

    A radio, or the link's coordinates, turn `rain_peaks` on. Without coordinates, the station's are used.
    """
    link, target_pct = link or Link(), TARGET.check(target_pct)
    kind, reference = VISIBILITY_KIND.check(visibility_kind), Scenario(model=model).model
    if not isinstance(weather, Record):
        with ThreadPoolExecutor(1) as meanwhile:
            meanwhile.submit(predictor, reference)
            weather = read_record(weather, **answers)
    rain = None
    if latitude is not None or longitude is not None:
        rain = rain_climate(PLACE["latitude"].check(latitude), PLACE["longitude"].check(longitude))
    elif radio or rain_peaks:
        if weather.origin.place is None:
            raise LinkError("Rain peaks and a radio need the link's latitude and longitude, which the record lacks.")
        rain = rain_climate(*weather.origin.place)
    assumed = Assumptions(link.wavelength_nm, kind, models, reference)
    return Availability.of(weather, Hop(link, radio, rain), target_pct, assumed)
