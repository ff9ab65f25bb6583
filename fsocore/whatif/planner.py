"""One link in one weather: the figures, the verdict and what to do about it."""

from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

import numpy as np

from fsocore.core.assessment import Assessment
from fsocore.core.notes import Note, texts
from fsocore.link.budget import Budget, budget, range_km, snr_db
from fsocore.link.path_loss import IF_DUST, PathLoss
from fsocore.link.settings import Link
from fsocore.link.state import LinkState, caveats_of
from fsocore.physics.attenuation import BASELINE, GAS_DB_KM, Models
from fsocore.physics.receiver import bit_error_rate, paper_snr_db
from fsocore.quantities import WEATHER
from fsocore.weather.observation import Weather
from fsocore.whatif.fixes import Fixes, find_fixes
from fsocore.whatif.headroom import Headroom, find_headroom
from fsocore.whatif.scenario import Scenario
from fsocore.whatif.verdict import reason


@dataclass(frozen=True)
class Outcome:
    """What one attenuation means for a link."""

    attenuation_db_km: float
    margin_db: float
    range_km: float
    snr_db: float
    ber: float
    expected_level_dbm: float
    received_dbm: float
    paper_eq7_snr_db: float


@dataclass(frozen=True)
class Plan:
    """The answer of `plan`. Each part is worked out when first asked for.

    `model` and `physics` are what each says. `judged` is the one that the verdict went by.
    """

    scenario: Scenario
    point: PathLoss
    state: LinkState

    @property
    def link(self) -> Link:
        """With any offset that a stored model has measured."""
        return self.state.link

    @cached_property
    def assessment(self) -> Assessment:
        return self.state.assessment()

    @property
    def verdict(self) -> str:
        return self.assessment.verdict

    @property
    def reason(self) -> str:
        return reason(self.scenario.weather, self.state, self.assessment, self.causes_db_km)

    @cached_property
    def model(self) -> Outcome:
        return outcome(self.link, float(self.point.prediction.db_km[0]))

    @cached_property
    def physics(self) -> Outcome:
        return outcome(self.link, float(self.point.physics_db_km[0]))

    @property
    def judged(self) -> Outcome:
        return self.physics if self.state.expected_db_km[0] == self.physics.attenuation_db_km else self.model

    @property
    def expected_level_dbm(self) -> float:
        """The shipped forest only imitates the physics, so only a stored model can lower this."""
        return (self.judged if self.scenario.model else self.physics).expected_level_dbm

    @property
    def notes(self) -> list[Note]:
        """What a reader must know beside the verdict and its reason."""
        notes = [*self.point.conventions, *caveats_of(self.assessment)]
        if IF_DUST in self.state.alternatives_db_km:
            notes.append(Note("dusty_margin", db=float(self.state.margin_db(IF_DUST)[0])))
        return notes

    @property
    def caveats(self) -> tuple[str, ...]:
        return tuple(texts(self.notes))

    @property
    def interval_db_km(self) -> tuple[float, float]:
        return float(self.point.prediction.low_db_km[0]), float(self.point.prediction.high_db_km[0])

    @property
    def causes_db_km(self) -> dict[str, float]:
        return {name: float(loss[0]) for name, loss in self.point.losses.by_cause.items()} | {"Clear air": GAS_DB_KM}

    @property
    def budget(self) -> Budget:
        """Itemised, with the physics attenuation."""
        return budget(self.link, self.physics.attenuation_db_km)

    @cached_property
    def fixes(self) -> Fixes | None:
        return None if self.assessment.is_approved else find_fixes(self.state)

    @cached_property
    def headroom(self) -> Headroom | None:
        return None if self.verdict == "down" else find_headroom(self.scenario, self.point)

    def as_dict(self) -> dict[str, Any]:
        """Plain values, as `fsocore plan --json` prints them."""
        used = {name: float(getattr(self.point.resolved, name)[0]) for name in WEATHER}
        if_dust_db_km = float(self.point.if_dust_db_km[0])
        link = self.link
        return {
            "verdict": self.verdict,
            "reason": self.reason,
            "assessment": self.assessment.as_dict(),
            "judged": asdict(self.judged) | {"by": "physics" if self.judged is self.physics else "model"},
            "expected_level_dbm": self.expected_level_dbm,
            "model": asdict(self.model)
            | {"interval_db_km": list(self.interval_db_km), "name": self.scenario.model or "planner"},
            "physics": asdict(self.physics) | vars(self.scenario.models),
            "caveats": list(self.caveats),
            "if_dust": None if np.isnan(if_dust_db_km) else asdict(outcome(link, if_dust_db_km)),
            "rivals_db_km": {name: float(loss[0]) for name, loss in self.point.other_models_db_km.items()},
            "causes_db_km": self.causes_db_km,
            "budget": {name: float(value) for name, value in vars(self.budget).items()},
            "fixes": self.fixes and asdict(self.fixes),
            "headroom": self.headroom and asdict(self.headroom),
            "weather": vars(self.scenario.weather)
            | {name: value for name, value in used.items() if name != "visibility_km" and not np.isnan(value)}
            | {"used_visibility_km": used["visibility_km"]},
            "link": link.settings(),
        }


def plan(weather: Weather, link: Link | None = None, models: Models = BASELINE, *, model: str = "") -> Plan:
    """Judge a link in this weather, by the worse of the physics and the forest, or a stored `model`."""
    return plan_scenario(Scenario(weather, link or Link(), models, model))


def plan_scenario(scenario: Scenario) -> Plan:
    point = scenario.path_loss()
    return Plan(scenario, point, LinkState.of(scenario.judge.link, point))


def outcome(link: Link, attenuation_db_km: float) -> Outcome:
    items = budget(link, attenuation_db_km)
    snr = float(snr_db(link, items.margin_db))
    return Outcome(
        attenuation_db_km=attenuation_db_km,
        margin_db=float(items.margin_db),
        range_km=float(range_km(link, attenuation_db_km)),
        snr_db=snr,
        ber=float(bit_error_rate(snr)),
        expected_level_dbm=float(items.expected_level_dbm),
        received_dbm=float(items.received_dbm),
        paper_eq7_snr_db=float(paper_snr_db(items.received_dbm, link.bit_rate_gbps)),
    )
