"""A finished simulation."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from fsocore.physics.arrays import Floats
from fsocore.underwater.channel import DB_PER_NEPER
from fsocore.underwater.request import Request

NOISY_FROM = 0.2
# The impulse response's bins, in ns after a straight ray. The first starts at 0, and the last has no end.
DELAY_EDGES_NS = np.logspace(-3, 4, 57)


class Estimate(NamedTuple):
    """Both are NaN where the error is over `NOISY_FROM` of the value, or nothing arrived."""

    value: Floats
    stderr: Floats


@dataclass(frozen=True, eq=False)
class Simulation:
    """Shares of the launched power. A receiver's values are indexed [length, radius, field of view].

    `transmittance` is all that first crosses each length's plane, and `reflectance` what comes back out of the
    longest. `impulse` is [length, bin], for the grid's largest receiver.
    """

    request: Request
    received: Estimate
    transmittance: Estimate
    reflectance: Estimate
    mean_delay_ns: Estimate
    delay_spread_ns: Estimate
    impulse: Estimate
    photons: int
    scatterings: int
    device: str
    seconds: float

    def cells(self) -> list[dict[str, Any]]:
        """One for each length and receiver. What is too noisy is None."""
        request, found = self.request, []
        for at in np.ndindex(self.received.value.shape):
            received, error = (part[at] for part in self.received)
            cell = {
                "length_m": request.lengths_m[at[0]],
                "radius_m": request.radii_m[at[1]],
                "fov_deg": request.fovs_deg[at[2]],
                "received_fraction": received,
                "received_stderr": error,
                "path_loss_db": 0.0 - 10 * math.log10(received),
                "path_loss_stderr_db": DB_PER_NEPER * error / received,
                "beer_lambert_db": request.channel.beer_lambert_db(request.lengths_m[at[0]]),
                "transmittance": self.transmittance.value[at[0]],
                "transmittance_stderr": self.transmittance.stderr[at[0]],
                "mean_delay_ns": self.mean_delay_ns.value[at],
                "mean_delay_stderr_ns": self.mean_delay_ns.stderr[at],
                "delay_spread_ns": self.delay_spread_ns.value[at],
                "delay_spread_stderr_ns": self.delay_spread_ns.stderr[at],
            }
            found.append({key: _number(value) for key, value in cell.items()} | {"too_noisy": math.isnan(received)})
        return found

    @property
    def caveats(self) -> list[str]:
        found, (received, error), asked = list(self.request.channel.caveats), self.received, self.request.precision_pct
        if noisy := int(np.isnan(received).sum()):
            which = "The received power is" if received.size == 1 else f"{noisy:,} of {received.size:,} cells are"
            found.append(f"{which} too noisy to trust, with an error over {NOISY_FROM:.0%}. Give more photons.")
        elif asked and (worst_pct := 100 * float((error / received).max())) > asked:
            found.append(f"The photons ran out at an error of {worst_pct:.2g}%, short of {asked:g}%. Give more.")
        return found

    def as_dict(self) -> dict[str, Any]:
        request, cells = self.request, self.cells()
        impulses = [
            {"length_m": float(length_m), "fraction": list(map(_number, value)), "stderr": list(map(_number, error))}
            for length_m, value, error in zip(request.lengths_m, *self.impulse, strict=True)
        ]
        return {
            **(cells[0] if len(cells) == 1 else {"cells": cells}),
            "reflectance": _number(self.reflectance.value[0]),
            "reflectance_stderr": _number(self.reflectance.stderr[0]),
            "channel": {key: value for key, value in vars(request.channel).items() if key != "caveats"},
            **{key: getattr(request, key) for key in ("weighting", "seed")},
            **{key: getattr(self, key) for key in ("photons", "scatterings", "device", "seconds", "caveats")},
            "impulse_response": {"edges_ns": [0.0, *DELAY_EDGES_NS[1:-1].tolist(), None], "by_length": impulses},
        }


def _number(value: float) -> float | None:
    return None if math.isnan(value) else float(value)
