"""Up, marginal or down, and the reason in plain words."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from fsocore.link.budget import budget
from fsocore.link.settings import Link
from fsocore.physics.arrays import Flags, Floats
from fsocore.physics.attenuation import MODEL_LABELS
from fsocore.quantities import significant
from fsocore.whatif.estimate import Estimate, estimate_scenario, in_milder_weather_db_km
from fsocore.whatif.scenario import Scenario

Verdict = Literal["up", "marginal", "down"]
POSSIBLE_DUST = "if the haze is dust"
MILDER_WEATHER = "by the model, in milder weather than this,"


@dataclass(frozen=True)
class Trial:
    """The attenuations, in dB/km, that a link must survive.

    `expected` is the worse of forest and physics. `binding` is the same, unless the visibility is only
    an upper bound. `doubts` holds each valid rival model, and possible dust, under the words for it.
    """

    expected_db_km: float
    binding_db_km: float
    doubts_db_km: dict[str, float]

    def closes(self, link: Link, **swept: Floats) -> Flags:
        return budget(link, self.binding_db_km, **swept).margin_db >= 0

    def is_up(self, link: Link, **swept: Floats) -> Flags:
        worst_db_km = max([self.binding_db_km, *self.doubts_db_km.values()])
        has_margin = budget(link, self.binding_db_km, **swept).margin_db >= link.required_margin_db
        return np.asarray(has_margin & (budget(link, worst_db_km, **swept).margin_db >= 0))


def trial(scenario: Scenario, point: Estimate) -> Trial:
    hardest = point
    if scenario.weather.visibility_is_upper_bound:
        hardest = estimate_scenario(scenario, visibility_km=np.zeros(1))
    doubts = {f"by the {MODEL_LABELS[name]} model": loss for name, loss in hardest.rivals_db_km().items()}
    doubts[POSSIBLE_DUST] = hardest.if_dust_db_km()
    if scenario.model and any(rows[0] for rows, _ in hardest.distrust):
        doubts[MILDER_WEATHER] = in_milder_weather_db_km(scenario.model, hardest)
    return Trial(
        float(point.worse_db_km[0]),
        float(hardest.worse_db_km[0]),
        {words: float(loss[0]) for words, loss in doubts.items() if not np.isnan(loss[0])},
    )


def judge(scenario: Scenario, test: Trial, main_cause: str) -> tuple[Verdict, str]:
    link = scenario.link
    expected = budget(link, test.expected_db_km)
    margin_db = float(budget(link, test.binding_db_km).margin_db)
    if not test.closes(link):
        spare_db = float(budget(link, 0.0).margin_db)
        if spare_db < 0:
            return "down", f"The link is {_db(-spare_db)} short even before any weather loss."
        if expected.margin_db >= 0:
            return "down", (
                f"The report only says that visibility is under {significant(scenario.weather.visibility_km)} km, "
                "and the link fails at some visibilities below that, so it counts as down."
            )
        return "down", (
            f"{main_cause} takes {_db(float(expected.weather_db))} over {significant(link.length_km)} km, "
            f"and the link has only {_db(spare_db)} to spare."
        )
    if test.is_up(link):
        return "up", (
            f"The link has {_db(margin_db)} of margin, where {_db(link.required_margin_db)} is required, "
            "and no rival model takes it down."
        )
    reason = f"The link closes with {_db(margin_db)} of margin"
    if margin_db < link.required_margin_db:
        just = "just " * (_db(margin_db) == _db(link.required_margin_db))
        return "marginal", f"{reason}, {just}less than the {_db(link.required_margin_db)} required."
    words = max(test.doubts_db_km, key=test.doubts_db_km.__getitem__)
    short_db = -float(budget(link, test.doubts_db_km[words]).margin_db)
    advice = (
        " Name the cause to settle it."
        if words == POSSIBLE_DUST and scenario.weather.cause in ("unknown", "haze")
        else ""
    )
    return "marginal", f"{reason}, but {words} it is {_db(short_db)} short.{advice}"


def _db(value: float) -> str:
    return f"{value:,.0f} dB" if value >= 100 else f"{value:.1f} dB"
