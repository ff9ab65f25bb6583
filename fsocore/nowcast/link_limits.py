"""The visibility under which a link is down."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from fsocore.link.budget import bearable_db_km
from fsocore.link.settings import Link
from fsocore.nowcast.series import Series, Steps
from fsocore.physics.arrays import Flags, Floats
from fsocore.physics.attenuation import BASELINE, Models, losses
from fsocore.physics.causes import VISIBILITY_FLOOR_KM, resolve
from fsocore.physics.conditions import Conditions
from fsocore.quantities import WEATHER

_HALVINGS = 15


class Judge(NamedTuple):
    """A link and the physics that it is judged by."""

    link: Link
    models: Models = BASELINE
    visibility_kind: str = "2pct"

    def is_down(self, weather: Conditions) -> Flags:
        resolved = resolve(weather, self.link.wavelength_nm, self.visibility_kind)
        return np.asarray(
            losses(resolved, self.link.wavelength_nm, self.models).total_db_km > bearable_db_km(self.link)
        )

    def limit_km(self, weather: Conditions) -> Floats:
        """If the cause and any stated rain stay as they are. Infinite if the link is down in any visibility."""

        def is_down_at(log_km: Floats) -> Flags:
            return self.is_down(replace(weather, visibility_km=np.exp(log_km)))

        low, high = (
            np.full(len(weather), np.log(km)) for km in (VISIBILITY_FLOOR_KM / 2, WEATHER["visibility_km"].high)
        )
        is_always, is_never = is_down_at(high), ~is_down_at(low)
        for _ in range(_HALVINGS):
            middle = (low + high) / 2
            is_down = is_down_at(middle)
            low, high = np.where(is_down, middle, low), np.where(is_down, high, middle)
        return np.select([is_always, is_never], [np.inf, 0.0], np.exp(high))

    def limits_km(self, series: Series, steps: Steps) -> Floats:
        """A report that is only a bound counts as down, so the link stays down until visibility rises above it."""
        weather = series.weather(steps)
        past_bound_km = 1.05 * np.maximum(weather.visibility_km, 2 * VISIBILITY_FLOOR_KM)
        return np.maximum(self.limit_km(weather), past_bound_km * series.is_upper_bound(steps))
