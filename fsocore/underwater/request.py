"""What to simulate, checked."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from fsocore.core.arrays import Floats
from fsocore.core.errors import UnderwaterError, ValueRangeError, quote
from fsocore.core.quantities import PHOTONS, PRECISION, SEED, UNDERWATER, WEIGHTING
from fsocore.underwater.channel import Channel

USUAL_RADIUS_M, USUAL_FOV_DEG = 0.15, 25.0
USUAL_PRECISION_PCT, USUAL_MOST_PHOTONS = 1.0, 30_000_000
MOST_DEPTH = 300
_USUAL_MOST_STEPS = 1e10
_MOST_VALUES = {"length_m": 200, "radius_m": 50, "fov_deg": 50}
_MOST_CELLS = 20_000


@dataclass(frozen=True, eq=False)
class Request:
    channel: Channel
    lengths_m: Floats
    radii_m: Floats
    fovs_deg: Floats
    photons: int
    precision_pct: float | None
    weighting: str
    seed: int

    @classmethod
    def of(
        cls,
        channel: Channel,
        length_m: Any,
        radius_m: Any = USUAL_RADIUS_M,
        fov_deg: Any = USUAL_FOV_DEG,
        photons: Any = None,
        precision_pct: Any = None,
        weighting: str = "continuous",
        seed: Any = 0,
    ) -> Self:
        """With both `photons` and `precision_pct`, it stops at whichever comes first."""
        axes = [_axis(name, given) for name, given in zip(_MOST_VALUES, (length_m, radius_m, fov_deg), strict=True)]
        if (cells := math.prod(map(len, axes))) > _MOST_CELLS:
            raise UnderwaterError(f"The grid has {cells:,} cells, and the limit is {_MOST_CELLS:,}. Split it in parts.")
        if (depth := channel.attenuation_per_m * axes[0][-1]) > MOST_DEPTH:
            raise UnderwaterError(
                f"{axes[0][-1]:g} m of this water is {depth:,.0f} attenuation lengths, and the limit is {MOST_DEPTH}. "
                f"Give a length_m of at most {MOST_DEPTH / channel.attenuation_per_m:.3g}."
            )
        if photons is None and precision_pct is None:
            precision_pct = USUAL_PRECISION_PCT
        if photons is None:
            photons = affordable(channel, axes[0][-1], _USUAL_MOST_STEPS, USUAL_MOST_PHOTONS)
        return cls(
            channel,
            axes[0],
            axes[1],
            axes[2],
            int(PHOTONS.check(photons)),
            None if precision_pct is None else PRECISION.check(precision_pct),
            WEIGHTING.check(weighting),
            int(SEED.check(seed)),
        )

    @property
    def island_photons(self) -> int:
        """At least 100 islands, for their scatter to mean something."""
        return int(min(1000, 10 ** math.floor(math.log10(self.photons / 100))))

    @property
    def islands(self) -> int:
        return math.ceil(self.photons / self.island_photons)


def affordable(channel: Channel, length_m: float, steps: float, most: int) -> int:
    """How many photons take about this many steps. Where little is absorbed, one wanders for long."""
    turning_per_m = channel.scattering_per_m * (1 - channel.asymmetry)
    wandering = min(turning_per_m * length_m, math.sqrt(turning_per_m / max(channel.absorption_per_m, 1e-12)))
    each = 20 + channel.attenuation_per_m * length_m * max(2 * wandering, 1)
    return int(np.clip(round(steps / each, -3), PHOTONS.low, most))


def _axis(name: str, given: Any) -> Floats:
    """A number, several, or text such as `5,10` or `5:60:5`. The result rises."""
    rule, most = UNDERWATER[name], _MOST_VALUES[name]
    if isinstance(given, str) and ":" in given:
        if given.count(":") != 2:
            raise ValueRangeError(f"{name} is {quote(given)}. Write a series as FIRST:LAST:STEP.")
        first, last, step = map(rule.check, given.split(":"))
        given = np.round(first + step * np.arange(min(math.floor((last - first) / step + 1e-9), most) + 1), 10)
    elif isinstance(given, str):
        given = given.split(",")
    values = np.unique([rule.check(value) for value in (given if isinstance(given, Iterable) else [given])])
    if not 1 <= len(values) <= most:
        raise ValueRangeError(f"{name} has {'too many' if len(values) else 'no'} values. Give 1 to {most}, rising.")
    return values
