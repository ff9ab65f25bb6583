"""What a hop carries: its availability at each rate, its mean throughput, and what equipment failures add.

The hop runs at the faster of its two paths. Their rates do not add up.
"""

from operator import mul
from typing import Any, NamedTuple

import numpy as np

from fsocore.core.numbers import YEAR_H
from fsocore.planning.availability.climate import Exceedance
from fsocore.planning.availability.downtime import Downtime, Hop

# Taken, and called assumed, for a unit whose own is not known.
ASSUMED_MTBF_H = 100_000.0


class AtRate(NamedTuple):
    """The shares of the time at this rate or faster: by either path, by the light, and by the radio."""

    rate_gbps: float
    availability_pct: float
    light_pct: float
    radio_pct: float


class Capacity(NamedTuple):
    """`by_rate` has every rate of either path, rising."""

    by_rate: list[AtRate]

    @property
    def full(self) -> AtRate:
        return self.by_rate[-1]

    @property
    def means_gbps(self) -> tuple[float, float, float]:
        """By either path, by the light, and by the radio."""
        table = np.array(self.by_rate)
        both, light, radio = (np.diff(table[:, 0], prepend=0) @ table[:, 1:] / 100).tolist()
        return both, light, radio

    def as_dict(self) -> dict[str, Any]:
        means = dict(zip(("mean_gbps", "light_mean_gbps", "radio_mean_gbps"), self.means_gbps, strict=True))
        return means | {"by_rate": [own._asdict() for own in self.by_rate]}


def capacity_of(hop: Hop, losses: Exceedance) -> Capacity:
    def at(rate_gbps: float) -> AtRate:
        downtime = Downtime(hop.at(rate_gbps), losses)
        return AtRate(rate_gbps, *map(losses.up_pct, downtime.by_path(downtime.limits())))

    return Capacity([at(rate_gbps) for rate_gbps in hop.rates_gbps])


class Faults(NamedTuple):
    """Availabilities at the hop's rate: by failures of equipment alone, and with the weather as well."""

    equipment_pct: float
    with_weather_pct: float
    failures_a_year: float
    repair_h: float
    is_assumed: bool


def faults_of(downtime: Downtime) -> Faults:
    """A path needs the unit at each of its ends. Units fail independently of each other and of the weather."""
    hop, limits = downtime.hop, downtime.limits()
    repair_h = hop.link.repair_h
    stated_h = [hop.link.mtbf_h] * hop.has_terminals + ([hop.radio.radio_mtbf_h] if hop.radio else [])
    mtbfs_h = [own or ASSUMED_MTBF_H for own in stated_h]
    working = [(own / (own + repair_h)) ** 2 for own in mtbfs_h]
    light, radio = working[0] if hop.light else 0.0, working[-1] if hop.backup else 0.0
    chances = light * radio, light * (1 - radio), radio * (1 - light)
    with_weather_pct = sum(map(mul, chances, map(downtime.losses.up_pct, downtime.by_path(limits))))
    failures = sum(2 * YEAR_H / own for own in mtbfs_h)
    return Faults(100 * sum(chances), with_weather_pct, failures, repair_h, None in stated_h)
