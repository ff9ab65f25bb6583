"""One link in one weather: the figures, the verdict and what to do about it."""

from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

import numpy as np

from fsocore.link.budget import Budget, budget, range_km, snr_db
from fsocore.link.settings import Link
from fsocore.physics.attenuation import BASELINE, GAS_DB_KM, Models
from fsocore.physics.receiver import bit_error_rate, paper_snr_db
from fsocore.quantities import WEATHER
from fsocore.weather.observation import Weather
from fsocore.whatif.caveats import convention_caveat, link_caveats, row_caveats
from fsocore.whatif.estimate import Estimate, estimate_scenario
from fsocore.whatif.fixes import Fixes, find_fixes
from fsocore.whatif.headroom import Headroom, find_headroom
from fsocore.whatif.scenario import Scenario
from fsocore.whatif.verdict import POSSIBLE_DUST, Trial, Verdict, judge, trial


@dataclass(frozen=True)
class Outcome:
    """What one attenuation means for a link."""

    attenuation_db_km: float
    margin_db: float
    range_km: float
    snr_db: float
    ber: float
    received_dbm: float
    paper_eq7_snr_db: float


@dataclass(frozen=True)
class Plan:
    """The answer of `plan`. `fixes` and `headroom` are worked out when first asked for."""

    scenario: Scenario
    verdict: Verdict
    reason: str
    model: Outcome
    physics: Outcome
    caveats: tuple[str, ...]
    point: Estimate
    trial: Trial

    @property
    def interval_db_km(self) -> tuple[float, float]:
        return float(self.point.low_db_km[0]), float(self.point.high_db_km[0])

    @property
    def distrust(self) -> list[str]:
        """Why a stored model has no say in this verdict."""
        return [text for rows, text in self.point.distrust if rows[0]]

    @property
    def causes_db_km(self) -> dict[str, float]:
        return _causes_db_km(self.point)

    @property
    def budget(self) -> Budget:
        """Itemised, with the physics attenuation."""
        return budget(self.scenario.link, self.physics.attenuation_db_km)

    @cached_property
    def fixes(self) -> Fixes | None:
        return None if self.verdict == "up" else find_fixes(self.scenario.link, self.trial)

    @cached_property
    def headroom(self) -> Headroom | None:
        if self.verdict == "down":
            return None
        return find_headroom(self.scenario, self.point, POSSIBLE_DUST in self.trial.doubts_db_km)

    def as_dict(self) -> dict[str, Any]:
        """Plain values, as `fsocore plan --json` prints them."""
        used = {name: float(getattr(self.point.resolved, name)[0]) for name in WEATHER}
        if_dust_db_km = float(self.point.if_dust_db_km()[0])
        link = self.scenario.link
        return {
            "verdict": self.verdict,
            "reason": self.reason,
            "model": asdict(self.model)
            | {"interval_db_km": list(self.interval_db_km), "name": self.scenario.model or "planner"},
            "physics": asdict(self.physics) | vars(self.scenario.models),
            "caveats": list(self.caveats),
            "if_dust": None if np.isnan(if_dust_db_km) else asdict(outcome(link, if_dust_db_km)),
            "rivals_db_km": {name: float(loss[0]) for name, loss in self.point.rivals_db_km().items()},
            "causes_db_km": self.causes_db_km,
            "budget": {name: float(value) for name, value in vars(self.budget).items()},
            "fixes": self.fixes and asdict(self.fixes),
            "headroom": self.headroom and asdict(self.headroom),
            "weather": vars(self.scenario.weather)
            | {name: value for name, value in used.items() if name != "visibility_km" and not np.isnan(value)},
            "link": link.settings(),
        }


def plan(weather: Weather, link: Link | None = None, models: Models = BASELINE, *, model: str = "") -> Plan:
    """Judge a link in this weather, by the worse of the physics and the forest, or a stored `model`."""
    return plan_scenario(Scenario(weather, link or Link(), models, model))


def plan_scenario(scenario: Scenario) -> Plan:
    weather, link = scenario.weather, scenario.link
    point = estimate_scenario(scenario)
    test = trial(scenario, point)
    causes = _causes_db_km(point)
    verdict, reason = judge(scenario, test, main_cause=max(causes, key=causes.__getitem__))

    is_bound = np.array([weather.visibility_is_upper_bound])
    flagged = row_caveats(weather.conditions(), is_bound, point, weather.visibility_kind, scenario.model)
    caveats = [convention_caveat(weather.visibility_kind), *(text for rows, text in flagged if rows[0])]
    if POSSIBLE_DUST in test.doubts_db_km:
        dusty_db = float(budget(link, test.doubts_db_km[POSSIBLE_DUST]).margin_db)
        caveats.append(f"If the haze is dust, the margin is {dusty_db:+.1f} dB.")
    model, physics = (outcome(link, float(loss[0])) for loss in (point.model_db_km, point.physics_db_km))
    return Plan(scenario, verdict, reason, model, physics, (*caveats, *link_caveats(link)), point, test)


def outcome(link: Link, attenuation_db_km: float) -> Outcome:
    items = budget(link, attenuation_db_km)
    snr = float(snr_db(link, items.margin_db))
    return Outcome(
        attenuation_db_km=attenuation_db_km,
        margin_db=float(items.margin_db),
        range_km=float(range_km(link, attenuation_db_km)),
        snr_db=snr,
        ber=float(bit_error_rate(snr)),
        received_dbm=float(items.received_dbm),
        paper_eq7_snr_db=float(paper_snr_db(items.received_dbm, link.bit_rate_gbps)),
    )


def _causes_db_km(point: Estimate) -> dict[str, float]:
    terms = point.losses
    named = {
        "Fog or haze": terms.fog_db_km,
        "Rain": terms.rain_db_km,
        "Snow": terms.snow_db_km,
        "Dust": terms.dust_db_km,
    }
    return {name: float(loss[0]) for name, loss in named.items()} | {"Clear air": GAS_DB_KM}
