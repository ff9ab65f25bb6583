"""Curves through a plan's point: against one weather input, and against distance."""

from dataclasses import dataclass

import numpy as np

from fsocore.link.budget import bearable_db_km, budget, snr_db
from fsocore.physics.arrays import Floats
from fsocore.quantities import LINK, WEATHER, Quantity
from fsocore.whatif.planner import Plan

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
