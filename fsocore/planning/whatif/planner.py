"""One link in one weather: the figures, the verdict with its reason, and what to do about it."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

import numpy as np

from fsocore.core.assessment import Assessment
from fsocore.core.notes import Note, texts
from fsocore.core.numbers import loss, rate
from fsocore.core.quantities import WEATHER, significant
from fsocore.core.result import Result
from fsocore.link.budget import Budget, Link, budget, range_km, snr_db
from fsocore.link.pointing import Pointing, pointing_of
from fsocore.link.safety import Safety, laser_safety
from fsocore.link.state import IF_DUST, LinkState, PathLoss, caveats_of
from fsocore.physics.attenuation import BASELINE, GAS_DB_KM, Models
from fsocore.physics.optics import bit_error_rate, paper_snr_db
from fsocore.planning.whatif.advice import Fixes, Headroom, find_fixes, find_headroom
from fsocore.planning.whatif.scenario import Scenario
from fsocore.weather.observation import Weather

# A smaller part of the weather's loss is not worth naming.
_NAMED_FROM_DB, _NAMED_FROM_SHARE = 0.05, 0.02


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


@dataclass(frozen=True, repr=False)
class Plan(Result):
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
        return reason(self.scenario.weather, self.state, self.assessment, self.causes_db_km) + self._fallback_words

    @cached_property
    def margins_db(self) -> dict[float, float]:
        """By rate, from the full rate down. The verdict is for the full rate."""
        margin_db, link = float(self.state.margin_db()[0]), self.link
        return {gbps: margin_db + link.threshold_dbm - dbm for gbps, dbm in link.sensitivities_dbm.items()}

    @property
    def rate_gbps(self) -> float:
        """The fastest that closes."""
        return next((gbps for gbps, margin_db in self.margins_db.items() if margin_db >= 0), 0.0)

    @property
    def _fallback_words(self) -> str:
        full = rate(self.link.bit_rate_gbps)
        if len(self.margins_db) == 1 or self.verdict != "down":
            return ""
        if not self.rate_gbps:
            return f" That is at {full}, and no slower rate closes either."
        slower = f"{rate(self.rate_gbps)}, with {loss(self.margins_db[self.rate_gbps])} of margin"
        return f" That is at {full}. It falls back to {slower}."

    @property
    def safety(self) -> Safety:
        return laser_safety(self.link)

    @cached_property
    def pointing(self) -> Pointing | None:
        return pointing_of(self.link, float(self.state.expected_db_km[0]))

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
            "rate_gbps": self.rate_gbps,
            "by_rate": [{"rate_gbps": gbps, "margin_db": db} for gbps, db in self.margins_db.items()],
            "safety": self.safety._asdict(),
            "pointing": self.pointing and self.pointing._asdict(),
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
            "link": link.as_dict(),
        }


def plan(weather: Weather, link: Link | None = None, models: Models = BASELINE, *, model: str = "") -> Plan:
    """Judge a link in one weather, by the worse of the physics and the ML model.

    Args:
        weather: The weather.
        link: The link. By default, `Link()`.
        models: The formula for each term of the loss.
        model: A stored model as RUN/NAME, such as `latest/best`, in place of the planner's forest.

    Returns:
        A result with `verdict` (`up`, `marginal` or `down`), `reason`, `assessment` and `caveats`. Its `model`,
        `physics` and `judged` each have `attenuation_db_km`, `margin_db`, `range_km` and `snr_db`. It also has
        `expected_level_dbm`, `interval_db_km`, `budget`, `causes_db_km`, `fixes`, `headroom`, `safety`, `pointing`,
        and `margins_db` by rate. `.as_dict()` is the command's JSON.

    References:
        Kim et al. 2001 (fog), ITU-R P.1814 (rain and snow), and Andrews and Phillips 2005 (scintillation).
        docs/physics.md has every formula.
    """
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


def reason(weather: Weather, state: LinkState, assessment: Assessment, causes_db_km: Mapping[str, float]) -> str:
    link, margin_db = state.link, float(state.margin_db()[0])
    if assessment.verdict == "down":
        return _why_down(weather, state, assessment, causes_db_km)
    if assessment.is_approved:
        return (
            f"The link has {loss(margin_db)} of margin, where {loss(link.required_margin_db)} is required, "
            "and no alternative model takes it down."
        )
    lead, gravest = f"The link closes with {loss(margin_db)} of margin", assessment.notes[0]
    if gravest.code == "short_margin":
        just = "just " if round(margin_db, 1) == round(link.required_margin_db, 1) else ""
        return f"{lead}, {just}less than the {loss(link.required_margin_db)} required."
    if gravest.code != "down_by_alternative":
        return f"{lead}, but it cannot be approved. {gravest}"
    worst = min(state.alternatives_db_km, key=lambda reading: state.margin_db(reading)[0])
    advice = " Name the cause to settle it." if worst == IF_DUST and weather.cause in ("unknown", "haze") else ""
    return f"{lead}, but {worst} it is {loss(-float(state.margin_db(worst)[0]))} short.{advice}"


def _why_down(weather: Weather, state: LinkState, assessment: Assessment, causes_db_km: Mapping[str, float]) -> str:
    length_km, spare_db = state.link.length_km, float(budget(state.link, 0.0).margin_db)
    if spare_db < 0:
        return f"The link is {loss(-spare_db)} short even before any weather loss."
    notes: dict[str, Note] = {note.code: note for note in assessment.notes}
    lead = "The beam is in cloud. " if "in_cloud" in notes else ""
    if bound := notes.get("visibility_is_bound"):
        lead = (
            f"The report only says that visibility is under {significant(weather.visibility_km)} km, "
            f"so it is judged at {bound.values['km']:g} km. "
        )
    total_db = float(state.expected_db_km[0]) * length_km
    parts_db = {name.lower(): db_km * length_km for name, db_km in causes_db_km.items()}
    parts_db["the ML model's excess over the physics"] = total_db - sum(parts_db.values())
    named = sorted(
        (name for name, db in parts_db.items() if db >= max(_NAMED_FROM_DB, _NAMED_FROM_SHARE * total_db)),
        key=lambda name: -parts_db[name],
    )
    spare = f"over {significant(length_km)} km, and the link has only {loss(spare_db)} to spare."
    if len(named) == 1 and parts_db[named[0]] > spare_db:
        return f"{lead}{named[0].capitalize()} takes {loss(parts_db[named[0]])} {spare}"
    shares = ", ".join(f"{name} {loss(parts_db[name])}" for name in named)
    return f"{lead}The weather takes {loss(total_db)}{f' ({shares})' if shares else ''} {spare}"
