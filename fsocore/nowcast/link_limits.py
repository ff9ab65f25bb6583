"""The visibility under which a link is down."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from fsocore.link.budget import bearable_db_km
from fsocore.link.settings import Link
from fsocore.nowcast.series import CAP_KM
from fsocore.physics.arrays import Flags, Floats
from fsocore.physics.attenuation import BASELINE, Models, losses
from fsocore.physics.causes import VISIBILITY_FLOOR_KM, resolve
from fsocore.physics.conditions import Conditions

_HALVINGS = 14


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
        """If the cause and any stated rain stay as they are. Infinite if the link is down even at the cap."""

        def is_down_at(log_km: Floats) -> Flags:
            return self.is_down(replace(weather, visibility_km=np.exp(log_km)))

        low, high = (np.full(len(weather), np.log(km)) for km in (VISIBILITY_FLOOR_KM / 2, CAP_KM))
        is_always, is_never = is_down_at(high), ~is_down_at(low)
        for _ in range(_HALVINGS):
            middle = (low + high) / 2
            is_down = is_down_at(middle)
            low, high = np.where(is_down, middle, low), np.where(is_down, high, middle)
        return np.select([is_always, is_never], [np.inf, 0.0], np.exp(high))
