"""The visibility under which a link is down."""

from dataclasses import replace

import numpy as np

from fsocore.availability.states import distinct_weather
from fsocore.nowcast.series import Series, Steps
from fsocore.physics.arrays import Flags, Floats
from fsocore.physics.conditions import Conditions
from fsocore.physics.visibility import VISIBILITY_FLOOR_KM
from fsocore.quantities import WEATHER
from fsocore.weather.conventions import in_daylight
from fsocore.whatif.judge import Judge

_HALVINGS = 15


def is_down(judge: Judge, weather: Conditions) -> Flags:
    """Each kind of weather is judged once."""
    kinds, of_row = distinct_weather(weather, judge.link.height_m, bool(judge.model))
    return judge.is_down(kinds)[of_row]


def limit_km(judge: Judge, weather: Conditions) -> Floats:
    """As it would be reported, if the cause, any stated rain and the cloud stay as they are.

    Infinite if the link is down in any visibility.
    """
    ones = np.ones(len(weather))
    unseen = replace(weather, visibility_km=ones, is_upper_bound=ones == 0, surface_km=np.nan * ones)
    kinds, of_row = distinct_weather(unseen, judge.link.height_m, bool(judge.model))

    def is_down_at(log_km: Floats) -> Flags:
        return judge.is_down(replace(kinds, visibility_km=np.exp(log_km)))

    low, high = (np.full(len(kinds), np.log(km)) for km in (VISIBILITY_FLOOR_KM / 2, WEATHER["visibility_km"].high))
    is_always, is_never = is_down_at(high), ~is_down_at(low)
    for _ in range(_HALVINGS):
        middle = (low + high) / 2
        fails = is_down_at(middle)
        low, high = np.where(fails, middle, low), np.where(fails, high, middle)
    return np.select([is_always, is_never], [np.inf, 0.0], np.exp(high))[of_row]


def limits_km(judge: Judge, series: Series, steps: Steps, lead_min: int) -> Floats:
    """For the time that each forecast is due, which may be after sunset.

    Where a report is only a bound, the link stays down until the visibility rises above it.
    """
    weather, origin = series.weather(steps), series.origin
    due = in_daylight(weather, series.times_s(steps) + 60 * lead_min if origin.zone else None, origin.place)
    found_km, past_bound_km = limit_km(judge, due), 1.05 * np.maximum(weather.visibility_km, 2 * VISIBILITY_FLOOR_KM)
    return np.where(weather.is_upper_bound & (found_km > 0), np.maximum(found_km, past_bound_km), found_km)
