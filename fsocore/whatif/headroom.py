"""How much worse the weather can get before a working link fails."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from fsocore.link.budget import bearable_db_km
from fsocore.link.path_loss import IF_DUST, PathLoss
from fsocore.physics.arrays import Floats
from fsocore.physics.visibility import VISIBILITY_FLOOR_KM
from fsocore.quantities import WEATHER
from fsocore.whatif.grids import round_numbers
from fsocore.whatif.scenario import Scenario

_MOST_RAIN_MM_H = WEATHER["rain_mm_h"].span[1]
_STEPS_BACK = 2 ** np.arange(9)


@dataclass(frozen=True)
class Headroom:
    """Each input worsened alone, by the worse of model and physics. None if the link outlasts the slider."""

    summary: str
    fails_at_visibility_km: float | None
    fails_at_visibility_km_if_dust: float | None
    fails_at_rain_mm_h: float | None


def find_headroom(scenario: Scenario, point: PathLoss) -> Headroom:
    visibilities_km = round_numbers(VISIBILITY_FLOOR_KM, scenario.weather.visibility_km)[::-1]
    visibility_km = _first_failure(scenario, "visibility_km", visibilities_km)
    in_dust_km = None
    if IF_DUST in point.alternatives_db_km:
        dusty = scenario.changed(cause="dust", dust_mg_m3=None)
        in_dust_km = _first_failure(dusty, "visibility_km", round_numbers(VISIBILITY_FLOOR_KM, 200)[::-1])
    rains_mm_h = round_numbers(max(0.01, float(point.resolved.rain_mm_h[0])), _MOST_RAIN_MM_H)
    rain_mm_h = _first_failure(scenario, "rain_mm_h", rains_mm_h)

    km, mm_h = WEATHER["visibility_km"].show, WEATHER["rain_mm_h"].show
    cause = "fog or haze" if scenario.weather.cause in ("unknown", "haze") else scenario.weather.cause
    by_visibility = (
        f"The link fails when visibility falls to {km(visibility_km)} in {cause}"
        if visibility_km
        else f"The link holds down to {km(VISIBILITY_FLOOR_KM)} of visibility in {cause}"
    )
    by_dust = f" ({km(in_dust_km)} in dust)" if in_dust_km and in_dust_km < scenario.weather.visibility_km else ""
    by_rain = f"fails in rain of {mm_h(rain_mm_h)}" if rain_mm_h else f"holds in {mm_h(_MOST_RAIN_MM_H)} of rain"
    return Headroom(f"{by_visibility}{by_dust}. It {by_rain}.", visibility_km, in_dust_km, rain_mm_h)


def _first_failure(scenario: Scenario, name: str, worsening: Floats) -> float | None:
    """Physics finds the place. The model, which costs more a row, then moves it back as far as it also fails."""
    swept = scenario.path_loss(**{name: worsening})
    physics_fails = swept.physics_db_km > bearable_db_km(scenario.judge.link)
    first = int(np.argmax(np.append(physics_fails, True)))

    def furthest_failing(steps_back: NDArray[np.intp]) -> int:
        steps_back = np.unique(np.minimum(steps_back, first))
        steps_back = steps_back[steps_back > 0]
        return int(steps_back[scenario.judge.is_down(swept.reported.take(first - steps_back))].max(initial=0))

    rough = furthest_failing(_STEPS_BACK)
    first -= furthest_failing(rough + rough * np.arange(8) // 8)
    return float(worsening[first]) if first < len(worsening) else None
