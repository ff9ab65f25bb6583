"""How a plan moves with its inputs: curves through its point, and each input's share of its attenuation."""

from dataclasses import dataclass
from math import factorial

import numpy as np

from fsocore.core.arrays import Floats
from fsocore.core.quantities import LINK, WEATHER, Quantity
from fsocore.link.budget import bearable_db_km, budget, snr_db
from fsocore.physics.conditions import Resolved
from fsocore.physics.visibility import resolve
from fsocore.planning.whatif.planner import Plan
from fsocore.weather.observation import SCENARIOS

SWEEPABLE = WEATHER | {"wavelength_nm": LINK["wavelength_nm"]}
_POINTS = 100


@dataclass(frozen=True)
class WeatherSweep:
    """All curves in dB/km. `present` is None when the plan does not state the swept input."""

    quantity: Quantity
    values: Floats
    present: float | None
    model: Floats
    low: Floats
    high: Floats
    physics: Floats
    rivals_low: Floats
    rivals_high: Floats
    if_dust: Floats
    bearable_db_km: float


@dataclass(frozen=True)
class DistanceSweep:
    length_km: Floats
    model_margin_db: Floats
    physics_margin_db: Floats
    model_snr_db: Floats
    physics_snr_db: Floats


def sweep_weather(plan: Plan, name: str) -> WeatherSweep:
    """Vary one input. An amount that follows from the cause keeps following the visibility."""
    quantity, scenario = SWEEPABLE[name], plan.scenario
    if name in ("visibility_km", "wavelength_nm"):
        present = getattr(scenario.weather if name in WEATHER else scenario.link, name)
    else:
        present = float(getattr(plan.point.resolved, name)[0])
    if name == "visibility_km" and scenario.weather.visibility_is_upper_bound:
        present = float(plan.point.resolved.visibility_km[0])
    low, high = quantity.span
    if quantity.whole:
        values = np.arange(low, high + 1, dtype=float)
    elif quantity.log and low > 0:
        values = np.geomspace(low, high, _POINTS)
    elif quantity.log:
        values = high * np.linspace(0, 1, _POINTS) ** 2
    else:
        values = np.linspace(low, high, _POINTS)
    if not np.isnan(present):
        values = np.union1d(values, [present])

    swept = scenario.path_loss(**{name: values})
    spread = np.array([swept.physics_db_km, *swept.other_models_db_km.values()])
    return WeatherSweep(
        quantity,
        values,
        None if np.isnan(present) else present,
        *swept.prediction,
        swept.physics_db_km,
        np.nanmin(spread, axis=0),
        np.nanmax(spread, axis=0),
        swept.if_dust_db_km,
        float(bearable_db_km(plan.link)),
    )


def sweep_distance(plan: Plan) -> DistanceSweep:
    """From close by to a little past both the link and its operating range."""
    link = plan.link
    reach_km = max(plan.model.range_km, plan.physics.range_km)
    far_km = 1.2 * max(link.length_km, reach_km)
    near_km = min(link.length_km, reach_km or link.length_km) / 20
    length_km = np.union1d(np.geomspace(near_km, far_km, _POINTS // 2), [link.length_km])
    margins_db = [
        budget(link, outcome.attenuation_db_km, length_km=length_km).margin_db for outcome in (plan.model, plan.physics)
    ]
    return DistanceSweep(length_km, *margins_db, *(snr_db(link, margin_db) for margin_db in margins_db))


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
