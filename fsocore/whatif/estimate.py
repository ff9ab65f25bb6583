"""Attenuation by a model and by physics, from the same inputs."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from fsocore.learn.planner_forest import PlannerForest, planner_forest
from fsocore.physics.arrays import Flags, Floats, Numbers
from fsocore.physics.attenuation import BASELINE, Losses, Models, losses, rivals_db_km
from fsocore.physics.causes import as_dust, may_be_dust, resolve
from fsocore.physics.conditions import Conditions
from fsocore.whatif.scenario import Scenario

if TYPE_CHECKING:
    from fsocore.learn.stored_model import StoredModel


@dataclass(frozen=True)
class Estimate:
    """One element a row. `low` and `high` bound the model's 90% interval.

    `distrust` holds each reason why the model has no say in the verdict, with the rows that it applies to.
    """

    resolved: Conditions
    wavelength_nm: Numbers
    models: Models
    model_db_km: Floats
    low_db_km: Floats
    high_db_km: Floats
    losses: Losses
    distrust: tuple[tuple[Flags, str], ...]

    @property
    def physics_db_km(self) -> Floats:
        return self.losses.total_db_km

    @property
    def worse_db_km(self) -> Floats:
        return np.maximum(_if_trusted(self.model_db_km, self.distrust), self.physics_db_km)

    def rivals_db_km(self) -> dict[str, Floats]:
        return dict(rivals_db_km(self.resolved, self.wavelength_nm, self.models))

    def if_dust_db_km(self) -> Floats:
        """The loss if the haze is dust; NaN where it cannot be, or where there is no haze."""
        dusty = as_dust(self.resolved, self.wavelength_nm)
        possible = may_be_dust(self.resolved) & (dusty.dust_mg_m3 > self.resolved.dust_mg_m3)
        return np.where(possible, losses(dusty, self.wavelength_nm, self.models).total_db_km, np.nan)


def predictor(model: str) -> "PlannerForest | StoredModel":
    """The stored model of that name, or the shipped forest if there is no name."""
    if not model:
        return planner_forest()
    from fsocore.learn.stored_model import stored_model

    return stored_model(model)


def estimate(
    reported: Conditions,
    wavelength_nm: Numbers,
    visibility_kind: str = "2pct",
    models: Models = BASELINE,
    model: str = "",
) -> Estimate:
    resolved, learned = resolve(reported, wavelength_nm, visibility_kind), predictor(model)
    predicted, distrust = learned.predict(resolved, wavelength_nm), tuple(learned.distrust(resolved, wavelength_nm))
    return Estimate(resolved, wavelength_nm, models, *predicted, losses(resolved, wavelength_nm, models), distrust)


def trusted_db_km(model: str, resolved: Conditions, wavelength_nm: Numbers) -> Floats:
    """The model's attenuation where it has a say in the verdict, and 0 elsewhere."""
    learned = predictor(model)
    return _if_trusted(learned.predict(resolved, wavelength_nm).db_km, learned.distrust(resolved, wavelength_nm))


def in_milder_weather_db_km(model: str, point: Estimate) -> Floats:
    """What a stored model gives at the edge of its range, for weather beyond it; NaN if it still has no say.

    A link that fails there must not come up again just because the weather got worse.
    """
    from fsocore.learn.stored_model import stored_model

    loss_db_km = trusted_db_km(model, stored_model(model).within_reach(point.resolved), point.wavelength_nm)
    return np.where(loss_db_km > 0, loss_db_km, np.nan)


def _if_trusted(loss_db_km: Floats, distrust: Iterable[tuple[Flags, str]]) -> Floats:
    for rows, _ in distrust:
        loss_db_km = np.where(rows, 0.0, loss_db_km)
    return loss_db_km


def estimate_scenario(scenario: Scenario, **swept: Floats) -> Estimate:
    """`swept` puts an array in place of a weather input or the wavelength."""
    wavelength_nm = swept.pop("wavelength_nm", scenario.link.wavelength_nm)
    weather = scenario.weather
    swept.setdefault("visibility_km", np.full(np.shape(wavelength_nm), weather.visibility_km))
    return estimate(
        weather.conditions(**swept), wavelength_nm, weather.visibility_kind, scenario.models, scenario.model
    )
