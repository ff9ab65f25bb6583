"""Line of sight over the Earth's curve, the ground and what stands on it."""

from typing import NamedTuple

import numpy as np

from fsocore.core.arrays import Floats
from fsocore.core.errors import LinkError

# The true radius. Air usually bends light around the Earth a little, but not on a hot afternoon.
EARTH_RADIUS_KM = 6371.0
_ENDS_WITHIN = 0.03
_FRESNEL_SHARE = 0.6


class Profile(NamedTuple):
    """Along a link from its first end. `ground_m` is empty on flat ground; obstacles stand on the ground."""

    ground_km: tuple[float, ...]
    ground_m: tuple[float, ...]
    obstacle_km: tuple[float, ...]
    obstacle_m: tuple[float, ...]


class Sight(NamedTuple):
    """Heights are above the chord between the two ends' sea level, so the Earth bulges and the beam is straight.

    `clearance_m` is the least gap under the beam, at `tightest_km`. `tilts_deg` are how far up each end looks.
    """

    distance_km: Floats
    beam_m: Floats
    ground_m: Floats
    top_m: Floats
    tilts_deg: tuple[float, float]
    has_profile: bool

    @property
    def clearance_m(self) -> float:
        return float((self.beam_m - self.top_m).min())

    @property
    def tightest_km(self) -> float:
        return float(self.distance_km[(self.beam_m - self.top_m).argmin()])

    def fresnel_m(self, ghz: float) -> Floats:
        """How far under the beam a radio needs to be clear."""
        near_km, length_km = self.distance_km, self.distance_km[-1]
        return np.asarray(_FRESNEL_SHARE * 17.31 * np.sqrt(near_km * (length_km - near_km) / (ghz * length_km)))

    @property
    def least_clear_ghz(self) -> float:
        """A radio of a lower frequency has something in its Fresnel zone."""
        gaps_m = np.maximum(self.beam_m - self.top_m, 1e-9)
        return float(np.square(self.fresnel_m(1.0) / gaps_m).max())


def line_of_sight(length_km: float, heights_m: tuple[float, float], profile: Profile | None) -> Sight:
    ground_km, ground_m, obstacle_km, obstacle_m = map(np.array, profile or Profile((), (), (), ()))
    farthest_km = max(ground_km.max(initial=0), obstacle_km.max(initial=0))
    is_short = len(ground_km) and max(ground_km[0], length_km - ground_km[-1]) > _ENDS_WITHIN * length_km
    if is_short or farthest_km > (1 + _ENDS_WITHIN) * length_km:
        span = (
            f"ground from {ground_km[0]:g} to {ground_km[-1]:g} km" if is_short else f"points out to {farthest_km:g} km"
        )
        raise LinkError(f"Its profile has {span}, but the link runs from 0 to {length_km:.4g} km.")
    distance_km = np.unique(np.concatenate([np.linspace(0, length_km, 65), ground_km, obstacle_km]).clip(0, length_km))
    level_m = np.interp(distance_km, ground_km, ground_m) if len(ground_km) else np.zeros(len(distance_km))
    surface_m = level_m + 1000 * distance_km * (length_km - distance_km) / (2 * EARTH_RADIUS_KM)
    standing_m = np.zeros(len(distance_km))
    np.maximum.at(standing_m, distance_km.searchsorted(np.minimum(obstacle_km, length_km)), obstacle_m)
    first_m, last_m = level_m[0] + heights_m[0], level_m[-1] + heights_m[1]
    slope, dip = np.arctan2(last_m - first_m, 1000 * length_km), length_km / (2 * EARTH_RADIUS_KM)
    beam_m = first_m + (last_m - first_m) * distance_km / length_km
    tilts_deg = float(np.degrees(slope - dip)), float(np.degrees(-slope - dip))
    return Sight(distance_km, beam_m, surface_m, surface_m + standing_m, tilts_deg, profile is not None)
