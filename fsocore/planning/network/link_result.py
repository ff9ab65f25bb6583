"""One link of a network, judged."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from fsocore.core.arrays import Floats
from fsocore.core.notes import Note, texts
from fsocore.core.numbers import YEAR_H
from fsocore.link.equipment import Equipment
from fsocore.link.safety import Safety, laser_safety
from fsocore.link.state import link_notes
from fsocore.planning.availability.climate import States
from fsocore.planning.availability.result import Availability, Target, explain
from fsocore.planning.network import sun
from fsocore.planning.network.links import NEAR_KM, PlannedLink
from fsocore.planning.network.remedies import MOST_RELAYS, SAFE_CLEARANCE_M, Remedy, find_remedies, higher_masts
from fsocore.weather.airports import distance_km

NO_VERDICT = "no verdict"
# Worst first.
VERDICTS = ("blocked", "fails", NO_VERDICT, "unproven", "marginal", "meets")
_YEAR_MIN = 60 * YEAR_H


@dataclass(frozen=True, eq=False)
class LinkResult:
    """`tried` is its result for any one of its targets, and None without a record."""

    planned: PlannedLink
    tried: Availability | None
    equipment: Equipment

    @cached_property
    def weather(self) -> Availability | None:
        return self.tried and self.tried.deciding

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
        return 0.0 if self.availability_pct is None else (100 - self.availability_pct) / (100 - self.target.target_pct)

    @property
    def states(self) -> States:
        assert self.weather
        return self.weather.states

    @property
    def target(self) -> Target:
        """The one that decides the verdict."""
        return self.weather.target if self.weather else self.planned.targets[-1]

    @property
    def safety(self) -> Safety | None:
        return laser_safety(self.planned.link) if self.equipment.has_terminals else None

    @cached_property
    def link_notes(self) -> list[Note]:
        if self.weather:
            return self.weather.assessment.of_checks("link")
        return list(link_notes(self.planned.link)) if self.equipment.has_terminals else []

    @cached_property
    def doubts(self) -> list[Note]:
        """Notes on the link and its record that would keep it from being approved, whatever its availability."""
        of_weather = self.weather.assessment.of_checks("record", "rain") if self.weather else []
        return [note for note in (*self.link_notes, *of_weather) if note.severity]

    @property
    def caveats(self) -> list[str]:
        return texts(self.weather.notes if self.weather else self.link_notes)

    @property
    def shares(self) -> Floats:
        """At the slowest rate that a target names."""
        assert self.weather
        return np.maximum(min(self.weather.each, key=lambda own: own.target).shares, self.is_blocked)

    @cached_property
    def fixes(self) -> list[Remedy]:
        if self.is_blocked and self.planned.sight:
            return [higher_masts(self.planned.sight)]
        return find_remedies(self.weather, self.planned.sight) if self.weather and self.verdict == "fails" else []

    @property
    def fix(self) -> str:
        if self.fixes:
            return self.fixes[0].words + (
                f". {caution.removesuffix('.')}" if (caution := self.fixes[0].caution) else ""
            )
        return f"None, with priced equipment or up to {MOST_RELAYS} relays" if self.verdict == "fails" else ""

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
        return explain(self.weather, f"Cheapest fix: {self.fix}.")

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
        if self.safety and self.safety.harms_naked_eye:
            yield str(self.safety.note)
        if (self.record_distance_km or 0) > NEAR_KM:
            yield f"Its weather is from {self.record_distance_km:,.0f} km away."
        if sight and not self.is_blocked:
            if sight.clearance_m < SAFE_CLEARANCE_M:
                yield f"The beam clears by only {sight.clearance_m:.1f} m."
            if planned.radio and planned.radio.radio_ghz < sight.least_clear_ghz:
                yield "Something reaches into the radio's Fresnel zone. That loss is not counted."
        sun_min = 0 if planned.radio else self.sun_minutes or 0
        if (
            self.meets_target
            and (self.availability_pct or 0) - 100 * sun_min / _YEAR_MIN < self.target.target_pct - 1e-9
        ):
            yield f"It misses its target if the sun blinds it whenever in view: {sun_min:,.0f} minutes a year."

    @cached_property
    def figures(self) -> dict[str, Any]:
        """One flat row of results."""
        planned, weather = self.planned, None if self.is_blocked else self.weather
        return {
            "name": self.name,
            "length_km": planned.link.length_km,
            "target_pct": self.target.target_pct,
            "rate_gbps": self.target.rate_gbps or None,
            "verdict": self.verdict,
            "meets_target": self.meets_target,
            "availability_pct": self.availability_pct,
            "downtime_hours_a_year": weather and weather.a_year(weather.outage_hours),
            **(weather.service_pct if weather else dict.fromkeys(["full_rate_pct", "backup_pct", "down_pct"])),
            "full_rate_gbps": weather and weather.capacity.full.rate_gbps,
            "mean_gbps": weather and weather.capacity.means_gbps[0],
            "with_faults_pct": weather and weather.faults.with_weather_pct,
            "equipment": self.equipment.label,
            "equipment_cost": self.equipment.cost,
            **(self.safety or Safety(None, None, None))._asdict(),
            "fix": self.fix or None,
            "record": planned.record and planned.record.origin.name,
            "record_distance_km": self.record_distance_km,
            "bearing_deg": planned.route and planned.route.bearings_deg[0],
            "clearance_m": planned.sight and planned.sight.clearance_m,
            "sun_minutes_a_year": self.sun_minutes,
            "reason": " ".join([self.reason, *self.warnings()]),
        }
