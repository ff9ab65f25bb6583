"""Attenuation by forest and by physics, from the same inputs."""

from dataclasses import dataclass

import numpy as np

from fsocore.learn.planner_forest import planner_forest
from fsocore.physics.arrays import Floats, Numbers
from fsocore.physics.attenuation import BASELINE, Losses, Models, losses, rivals_db_km
from fsocore.physics.causes import as_dust, may_be_dust, resolve
from fsocore.physics.conditions import Conditions
from fsocore.whatif.scenario import Scenario


@dataclass(frozen=True)
class Estimate:
    """One element a row. `low` and `high` bound the forest's 90% interval."""

    resolved: Conditions
    wavelength_nm: Numbers
    models: Models
    model_db_km: Floats
    low_db_km: Floats
    high_db_km: Floats
    losses: Losses

    @property
    def physics_db_km(self) -> Floats:
        return self.losses.total_db_km

    @property
    def worse_db_km(self) -> Floats:
        return np.maximum(self.model_db_km, self.physics_db_km)

    def rivals_db_km(self) -> dict[str, Floats]:
        return dict(rivals_db_km(self.resolved, self.wavelength_nm, self.models))

    def if_dust_db_km(self) -> Floats:
        """The loss if the haze is dust; NaN where it cannot be, or where there is no haze."""
        dusty = as_dust(self.resolved, self.wavelength_nm)
        possible = may_be_dust(self.resolved) & (dusty.dust_mg_m3 > self.resolved.dust_mg_m3)
        return np.where(possible, losses(dusty, self.wavelength_nm, self.models).total_db_km, np.nan)


def estimate(
    reported: Conditions, wavelength_nm: Numbers, visibility_kind: str = "2pct", models: Models = BASELINE
) -> Estimate:
    resolved = resolve(reported, wavelength_nm, visibility_kind)
    forest = planner_forest().predict(resolved, wavelength_nm)
    return Estimate(resolved, wavelength_nm, models, *forest, losses(resolved, wavelength_nm, models))


def estimate_scenario(scenario: Scenario, **swept: Floats) -> Estimate:
    """`swept` puts an array in place of a weather input or the wavelength."""
    wavelength_nm = swept.pop("wavelength_nm", scenario.link.wavelength_nm)
    weather = scenario.weather
    swept.setdefault("visibility_km", np.full(np.shape(wavelength_nm), weather.visibility_km))
    return estimate(weather.conditions(**swept), wavelength_nm, weather.visibility_kind, scenario.models)
