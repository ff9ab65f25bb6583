"""One link of a network, judged, and what would make it reach its target."""

import math
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any, Literal, NamedTuple

import numpy as np

from fsocore.core import numbers
from fsocore.core.arrays import Floats
from fsocore.core.assessment import severity_of
from fsocore.core.notes import Note, texts
from fsocore.core.numbers import YEAR_H
from fsocore.core.quantities import counted
from fsocore.link.budget import Link
from fsocore.link.equipment import PRESET, PRESET_LABELS, preset_link
from fsocore.link.itu import RainClimate
from fsocore.link.radio import Radio
from fsocore.link.state import link_notes
from fsocore.planning.availability.climate import States, climate_of
from fsocore.planning.availability.downtime import Downtime, Hop
from fsocore.planning.availability.figures import Figures
from fsocore.planning.availability.result import Availability, explain
from fsocore.planning.network import sun
from fsocore.planning.network.links import NEAR_KM, PlannedLink
from fsocore.weather.airports import distance_km

MOST_RELAYS = 9
_USUAL_RADIO = Radio()

NO_VERDICT = "no verdict"
# Worst first.
VERDICTS = ("blocked", "fails", NO_VERDICT, "unproven", "marginal", "meets")
_SAFE_CLEARANCE_M = 1.0
_YEAR_MIN = 60 * YEAR_H


class Remedy(NamedTuple):
    """`value` is the preset's name, the radio's frequency or the number of relays."""

    kind: Literal["preset", "radio", "relays"]
    value: str | float
    words: str
    availability_pct: float


def find_fixes(figures: Figures, rain: RainClimate | None) -> list[Remedy]:
    """Cheapest first: new terminals, then a radio beside them, then relays, which need roofs of their own."""
    return [fix for fix in (_preset(figures), _radio(figures, rain), _relays(figures)) if fix]


@lru_cache(maxsize=256)
def _terminals(window_loss_db: float, cn2: float, offset_db: float) -> dict[str, Link]:
    site = Link(window_loss_db=window_loss_db, cn2=cn2)
    return {name: replace(preset_link(name, site), measured_offset_db=offset_db) for name in PRESET.options}


def _is_within_model(link: Link, length_km: float) -> bool:
    return not severity_of(link_notes(replace(link, length_km=length_km)))


def _preset(figures: Figures) -> Remedy | None:
    link, climate, passing = figures.link, climate_of(figures.record), []
    for name, terminal in _terminals(link.window_loss_db, link.cn2, link.measured_offset_db).items():
        losses = climate.losses(figures.record, figures.assumed._replace(wavelength_nm=terminal.wavelength_nm))
        downtime = Downtime(replace(figures.hop, link=terminal), losses.expected)
        limits = downtime.limits(link.length_km, link.required_margin_db)
        if figures.reaches_target(downtime.hours(limits)) and _is_within_model(terminal, link.length_km):
            passing.append((limits.light_db_km, name, downtime))
    if not passing:
        return None
    _, name, downtime = min(passing, key=lambda option: option[0])
    up_pct = figures.up_pct(downtime.hours(downtime.limits(link.length_km)))
    return Remedy("preset", name, f"Terminals: {PRESET_LABELS[name].removesuffix(' (generic)')}", up_pct)


def _radio(figures: Figures, rain: RainClimate | None) -> Remedy | None:
    if figures.hop.radio or rain is None:
        return None
    downtime = Downtime(Hop(figures.link, _USUAL_RADIO, rain), figures.losses.expected)
    if not downtime.reaches(figures.target_pct, downtime.limits(spare_db=figures.link.required_margin_db)):
        return None
    ghz = _USUAL_RADIO.radio_ghz
    return Remedy("radio", ghz, f"Backup radio at {ghz:g} GHz", figures.up_pct(downtime.hours(downtime.limits())))


def _relays(figures: Figures) -> Remedy | None:
    def hours(relays: int, spare_db: float) -> float:
        """Fog takes every hop at once. Cloudbursts are small, so each hop is given its own."""
        own = figures.downtime.limits(figures.link.length_km / (relays + 1), spare_db)
        in_turn = {name: (relays + 1) * getattr(own, name) for name in ("light_rain_pct", "radio_rain_pct")}
        return figures.downtime.hours(own._replace(**in_turn))

    counts = range(1, MOST_RELAYS + 1)
    place = bisect_left(
        counts, True, key=lambda count: figures.reaches_target(hours(count, figures.link.required_margin_db))
    )
    if place == len(counts):
        return None
    relays = counts[place]
    words = f"{counted(relays, 'relay')}, in hops of {numbers.length(figures.link.length_km / (relays + 1))}"
    return Remedy("relays", relays, words, figures.up_pct(hours(relays, 0)))


@dataclass(frozen=True, eq=False)
class LinkResult:
    """`weather` is None without a record. `rain` is that of the link's own coordinates, if a result needs it."""

    planned: PlannedLink
    weather: Availability | None
    rain: RainClimate | None

    def __repr__(self) -> str:
        return f"Link {self.name}: {self.verdict.upper()}. {self.reason}"

    @property
    def name(self) -> str:
        return self.planned.name

    @cached_property
    def is_blocked(self) -> bool:
        sight, link = self.planned.sight, self.planned.link
        return bool(sight and sight.clearance_m < max(link.rx_aperture_cm, link.tx_aperture_cm) / 200)

    @property
    def verdict(self) -> str:
        return "blocked" if self.is_blocked else self.weather.verdict if self.weather else NO_VERDICT

    @property
    def meets_target(self) -> bool | None:
        """None where the weather cannot show it either way."""
        return None if self.verdict in (NO_VERDICT, "unproven") else self.verdict in ("meets", "marginal")

    @property
    def availability_pct(self) -> float | None:
        return 0.0 if self.is_blocked else self.weather.availability_pct if self.weather else None

    @property
    def overspend(self) -> float:
        """Its downtime as a multiple of what its target allows."""
        return 0.0 if self.availability_pct is None else (100 - self.availability_pct) / (100 - self.planned.target_pct)

    @property
    def states(self) -> States:
        assert self.weather
        return self.weather.states

    @cached_property
    def doubts(self) -> list[Note]:
        """Notes on the link and its record that would keep it from being approved, whatever its availability."""
        found = (
            self.weather.assessment.of_checks("link", "record", "rain")
            if self.weather
            else link_notes(self.planned.link)
        )
        return [note for note in found if note.severity]

    @property
    def caveats(self) -> list[str]:
        return texts(self.weather.notes if self.weather else link_notes(self.planned.link))

    @property
    def shares(self) -> Floats:
        assert self.weather
        return np.maximum(self.weather.shares, self.is_blocked)

    @cached_property
    def fixes(self) -> list[Remedy]:
        return find_fixes(self.weather, self.rain) if self.weather and self.verdict == "fails" else []

    @property
    def fix(self) -> str:
        if self.is_blocked and self.planned.sight:
            return f"Raise both ends by {math.ceil(_SAFE_CLEARANCE_M - self.planned.sight.clearance_m)} m"
        if self.verdict != "fails":
            return ""
        radio = ", the usual radio" if self.rain and not self.planned.radio else ""
        return self.fixes[0].words if self.fixes else f"None of the presets{radio} or {MOST_RELAYS} relays"

    @property
    def reason(self) -> str:
        """A link that is unproven or marginal has its doubts in the reason already."""
        said = self.weather.assessment.notes[:2] if self.weather and self.verdict == "unproven" else []
        said += self.doubts[:1] if self.verdict == "marginal" else []
        return " ".join([self._main_reason, *texts(note for note in self.doubts if note not in said)])

    @property
    def _main_reason(self) -> str:
        if self.is_blocked and (sight := self.planned.sight):
            return f"The beam is blocked {sight.tightest_km:.3g} km from its first end. {self.fix}."
        if not self.weather:
            near = f", and you have none within {NEAR_KM:g} km" if self.planned.route else " or coordinates"
            return f"It names no weather{near}."
        return explain(self.weather, self.weather.assessment, f"Cheapest fix: {self.fix}.")

    @cached_property
    def record_distance_km(self) -> float | None:
        route, place = self.planned.route, self.planned.record and self.planned.record.origin.place
        return float(distance_km(*route.middle, *place)) if route and place else None

    @cached_property
    def sun(self) -> list[sun.Passages]:
        """For the receiver at each end; empty without coordinates."""
        route, sight = self.planned.route, self.planned.sight
        looks = zip(route.ends, route.bearings_deg, sight.tilts_deg if sight else (0, 0), strict=True) if route else ()
        return [sun.passages(*look, self.planned.fov_deg, sun.this_year()) for look in looks]

    @property
    def sun_minutes(self) -> float | None:
        return sum(float(own.minutes.sum()) for own in self.sun) if self.sun else None

    def warnings(self) -> Iterator[str]:
        """Beside the weather's own caveats."""
        planned, sight = self.planned, self.planned.sight
        if (self.record_distance_km or 0) > NEAR_KM:
            yield f"Its weather is from {self.record_distance_km:,.0f} km away."
        if sight and not self.is_blocked:
            if sight.clearance_m < _SAFE_CLEARANCE_M:
                yield f"The beam clears by only {sight.clearance_m:.1f} m."
            if planned.radio and (sight.beam_m - sight.top_m < sight.fresnel_m(planned.radio.radio_ghz)).any():
                yield "Something reaches into the radio's Fresnel zone. That loss is not counted."
        sun_min = 0 if planned.radio else self.sun_minutes or 0
        if self.meets_target and (self.availability_pct or 0) - 100 * sun_min / _YEAR_MIN < planned.target_pct - 1e-9:
            yield f"It misses its target if the sun blinds it whenever in view: {sun_min:,.0f} minutes a year."

    @cached_property
    def figures(self) -> dict[str, Any]:
        """One flat row of results."""
        planned, weather = self.planned, None if self.is_blocked else self.weather
        return {
            "name": self.name,
            "length_km": planned.link.length_km,
            "target_pct": planned.target_pct,
            "verdict": self.verdict,
            "meets_target": self.meets_target,
            "availability_pct": self.availability_pct,
            "downtime_hours_a_year": weather and weather.a_year(weather.outage_hours),
            **(weather.service_pct if weather else dict.fromkeys(["full_rate_pct", "backup_pct", "down_pct"])),
            "fix": self.fix or None,
            "record": planned.record and planned.record.origin.name,
            "record_distance_km": self.record_distance_km,
            "bearing_deg": planned.route and planned.route.bearings_deg[0],
            "clearance_m": planned.sight and planned.sight.clearance_m,
            "sun_minutes_a_year": self.sun_minutes,
            "reason": " ".join([self.reason, *self.warnings()]),
        }
