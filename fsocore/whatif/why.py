"""Why the model gives this attenuation: each input's Shapley value, against a clear day."""

from dataclasses import dataclass
from math import factorial

import numpy as np

from fsocore.physics.causes import resolve
from fsocore.physics.conditions import Resolved
from fsocore.quantities import WEATHER
from fsocore.weather.observation import SCENARIOS
from fsocore.whatif.planner import Plan


@dataclass(frozen=True)
class Why:
    """`clear_db_km` plus the `contributions_db_km` is the model's attenuation. `values` are the inputs it saw."""

    clear_db_km: float
    contributions_db_km: dict[str, float]
    values: dict[str, float]


def why(plan: Plan) -> Why:
    """Exact for any model: with so few inputs, every mixture of now and a clear day can be predicted."""
    wavelength_nm = plan.scenario.link.wavelength_nm
    now, clear = vars(plan.point.resolved), vars(resolve(SCENARIOS["Clear"].conditions(), wavelength_nm))
    inputs = (*WEATHER, "season")
    changed = [name for name in inputs if not np.array_equal(now[name], clear[name], equal_nan=True)]
    mixtures = np.arange(2 ** len(changed))
    is_now = {name: (mixtures >> bit & 1).astype(bool) for bit, name in enumerate(changed)}
    columns = {name: np.where(is_now.get(name, False), now[name], clear[name]) for name in inputs}
    # The named causes say what the lost visibility is, so they go with it.
    causes = np.where(is_now.get("visibility_km", True), now["causes"], clear["causes"])
    loss_db_km = plan.point.learned.predict(Resolved.of(causes, **columns), wavelength_nm).db_km

    count, sizes = len(changed), np.bitwise_count(mixtures)
    weights = np.array([factorial(size) * factorial(count - size - 1) / factorial(count) for size in range(count)])
    contributions = {
        name: float(weights[sizes[~rows]] @ (loss_db_km[rows] - loss_db_km[~rows])) for name, rows in is_now.items()
    }
    largest_first = sorted(changed, key=lambda name: -abs(contributions[name]))
    return Why(
        float(loss_db_km[0]),
        {name: contributions[name] for name in largest_first},
        {name: float(now[name][0]) for name in largest_first},
    )
