"""The planning set: random weather over the whole slider range, labelled by the physics baseline."""

from dataclasses import dataclass

import numpy as np

from fsocore.core.arrays import Floats
from fsocore.core.quantities import LINK, SEASON, WEATHER
from fsocore.physics.attenuation import losses
from fsocore.physics.conditions import Cause, Conditions, Resolved
from fsocore.physics.visibility import resolve

_COMMON_WAVELENGTHS_NM = {785.0: 0.02, 850.0: 0.08, 1310.0: 0.02, 1550.0: 0.18}
_SMALLEST_AMOUNT = 0.005
# Weather known by its cause lies on a crease of the formula, which independent amounts rarely hit.
_NAMED_CAUSES = {Cause.UNKNOWN: 0.82, Cause.RAIN: 0.06, Cause.SNOW: 0.06, Cause.DUST: 0.06}


@dataclass(frozen=True)
class PlanningSet:
    weather: Resolved
    wavelength_nm: Floats
    attenuation_db_km: Floats


def planning_set(
    rows: int, rng: np.random.Generator, amount_share: float = 0.4, with_codes: bool = False
) -> PlanningSet:
    """Rain, snow and dust are each present, independently, in `amount_share` of the rows with no named cause.

    `with_codes` also names fog in some rows, and snow too light to measure in others. Only the planner's forest
    is told of those: the study's models see the paper's ten features.
    """
    causes = rng.choice(list(map(int, _NAMED_CAUSES)), rows, p=list(_NAMED_CAUSES.values()))

    def amount(name: str) -> Floats:
        most = WEATHER[name].span[1]
        drawn = np.where(
            rng.random(rows) < 0.6,
            _log_uniform(_SMALLEST_AMOUNT, most, rows, rng),
            rng.uniform(0, most, rows),
        )
        return np.where((causes == 0) & (rng.random(rows) < amount_share), drawn, np.nan)

    # Snow turns from dry to wet just above 0 °C, a common reading: crowd rows on both sides of that step.
    temperature_c = np.where(
        rng.random(rows) < 0.1,
        rng.choice([0.0, 0.01], rows),
        rng.uniform(*WEATHER["temperature_c"].span, rows),
    )
    weights = list(_COMMON_WAVELENGTHS_NM.values())
    common_nm = rng.choice([*_COMMON_WAVELENGTHS_NM, np.nan], rows, p=[*weights, 1 - sum(weights)])
    wavelength_nm = np.where(np.isnan(common_nm), rng.uniform(*LINK["wavelength_nm"].span, rows), common_nm)
    reported = Conditions.of(
        causes,
        visibility_km=_log_uniform(*WEATHER["visibility_km"].span, rows, rng),
        rain_mm_h=amount("rain_mm_h"),
        snow_mm_h=amount("snow_mm_h"),
        dust_mg_m3=amount("dust_mg_m3"),
        temperature_c=temperature_c,
        month=rng.integers(1, 13, rows),
        season=rng.integers(len(SEASON.options), size=rows),
        **{name: rng.uniform(*WEATHER[name].span, rows) for name in ("humidity_pct", "wind_m_s", "pressure_hpa")},
    )
    if with_codes:
        reported.causes[rng.random(rows) < 0.35] |= int(Cause.FOG)
        is_trace = np.isnan(reported.snow_mm_h) & (causes == 0) & (rng.random(rows) < 0.05)
        reported.causes[is_trace] |= int(Cause.SNOW)
        reported.snow_mm_h[is_trace] = 0
    weather = resolve(reported, wavelength_nm)
    return PlanningSet(weather, wavelength_nm, losses(weather, wavelength_nm).total_db_km)


def _log_uniform(low: float, high: float, rows: int, rng: np.random.Generator) -> Floats:
    return np.exp(rng.uniform(np.log(low), np.log(high), rows))
