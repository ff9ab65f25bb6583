"""Models made of other models, and of the physics."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from fsocore.learn.fitted import Model
from fsocore.learn.inputs import Inputs
from fsocore.physics.arrays import Flags, Floats
from fsocore.physics.attenuation import losses
from fsocore.physics.causes import HUMID_ABOVE_PCT
from fsocore.physics.conditions import Resolved
from fsocore.physics.fog import kim_db_km

_KIM_SHARE = 0.3
_FOG_BELOW_KM = 10.0
_DUSTY_FROM_MG_M3 = 0.5
_RIDGE_ALPHA = 1.0


@dataclass(frozen=True)
class Physics:
    def predict(self, inputs: Inputs) -> Floats:
        return losses(*inputs.weather()).total_db_km


@dataclass(frozen=True)
class Weighted:
    """Voting and stacking."""

    members: Mapping[str, Model]
    weights: Floats
    intercept: float

    def combine(self, by_members: Sequence[Floats], inputs: Inputs) -> Floats:
        return self.weights @ np.array(by_members) + self.intercept

    def predict(self, inputs: Inputs) -> Floats:
        return self.combine([member.predict(inputs) for member in self.members.values()], inputs)


@dataclass(frozen=True)
class FogBlend:
    """70% network and 30% Kim's model where the features look like fog; elsewhere the network alone."""

    members: Mapping[str, Model]

    def combine(self, by_members: Sequence[Floats], inputs: Inputs) -> Floats:
        (network,), (weather, wavelength_nm) = by_members, inputs.weather()
        blend = (1 - _KIM_SHARE) * network + _KIM_SHARE * kim_db_km(weather.visibility_km, wavelength_nm)
        return np.where(looks_like_fog(weather), blend, network)

    def predict(self, inputs: Inputs) -> Floats:
        return self.combine([member.predict(inputs) for member in self.members.values()], inputs)


def looks_like_fog(resolved: Resolved) -> Flags:
    """Reduced visibility with nothing falling, little dust, and air not known to be dry."""
    other_cause = (resolved.rain_mm_h + resolved.snow_mm_h > 0) | (resolved.dust_mg_m3 >= _DUSTY_FROM_MG_M3)
    return (resolved.visibility_km < _FOG_BELOW_KM) & ~other_cause & ~(resolved.humidity_pct <= HUMID_ABOVE_PCT)


def fit_hybrid(name: str, out_of_fold: Sequence[Floats], target: Floats) -> Weighted | FogBlend:
    """From each member's predictions for rows that it was not fitted on. The members join it when it is loaded."""
    if name == "physics_informed":
        return FogBlend({})
    if name == "voting":
        return Weighted({}, np.full(len(out_of_fold), 1 / len(out_of_fold)), 0.0)
    from sklearn.linear_model import Ridge

    # The penalty has the target's unit, and would flatten a target as small as Cn².
    unit = min(1.0, float(target.std())) or 1.0
    ridge = Ridge(_RIDGE_ALPHA).fit(np.column_stack(out_of_fold) / unit, target / unit)
    return Weighted({}, ridge.coef_, float(ridge.intercept_) * unit)
