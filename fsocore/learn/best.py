"""Our own model: the physics with each term's weight fitted, plus boosted trees on what that leaves."""

from dataclasses import dataclass

import numpy as np

from fsocore.learn.derived import Derivation
from fsocore.learn.fitted import TreeEnsemble
from fsocore.learn.inputs import Inputs
from fsocore.learn.scaling import Scaling
from fsocore.physics.arrays import Floats
from fsocore.physics.attenuation import GAS_DB_KM, losses
from fsocore.physics.causes import HUMID_ABOVE_PCT

TERM_NAMES = ("physics_gas", "physics_rain", "physics_snow", "physics_dust", *["physics_haze"] * 3)


@dataclass(frozen=True)
class BestModel:
    """`term_weights` is empty where there is no physics to start from."""

    term_weights: Floats
    derivation: Derivation
    scaling: Scaling
    core: TreeEnsemble

    def predict(self, inputs: Inputs) -> Floats:
        terms = weighted_terms(inputs, self.term_weights)
        matrix, _ = design(inputs, self.derivation, terms)
        return np.asarray(terms.sum(axis=1) + self.core.predict(self.scaling.apply(matrix)))


def physics_terms(inputs: Inputs) -> Floats:
    """The baseline's terms, which add up to it.

    Haze is what visibility leaves unexplained, and is another thing beside rain or snow, in dry air and in humid air.
    """
    weather, wavelength_nm = inputs.weather()
    terms = losses(weather, wavelength_nm)
    is_falling = weather.rain_mm_h + weather.snow_mm_h > 0
    is_dry = ~is_falling & (weather.humidity_pct <= HUMID_ABOVE_PCT)
    unexplained = terms.fog_db_km + terms.unmeasured_snow_db_km
    hazes = [unexplained * rows for rows in (is_falling, is_dry, ~is_falling & ~is_dry)]
    gas = np.full(len(inputs), GAS_DB_KM)
    return np.column_stack(
        [gas, terms.rain_db_km, terms.snow_db_km - terms.unmeasured_snow_db_km, terms.dust_db_km, *hazes]
    )


def weighted_terms(inputs: Inputs, weights: Floats) -> Floats:
    return physics_terms(inputs) * weights if len(weights) else np.zeros((len(inputs), 0))


def design(inputs: Inputs, derivation: Derivation, terms: Floats) -> tuple[Floats, list[str]]:
    """What the trees read, with each column's source: the weighted terms, then the derived columns."""
    matrix, names = derivation.derive(inputs)
    return np.hstack([terms, matrix]), [*TERM_NAMES[: terms.shape[1]], *names]
